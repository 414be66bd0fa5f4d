// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/period.h"
#include "source/from.h"
#include "source/load.h"
#include "store/store.h"

#define MAX_WARNINGS 3

static const char *since, *until;

void period_option(int val, const char *arg)
{
	*(val == OPT_UNTIL ? &until : &since) = arg;
}

const char *period_baseline(void)
{
	const char *file = since;
	u64 ms;

	if (!since || (access(since, F_OK) && parse_when(since, &ms)))
		return NULL;
	if (until)
		die("--until needs a time after --since, not '%s'", clean_str(since));
	if (access(since, F_OK) && strcmp(since, "-"))
		die("--since: '%s' is no time like 2h or '2026-01-31 14:05', and as a baseline: %m",
		    clean_str(since));
	since = NULL;
	return file;
}

static u64 time_of(const char *option, const char *arg)
{
	u64 ms;

	if (!parse_when(arg, &ms))
		die("%s takes an age like 2h or a time like '2026-01-31 14:05', not '%s'", option,
		    clean_str(arg));
	return ms;
}

bool period_begin(void)
{
	struct period *period = &load_opts.period;
	int status = die_status;
	u64 ms;

	if (!since && !until)
		return false;
	die_status = MAX(status, EXIT_USAGE);
	if (load_opts.from && !from_snapshot())
		die("a dump has no history, so --from goes with no time");
	period->from_ms = since ? time_of("--since", since) : 0;
	period->to_ms = until ? time_of("--until", until) ?: 1 : NEVER_MS;
	/* In the morning, 23:00 is last night's; and an end is the first such time after it. */
	if (period->from_ms > now_ms() && parse_when(strf("yesterday %s", since), &ms))
		period->from_ms = ms;
	if (since && until && time_of_day_after(until, period->from_ms, &ms))
		period->to_ms = ms;
	if (period->to_ms <= period->from_ms)
		die("--until (%s) is not after --since (%s)", time_str(period->to_ms / 1000),
		    time_str(period->from_ms / 1000));
	die_status = status;
	return true;
}

void period_require_history(struct fabric *list)
{
	if (list->history.trouble)
		die("the past cannot be looked up without the history");
	if (load_opts.period.from_ms > now_ms())
		die("--since (%s) is still to come", time_str(load_opts.period.from_ms / 1000));
	for_each_fabric(f, list) {
		if (!f->history.id)
			die("%s has no history in %s yet.\n%s", f->name,
			    clean_str(load_opts.from ?: store_path),
			    "The timer records it: 'sudo systemctl enable --now ibfabric-metrics.timer'.");
	}
}

void period_warn_of_gaps(struct fabric *list)
{
	size_t count = 0;

	for_each_fabric(f, list) {
		for (size_t i = 0; i < f->history.num_gaps; i++) {
			const struct record_gap *gap = &f->history.gaps[i];

			if (count++ < MAX_WARNINGS)
				warning("%s, %s: %s", f->name, period_str(gap->period),
					gap_kinds[gap->kind].text);
		}
	}
	if (count > MAX_WARNINGS)
		warning("'ibfabric report' lists all %zu gaps in the record", count);
}
