// SPDX-License-Identifier: GPL-2.0
#include "check/check.h"
#include "cmd/command.h"
#include "model/snapshot.h"
#include "out/snapshot.h"
#include "source/load.h"
#include "store/cables.h"
#include "store/store.h"
#include "util/outfile.h"

static const char *output;

static void option(int val __maybe_unused, const char *arg)
{
	output = outfile_option(arg);
}

/* The store tells its gaps only to one who asks about a period. */
static void add_gaps(struct fabric *list)
{
	struct fabric *past;

	load_opts.period = (struct period){ now_ms() - SNAPSHOT_REACH_MS, NEVER_MS };
	past = fabrics_load(LOAD_EVENTS | LOAD_STARTING);
	for_each_fabric(f, list) {
		for_each_fabric(same, past) {
			if (same->index != f->index)
				continue;
			free(f->history.gaps);
			f->history.gaps = same->history.gaps;
			f->history.num_gaps = same->history.num_gaps;
			same->history.gaps = NULL;
		}
	}
	fabrics_free(past);
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *list = fabrics_load(LOAD_GAINS | LOAD_ROUTES | LOAD_EVENTS | LOAD_STARTING);
	u64 time_ms = now_ms();
	struct findings *findings;

	if (list->history.id || list->next)
		add_gaps(list);
	store_read();
	cable_logs_merge_healthy(list);
	store_close();
	clock_stop(time_ms);
	findings = check_fabrics(list, &(struct check_options){});
	outfile_begin(output);
	print_snapshot(list, findings);
	outfile_end();
	findings_free(findings);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_snapshot = {
	.name = "snapshot",
	.args = "[--output FILE]",
	.summary = "save all that is known, for --from on any host",
	.help = "Write nodes, lost ones too, links, counters, findings, mutes and the last day's\n"
		"events and errors as JSON. The commands that only read take it with --from, and\n"
		"need neither the module nor root.\n\n"
		"Options:\n"
		"  -o, --output FILE  replace FILE atomically, and print nothing\n\n"
		"Examples:\n"
		"  ibfabric snapshot -o /shared/fabric.json\n"
		"  ibfabric check $(hostname) --from /shared/fabric.json --max-age 5m\n",
	.options = (const struct option[]) { { "output", required_argument, NULL, 'o' }, {} },
	.option = option,
	.live = true,
	.run = run,
};
