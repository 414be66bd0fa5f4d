// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/place.h"
#include "out/print.h"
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

struct router {
	struct live live;
	struct fdbs *set;
	bool *state_read;		/* by port_index() */
	bool broken, unknown;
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

static struct ends ends_lookup(struct fabric *f, const char *name)
{
	struct ends ends = {};
	struct node_set set;
	u64 lid;

	if (strlen(name) <= MAX_LID_LENGTH && parse_number(name, UINT64_MAX, &lid)) {
		if (!lid || lid > MAX_UNICAST_LID)
			die("%s is not a unicast LID, 1 to %u (0x%x)%s", name, MAX_UNICAST_LID,
			    MAX_UNICAST_LID,
			    lid >= MIN_MLID && lid <= MAX_MLID ? "; try 'ibfabric mcast'" : "");
		return ends_by_lid(f, lid);
	}
	set = nodes_lookup(f, name);
	for (size_t i = 0; i < set.count; i++)
		for_each_port(p, set.nodes[i])
			if (node_is_switch(p->node) ? !p->num : set.port < 0 || p->num == set.port)
				*array_push(ends.ports, ends.count) = p;
	if (!ends.count)
		die("'%s' has no such port in this subnet", clean_str(name));
	free(set.nodes);
	return ends;
}

/* A port that has just gone down is the usual suspect. */
static void read_state(struct router *r, const struct port *p)
{
	struct port *writable = &r->live.fabric->ports[port_index(p)];

	if (!r->state_read[port_index(p)])
		live_read_states(&r->live, &writable, 1);
	r->state_read[port_index(p)] = true;
}

static void fetch(void *context, struct fdb *t, u16 lid)
{
	struct router *r = context;
	unsigned int exit;

	if (!t->has_info)
		fdb_read_info(&r->live, t, 1);
	if (fdb_unicast(t, lid) == FDB_UNREAD)
		fdb_read_unicast(&r->live, t, 1, lid, lid);
	exit = fdb_unicast(t, lid);
	if (exit && exit <= MAX_PORT && node_port(t->node, exit))
		read_state(r, node_port(t->node, exit));
}

static u64 error_count(const struct port *p, unsigned int counter)
{
	return counter_is_error(counter) && port_has_counter(p, counter) ?
	       p->counters->value[counter] : 0;
}

static struct json_object *json_hop_end(const struct port *p)
{
	struct json_object *obj = json_port(p);
	struct json_object *errors = p->counters ? json_object_new_object() : NULL;

