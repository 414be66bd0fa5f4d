// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/period.h"
#include "model/lookup.h"
#include "out/events.h"
#include "out/print.h"
#include "source/follow.h"
#include "source/held_back.h"
#include "source/load.h"

enum { OPT_HELD_BACK = 256, OPT_PANELS };

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	{ "follow", no_argument, NULL, 'f' },
	{ "held-back", required_argument, NULL, OPT_HELD_BACK },
	{ "panels", no_argument, NULL, OPT_PANELS },
	{}
};

static u64 overflow_seq;
static bool follow, panels;

static void option(int val, const char *arg)
{
	if (val == 'f')
		follow = true;
	if (val == OPT_PANELS)
		panels = true;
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

static void print_uevent(struct fabric *f, const struct event *e, const char *lines)
{
	fputs(lines, stdout);
	print_panel_variables(e, f);
	putchar('\n');
}

static u64 variable(const char *name, u64 max)
{
	const char *text = getenv(name) ?: "0";
	u64 value;

	if (!parse_number(text, max, &value))
		die("%s=%s is not from a uevent", name, clean_str(text));
	return value;
}

static void print_panels(struct fabric *f)
{
	const struct event e = {
		.node_guid = variable("IB_NODE_GUID", UINT64_MAX),
		.port = variable("IB_PORT", UINT8_MAX),
		.peer_guid = variable("IB_PEER_GUID", UINT64_MAX),
		.peer_port = variable("IB_PEER_PORT", UINT8_MAX),
	};

	if (!e.node_guid)
		die("--panels is for udev rules: it needs IB_NODE_GUID and IB_PORT");
	print_panel_variables(&e, f);
}

static void print_for_udev(int argc)
{
	struct fabric *f;

	if (argc || follow || period_begin() || json_output || (panels && overflow_seq))
		die("--%s goes with no other option but --fabric", panels ? "panels" : "held-back");
	f = fabric_load_one(LOAD_NODES | LOAD_STARTING);
	if (panels)
		print_panels(f);
	else
		held_back_read(f, overflow_seq, print_uevent);
	fabrics_free(f);
}

static bool brings_switches(struct fabric *batch)
{
	for_each_fabric(f, batch) {
		for (size_t i = 0; i < f->num_events; i++) {
			const struct event *e = &f->events[i];

			if (e->type == IB_FABRIC_EVENT_READY ||
			    (e->type == IB_FABRIC_EVENT_NODE_FOUND &&
			     e->node_type == IB_FABRIC_NODE_SWITCH))
				return true;
		}
	}
	return false;
}

/* Takes over @batch, which has been printed. */
static void follow_events(struct fabric *batch, struct fabric *named, const struct node_set *set)
{
	struct fabric *newer = NULL;

	while (!fflush(stdout)) {
		batch = follow_next(batch);
		if (brings_switches(batch)) {
			fabrics_free(newer);
			newer = fabrics_load(LOAD_NODES | LOAD_STARTING);
		}
		print_batch(batch, newer ?: named, set);
	}
	fabrics_free(newer);
	fabrics_free(batch);
}

static void print_events(int argc, char **argv)
{
	struct fabric *named, *batch;
	struct node_set set;

	if (!period_begin())
		load_opts.period.to_ms = NEVER_MS;
	if (follow && load_opts.period.to_ms != NEVER_MS)
		die("--follow has no end, so it cannot be used with --until");
	/* The events first, so that none is of a switch that came after the nodes were read. */
	batch = follow ? follow_begin() : fabrics_load(LOAD_EVENTS | LOAD_STARTING);
	named = fabrics_load(LOAD_PORTS | LOAD_FORGOTTEN | (argc ? 0 : LOAD_STARTING));
	set = nodes_select(named, argc, argv, TAKE_ALL);
	if (follow) {
		print_batch(batch, named, &set);
		follow_events(batch, named, &set);
	} else {
		open_list("events");
		print_batch(batch, named, &set);
		close_list();
		fabrics_free(batch);
	}
	node_set_free(&set);
	fabrics_free(named);
}

static int run(int argc, char **argv)
{
	if (load_opts.from && (follow || overflow_seq || panels)) {
		die_status = EXIT_USAGE;
		die("--follow, --held-back and --panels need the live fabric, and no --from");
	}
	if (overflow_seq || panels)
		print_for_udev(argc);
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
		"                    their uevents' variables; an empty line ends each\n"
		"      --panels      for udev: IB_PANEL and IB_PEER_PANEL, the front-panel labels\n"
		"                    of the uevent in the environment\n\n"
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
