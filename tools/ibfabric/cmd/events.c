// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/period.h"
#include "model/lookup.h"
#include "out/events.h"
#include "out/print.h"
#include "source/follow.h"
#include "source/held_back.h"
#include "source/load.h"

enum { OPT_HELD_BACK = 256 };

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	{ "follow", no_argument, NULL, 'f' },
	{ "held-back", required_argument, NULL, OPT_HELD_BACK },
	{}
};

static u64 overflow_seq;
static bool follow;

static void option(int val, const char *arg)
{
	if (val == 'f')
		follow = true;
	if (val == OPT_HELD_BACK &&
	    (!parse_number(arg, UINT64_MAX, &overflow_seq) || !overflow_seq))
		die("--held-back takes the IB_SEQ of an overflow, not '%s'", clean_str(arg));
	if (val == 's' || val == OPT_UNTIL)
		period_option(val, arg);
}

static bool wanted(const struct event *e, const struct node_set *set)
{
	return e->time_ms >= load_opts.period.from_ms && e->time_ms <= load_opts.period.to_ms &&
	       (!set->count || node_set_has_guid(set, e->node_guid, e->port) ||
		node_set_has_guid(set, e->peer_guid, e->peer_port));
}

static int by_time(const void *pa, const void *pb)
{
	const struct event *a = *(struct event * const *)pa, *b = *(struct event * const *)pb;

	return cmp_u64(a->time_ms, b->time_ms) ?: cmp_u64(a->fabric, b->fabric) ?:
	       cmp_u64(a->seq, b->seq);
}

static void warn_of_lost_events(const struct fabric *f)
{
	const struct history *h = &f->history;

	if (!h->id && f->num_events && f->events[0].seq > f->events_before + 1 &&
	    f->events[0].time_ms >= load_opts.period.from_ms)
		warning("%s of %s before %s are no longer remembered",
			count_str(f->events[0].seq - f->events_before - 1, "event"), f->name,
			time_str(f->events[0].time_ms / 1000));
	for (size_t i = 0; i < h->num_gaps; i++) {
		if (h->gaps[i].kind == GAP_EVENTS)
			warning("events of %s from %s are no longer remembered", f->name,
				period_str(h->gaps[i].period));
	}
}

static void print_batch(struct fabric *list, struct fabric *named, const struct node_set *set)
{
	struct event **events = NULL;
	size_t count = 0;

	for_each_fabric(f, list) {
		warn_of_lost_events(f);
		for (size_t i = 0; i < f->num_events; i++) {
			if (wanted(&f->events[i], set))
				*array_push(events, count) = &f->events[i];
		}
	}
	if (list->next)
		sort(events, count, sizeof(*events), by_time);
	for (size_t i = 0; i < count; i++)
		print_event(events[i], named, list->next);
	free(events);
}

static void print_held_back(int argc)
{
	struct fabric *f;

	if (argc || follow || period_begin() || json_output)
		die("--held-back goes with no other option but --fabric");
	f = fabric_load_one(LOAD_STARTING);
	held_back_read(f, overflow_seq, puts);
	fabrics_free(f);
}

static void print_events(int argc, char **argv)
{
	struct fabric *named, *batch;
	struct node_set set;

	if (!period_begin())
		load_opts.period.to_ms = NEVER_MS;
	if (follow && load_opts.period.to_ms != NEVER_MS)
		die("--follow has no end, so it cannot be used with --until");
	named = fabrics_load(LOAD_PORTS | LOAD_FORGOTTEN | (argc ? 0 : LOAD_STARTING));
	set = nodes_select(named, argc, argv, TAKE_ALL);
	if (follow) {
		batch = follow_begin();
		print_batch(batch, named, &set);
		while (!fflush(stdout)) {
			batch = follow_next(batch);
			print_batch(batch, named, &set);
		}
	} else {
		batch = fabrics_load(LOAD_EVENTS | LOAD_STARTING);
		open_list("events");
		print_batch(batch, named, &set);
		close_list();
	}
	node_set_free(&set);
	fabrics_free(named);
	fabrics_free(batch);
}

static int run(int argc, char **argv)
{
	if (load_opts.from && (follow || overflow_seq)) {
		die_status = EXIT_USAGE;
		die("--follow and --held-back need the live fabric, so they go with no --from");
	}
	if (overflow_seq)
		print_held_back(argc);
	else
		print_events(argc, argv);
	return EXIT_SUCCESS;
}

const struct command cmd_events = {
	.name = "events",
	.args = "[--since WHEN] [--until WHEN] [--follow] [NODES[:PORT]]",
	.summary = "show what happened, or follow it as it happens",
	.help = "Show the events of the history and of the module, oldest first.\n"
		WHEN_HELP
		"Options:\n"
		"  -s, --since WHEN  only those from then on\n"
		"      --until WHEN  and up to then\n"
		"  -f, --follow      go on printing new ones; with --json, one object a line\n"
		"      --held-back SEQ\n"
		"                    only those that the overflow with this IB_SEQ stands for, as\n"
		"                    their uevents' variables; an empty line ends each\n\n"
		"Examples:\n"
		"  ibfabric events --since 2h gpu14\n"
		"  ibfabric events --since 0s --follow\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.live = true,
	.snapshot = true,
	.run = run,
};
