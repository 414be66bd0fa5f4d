// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "model/place.h"
#include "routing/trace.h"

/* TRACE_ARRIVED stands for the far end of the cable here. */
static enum trace_end cross(const struct port *exit)
{
	if (!exit || exit->state == IB_FABRIC_PORT_UNKNOWN)
		return TRACE_UNKNOWN_PEER;
	if (exit->state != IB_FABRIC_PORT_ACTIVE)
		return TRACE_PORT_DOWN;
	return port_linked(exit) ? TRACE_ARRIVED : TRACE_UNKNOWN_PEER;
}

/* With a NULL @to, any port that has @lid will do. */
static enum trace_end arrive(const struct port *at, const struct port *to, u16 lid)
{
	bool arrived = to ? ports_one_address(at, to) : port_has_lid(at, lid);

	return arrived ? TRACE_ARRIVED : TRACE_WRONG_END;
}

static enum trace_end no_port(enum fdb_no_port why)
{
	switch (why) {
	case FDB_NO_ENTRY:
		return TRACE_NO_ENTRY;
	case FDB_ABOVE_TOP:
		return TRACE_ABOVE_TOP;
	case FDB_NOT_LINEAR:
		return TRACE_NOT_LINEAR;
	case FDB_UNREAD:
		break;
	}
	return TRACE_UNREAD;
}

/*
 * One switch's decision. Returns the port whose link is crossed, if any. @stop
 * is final unless that link leads to another switch.
 */
static const struct port *forward(const struct fdb *t, const struct node *sw,
				  const struct port *to, u16 lid, struct stop *stop)
{
	unsigned int entry = fdb_unicast(t, lid);
	const struct port *exit;

	*stop = (struct stop){ .node = sw };
	if (entry > MAX_PORT) {
		stop->end = no_port(entry);
		return NULL;
	}
	stop->port = entry;
	if (!entry || entry > sw->num_ports) {
		stop->end = entry ? TRACE_BAD_PORT : arrive(sw->ports, to, lid);
		return NULL;
	}
	exit = node_port(sw, entry);
	stop->end = cross(exit);
	if (stop->end)
		return NULL;
	stop->end = arrive(exit->peer, to, lid);
	return exit;
}

static const struct node *next_switch(const struct port *exit)
{
	return exit && node_is_switch(exit->peer->node) ? exit->peer->node : NULL;
}

static bool passed(const struct trace *trace, const struct node *sw)
{
	for (size_t i = 0; i < trace->count; i++)
		if (trace->hops[i]->node == sw)
			return true;
	return false;
}

struct trace trace_route(const struct fdbs *set, const struct port *from, const struct port *to,
			 u16 lid, trace_fetch_fn *fetch, void *context)
{
	struct trace trace = { .stop = { .node = from->node, .port = from->num } };
	const struct node *sw = from->node;

	if (!lid || lid > MAX_UNICAST_LID) {
		trace.stop = (struct stop){ TRACE_NO_LID, to->node, to->num };
		return trace;
	}
	if (!node_is_switch(sw)) {
		if (ports_one_address(from, to))
			return trace;
		trace.stop.end = cross(from);
		if (trace.stop.end)
			return trace;
		*array_push(trace.hops, trace.count) = from;
		trace.stop.end = arrive(from->peer, to, lid);
		sw = next_switch(from);
	}
	while (sw) {
		struct fdb *t = fdb_of(set, sw);
		const struct port *exit;

		if (passed(&trace, sw)) {
			trace.stop.end = TRACE_LOOP;
			break;
		}
		if (t && fetch)
			fetch(context, t, lid);
		exit = forward(t, sw, to, lid, &trace.stop);
		if (exit)
			*array_push(trace.hops, trace.count) = exit;
		sw = next_switch(exit);
	}
	return trace;
}

const struct port *trace_narrowest(const struct trace *trace)
{
	const struct port *narrowest = NULL;

	for (size_t i = 0; i < trace->count; i++) {
		const struct port *p = trace->hops[i];
		double rate = data_rate(p->width, p->speed);

		if (rate && (!narrowest || rate < data_rate(narrowest->width, narrowest->speed)))
			narrowest = p;
	}
	return narrowest;
}

static const struct {
	const char *name;
	bool broken;
} ends[] = {
	[TRACE_ARRIVED] = { "arrived", false },
	[TRACE_NO_LID] = { "no_lid", true },
	[TRACE_NO_ENTRY] = { "no_entry", true },
	[TRACE_ABOVE_TOP] = { "above_top", true },
	[TRACE_BAD_PORT] = { "bad_port", true },
	[TRACE_PORT_DOWN] = { "port_down", true },
	[TRACE_LOOP] = { "loop", true },
	[TRACE_WRONG_END] = { "wrong_end", true },
	[TRACE_UNREAD] = { "unread", false },
	[TRACE_UNKNOWN_PEER] = { "unknown_peer", false },
	[TRACE_NOT_LINEAR] = { "not_linear", false },
};

static_assert(ARRAY_SIZE(ends) == NUM_TRACE_ENDS, "an end lacks its row");

const char *trace_end_name(enum trace_end end)
{
	return ends[end].name;
}

bool trace_broken(enum trace_end end)
{
	return ends[end].broken;
}