	for_each_counter(c)
		if (error_count(p, c))
			jadd_u64(errors, counter_name(c), error_count(p, c));
	jadd(obj, "errors", errors);
	return obj;
}

static void json_route(const struct port *from, const struct port *to, u16 lid,
		       const struct trace *trace)
{
	struct json_object *obj = json_object_new_object(), *hops = json_object_new_array();
	const struct port *narrowest = trace_narrowest(trace);
	struct json_object *stop = NULL;
	size_t narrowest_hop = 0;

	for (size_t i = 0; i < trace->count; i++) {
		struct json_object *hop = json_object_new_object();
		const struct port *p = trace->hops[i];

		jadd(hop, "from", json_hop_end(p));
		jadd(hop, "to", json_hop_end(p->peer));
		jadd_str(hop, "width", width_name(p->width));
		jadd_str(hop, "speed", speed_name(p->speed));
		jadd_nonzero(hop, "data_rate_bps", data_rate(p->width, p->speed));
		jadd_str(hop, "degraded", degraded_name(p->degraded));
		json_object_array_add(hops, hop);
		if (p == narrowest)
			narrowest_hop = i + 1;
	}
	if (trace->stop.end != TRACE_ARRIVED) {
		stop = json_node(trace->stop.node);
		jadd_nonzero(stop, "port", trace->stop.port);
		jadd_str(stop, "text", stop_str(&trace->stop));
	}
	jadd(obj, "from", json_port(from));
	jadd(obj, "to", json_port(to));
	jadd_nonzero(obj, "lid", lid);
	jadd_str(obj, "result", trace_end_name(trace->stop.end));
	jadd(obj, "stop", stop);
	jadd_nonzero(obj, "narrowest_hop", narrowest_hop);
	jadd(obj, "hops", hops);
	jout_item(obj);
}

/* malloc()ed: "symbol_error 0/7" gives the count at the near and the far end. */
static char *link_errors(const struct port *p)
{
	char *text = xstrdup("");

	for_each_counter(c) {
		char *old = text;

		if (!error_count(p, c) && !error_count(p->peer, c))
			continue;
		text = xasprintf("%s%s%s %" PRIu64 "/%" PRIu64, old, *old ? ", " : "",
				 counter_name(c), error_count(p, c), error_count(p->peer, c));
		free(old);
	}
	return text;
}

static void print_narrowest(const struct trace *trace)
{
	const struct port *p = trace_narrowest(trace);
	bool even = true;

	if (!p)
		return;
	for (size_t i = 0; i < trace->count; i++)
		even &= trace->hops[i]->width == p->width && trace->hops[i]->speed == p->speed;
	printf("Narrowest: %s, %g Gb/s of data, %s\n", rate_str(p->width, p->speed),
	       data_rate(p->width, p->speed) / 1e9, even ? "all the way" : link_str(p));
}

static void print_route(const struct port *from, const struct port *to, u16 lid,
			const struct trace *trace)
{
	struct table *t = table_new(">HOP", "FROM", "TO", "RATE", "DEGRADED", "ERRORS (FROM/TO)",
				    NULL);

	puts(colour_str(BOLD, strf("%s to %s, LID %u", end_port_str(from), end_port_str(to), lid)));
	for (size_t i = 0; i < trace->count; i++) {
		const struct port *p = trace->hops[i];
		bool slow = p->degraded & (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED);
		char *errors = link_errors(p);

		table_row(t, slow || *errors ? YELLOW : PLAIN, strf("%zu", i + 1), port_str(p),
			  port_str(p->peer), rate_str(p->width, p->speed),
			  slow ? degraded_name(p->degraded) : NULL, *errors ? errors : NULL);
		free(errors);
	}
	table_print(t);
	if (trace_broken(trace->stop.end))
		puts(colour_str(RED, strf("Broken: %s", stop_str(&trace->stop))));
	else if (trace->stop.end != TRACE_ARRIVED)
		puts(colour_str(YELLOW, strf("Not followed further: %s", stop_str(&trace->stop))));
	else if (!trace->count)
		puts("The same port: no link is crossed.");
	else
		print_narrowest(trace);
	putchar('\n');
}

static void follow(struct router *r, const struct port *from, const struct port *to, u16 named_lid)
{
	unsigned int lids = all_routes && to->lid && !named_lid ? BIT(to->lmc) : 1;

	if (from->num && port_up(from) && from->state != IB_FABRIC_PORT_ACTIVE)
		read_state(r, from);
	for (unsigned int i = 0; i < lids; i++) {
		u16 lid = named_lid ?: to->lid + i;
		struct trace trace = trace_route(r->set, from, to, lid, fetch, r);

		(json_output ? json_route : print_route)(from, to, lid, &trace);
		r->broken |= trace_broken(trace.stop.end);
		r->unknown |= trace.stop.end >= TRACE_UNREAD;
		free(trace.hops);
	}
}

static void follow_pairs(struct router *r, const struct ends *a, const struct ends *b)
{
	/* Like hosts talk rail by rail. */
	bool by_rail = !all_routes && a->count == b->count;

	for (size_t i = 0; i < a->count; i++) {
		for (size_t j = 0; j < b->count; j++) {
			if (by_rail && i != j)
				continue;
			follow(r, a->ports[i], b->ports[j], b->lid);
			follow(r, b->ports[j], a->ports[i], a->lid);
		}
	}
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_COUNTERS | LOAD_ROUTES);
	struct fabric *f = live_fabric(list, argv[0]);
	struct ends *ends = xcalloc(argc, sizeof(*ends));
	struct router r = { .set = fdbs_new(f), .state_read = xcalloc(f->num_ports + 1, 1) };
	int status;

	for (int i = 0; i < argc; i++)
		ends[i] = ends_lookup(f, argv[i]);
	if (json_output)
		jout_list("routes");
	if (live_open(&r.live, f)) {
		for (int i = 1; i < argc; i++)
			follow_pairs(&r, &ends[0], &ends[i]);
		if (!json_output)
			puts("Under adaptive routing, each of these is one possible path.");
	}
	r.live.cut_short = r.unknown;
	status = live_finish(&r.live, r.broken, stdout);

	for (int i = 0; i < argc; i++)
		free(ends[i].ports);
	free(ends);
	free(r.state_read);
	fdbs_free(r.set);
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
