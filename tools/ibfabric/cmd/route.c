// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/live.h"
#include "live/tracer.h"
#include "model/lookup.h"
#include "out/print.h"
#include "out/route.h"
#include "routing/fdb.h"
#include "routing/trace.h"
#include "source/load.h"

enum { OPT_ALL = 256 };

/* 0xffffff or 16777215. A longer number is a GUID. */
#define MAX_LID_LENGTH	8

/* The end ports that one argument names. */
struct ends {
	const struct port **ports;
	size_t count;
	u16 lid;			/* if it was named by one */
};

static bool all_routes;

static struct ends ends_by_lid(const struct fabric *f, u16 lid)
{
	struct ends ends = { .lid = lid };
	const struct port *owner = lid_owner(f, lid);

	if (!owner)
		die("no port has LID %u; 'ibfabric nodes' lists the LIDs in use", lid);
	*array_push(ends.ports, ends.count) = owner;
	return ends;
}

/* Its cable leads to another port now, or a new adapter has taken its name. */
static bool is_replaced(const struct port *p, const struct node_set *set)
{
	if (p->num && !port_up(p) && !port_cabled(p))
		return true;
	for (size_t i = 0; !p->node->reachable && i < set->count; i++) {
		if (set->nodes[i]->reachable && !strcmp(set->nodes[i]->name, p->node->name))
			return true;
	}
	return false;
}

/* A port that is merely lost stays, as the route to it is broken. So do all, if all are gone. */
static void drop_replaced(struct ends *ends, const struct node_set *set)
{
	size_t kept = 0;

	for (size_t i = 0; i < ends->count; i++) {
		if (!is_replaced(ends->ports[i], set))
			ends->ports[kept++] = ends->ports[i];
	}
	ends->count = kept ?: ends->count;
}

/* A list or a glob gives ends for each host or box. */
static void add_ends(struct fabric *f, char *name, struct ends **all, size_t *count)
{
	size_t first = *count;
	struct node_set set;
	u64 lid;

	if (strlen(name) <= MAX_LID_LENGTH && parse_number(name, UINT64_MAX, &lid)) {
		if (!lid || lid > MAX_UNICAST_LID)
			die("%s is not a unicast LID, 1 to %u (0x%x)%s", name, MAX_UNICAST_LID,
			    MAX_UNICAST_LID,
			    lid >= MIN_MLID && lid <= MAX_MLID ? "; try 'ibfabric mcast'" : "");
		*array_push(*all, *count) = ends_by_lid(f, lid);
		return;
	}
	set = nodes_select(f, 1, &name, REFUSE_AMBIGUOUS);
	for (size_t i = 0; i < set.count; i++) {
		for_each_port(p, set.nodes[i]) {
			struct ends *ends = *count > first ? &(*all)[*count - 1] : NULL;

			if (node_is_switch(p->node) ? p->num : !node_set_has(&set, p))
				continue;
			if (!ends || !nodes_one_unit(ends->ports[0]->node, p->node))
				ends = array_push(*all, *count);
			*array_push(ends->ports, ends->count) = p;
		}
	}
	if (*count == first)
		die("'%s' has no such port in this subnet", clean_str(name));
	for (size_t i = first; i < *count; i++)
		drop_replaced(&(*all)[i], &set);
	node_set_free(&set);
}

/* Returns whether a route is broken. */
static bool follow(struct tracer *r, const struct port *from, const struct port *to, u16 named_lid)
{
	unsigned int lids = all_routes && to->lid && !named_lid ? BIT(to->lmc) : 1;
	bool broken = false;

	for (unsigned int i = 0; i < lids; i++) {
		u16 lid = named_lid ?: to->lid + i;
		struct trace trace = tracer_follow(r, from, to, lid);

		print_route(from, to, lid, &trace);
		if (trace_broken(trace.stop.end))
			broken = true;
		else if (trace.stop.end != TRACE_ARRIVED)
			r->live->cut_short = true;
		free(trace.hops);
	}
	return broken;
}

static bool follow_pairs(struct tracer *r, const struct ends *a, const struct ends *b)
{
	/* Like hosts talk rail by rail. */
	bool by_rail = !all_routes && a->count == b->count, broken = false;

	for (size_t i = 0; i < a->count; i++) {
		for (size_t j = 0; j < b->count; j++) {
			if (by_rail && i != j)
				continue;
			broken |= follow(r, a->ports[i], b->ports[j], b->lid);
			broken |= follow(r, b->ports[j], a->ports[i], a->lid);
		}
	}
	return broken;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_COUNTERS | LOAD_ROUTES);
	struct fabric *f = live_fabric(list, 1, argv);
	struct ends *ends = NULL;
	size_t count = 0;
	bool broken = false;
	struct live live;
	int status;

	for (int i = 0; i < argc; i++)
		add_ends(f, argv[i], &ends, &count);
	open_list("routes");
	if (live_open(&live, f)) {
		struct tracer r;

		tracer_init(&r, &live);
		for (size_t i = 1; i < count; i++)
			broken |= follow_pairs(&r, &ends[0], &ends[i]);
		tracer_free(&r);
		print_text("Under adaptive routing, each of these is one possible path.\n");
	}
	close_list();
	status = live_finish(&live, broken, stdout);

	for (size_t i = 0; i < count; i++)
		free(ends[i].ports);
	free(ends);
	fabrics_free(list);
	return status;
}

static void option(int val, const char *arg)
{
	if (val == OPT_ALL)
		all_routes = true;
	else
		live_option(val, arg);
}

const struct command cmd_route = {
	.name = "route",
	.args = "[--all] A B...",
	.summary = "the way from one node to another, and back",
	.help = "Follows the switches' tables from A to each B and back. Shows each link's rate,\n"
		"degradation and errors, the narrowest link, and where a broken route ends.\n"
		"Hosts with equally many ports are paired rail by rail.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --all          every pair of ports, and every LID of a port (LMC)\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric route gpu1 gpu7\n"
		"  ibfabric route gpu1 0x2a storage1:2\n",
	.options = (const struct option[]) {
		{ "all", no_argument, NULL, OPT_ALL },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.min_args = 2,
	.max_args = INT_MAX,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