const char *stop_str(const struct stop *stop)
{
	const struct port *p = node_port(stop->node, stop->port);
	const char *name = stop->node->name;
	const char *port = p ? port_str(p) : strf("%s:%u", name, stop->port);

	switch (stop->end) {
	case TRACE_NO_LID:
		return strf("%s has no LID", port);
	case TRACE_NO_ENTRY:
		return strf("%s has no entry", name);
	case TRACE_ABOVE_TOP:
		return strf("%s has no entry: its table ends below the LID", name);
	case TRACE_BAD_PORT:
		return strf("%s forwards to port %u, but has only %u", name, stop->port,
			    stop->node->num_ports);
	case TRACE_PORT_DOWN:
		return strf("%s is %s", port, state_name(p->state));
	case TRACE_LOOP:
		return strf("a loop: %s leads back to %s", port, p->peer->node->name);
	case TRACE_WRONG_END:
		if (!stop->port)
			return strf("the wrong end: %s delivers to itself", name);
		return strf("the wrong end: %s delivers to %s", port, port_str(p->peer));
	case TRACE_UNREAD:
		return strf("the table of %s could not be read", name);
	case TRACE_UNKNOWN_PEER:
		return strf("what is behind %s is not known; try 'ibfabric rescan'", port);
	case TRACE_NOT_LINEAR:
		return strf("%s has no linear table, and random forwarding tables are unsupported",
			    name);
	default:
		return "arrived";
	}
}

/* What is known of one switch, for the LID being followed. */
struct visit {
	struct stop stop;
	struct visit *next;		/* the switch that it forwards to */
	const struct port *exit;	/* by which it does so; NULL if the route ends there */
	u16 lid;			/* the rest is of this LID */
	u16 noted_lid;			/* the last whose dependency was noted */
	bool open;			/* on the path being walked */
	bool has_hosts;
};

struct survey {
	const struct fdbs *set;
	struct visit *visits;		/* as set->fdb */
	struct dead_end *found;
	size_t count;
	u32 *places;			/* by switch, port and end: 1 + an index into @found */
};

/* Name a loop by the same switch wherever it was entered. */
static struct stop loop_stop(const struct visit *entry)
{
	const struct visit *first = entry;

	for (const struct visit *v = entry->next; v != entry; v = v->next)
		first = MIN(first, v);
	return (struct stop){ TRACE_LOOP, first->stop.node, first->stop.port };
}

/* Each switch is asked once for a LID: a walk ends where it meets an earlier one. */
static void walk(struct survey *s, struct visit *start, u16 lid)
{
	struct visit *v = start;
	struct stop stop;

	while (v->lid != lid) {
		const struct fdb *t = &s->set->fdb[v - s->visits];
		const struct port *exit = forward(t, t->node, NULL, lid, &v->stop);
		const struct node *next = next_switch(exit);

		v->exit = next ? exit : NULL;
		v->lid = lid;
		v->open = next;
		if (!next)
			break;
		v->next = &s->visits[fdb_of(s->set, next) - s->set->fdb];
		v = v->next;
	}
	stop = v->open ? loop_stop(v) : v->stop;
	for (v = start; v->open; v = v->next) {
		v->open = false;
		v->stop = stop;
	}
}

static void record(struct survey *s, const struct stop *stop, u16 lid, bool between_hosts)
{
	size_t sw = fdb_of(s->set, stop->node) - s->set->fdb;
	u32 *place = &s->places[(sw * (MAX_PORT + 1) + stop->port) * NUM_TRACE_ENDS + stop->end];
	struct dead_end *d;

	if (!*place) {
		*array_push(s->found, s->count) = (struct dead_end){ *stop, .first_lid = lid };
		*place = s->count;
	}
	d = &s->found[*place - 1];
	d->lids += d->last_lid != lid;
	d->last_lid = lid;
	d->between_hosts |= between_hosts;
}

/* Of a route that arrives. What it shares with an earlier one is known already. */
static void note_dependencies(struct dependencies *deps, struct visit *v)
{
	for (; v->exit && v->next->exit && v->noted_lid != v->lid; v = v->next) {
		v->noted_lid = v->lid;
		dependency_add(deps, v->exit, v->next->exit);
	}
}

static bool is_host(const struct node *n)
{
	return !node_is_switch(n) && !node_is_aggregation(n);
}

static int dead_end_cmp(const void *a, const void *b)
{
	const struct dead_end *x = a, *y = b;

	return cmp_u64(x->stop.end, y->stop.end) ?: node_cmp(x->stop.node, y->stop.node) ?:
	       cmp_u64(x->stop.port, y->stop.port);
}

struct dead_end *trace_all(const struct fdbs *set, const struct port **owners,
			   struct dependencies *deps, size_t *count)
{
	struct survey s = {
		.set = set,
		.visits = xcalloc(set->count + 1, sizeof(*s.visits)),
		.places = xcalloc((set->count + 1) * (MAX_PORT + 1) * NUM_TRACE_ENDS, sizeof(u32)),
	};

	for_each_fdb(t, set)
		for_each_port(p, t->node)
			if (port_linked(p) && is_host(p->peer->node))
				s.visits[t - set->fdb].has_hosts = true;

	for (u16 lid = 1; lid <= MAX_UNICAST_LID; lid++) {
		bool to_host;

		if (!owners[lid])
			continue;
		to_host = is_host(owners[lid]->node);
		for (struct visit *v = s.visits; v < s.visits + set->count; v++) {
			walk(&s, v, lid);
			if (v->stop.end != TRACE_ARRIVED)
				record(&s, &v->stop, lid, to_host && v->has_hosts);
			else if (deps && to_host && v->has_hosts)
				note_dependencies(deps, v);
		}
	}
	free(s.visits);
	free(s.places);
	sort(s.found, s.count, sizeof(*s.found), dead_end_cmp);
	*count = s.count;
	return s.found;
}
