// SPDX-License-Identifier: GPL-2.0
/* The stored events, then what must have happened unseen, then the module's ring. */
#include "model/link.h"
#include "model/outages.h"
#include "store/merge.h"

/* Flapping is judged over a day, with the reboots that lead into it. */
#define RECENT_MS (DAY_MS + HOUR_MS)

/* The fabric as it was just before the first event of the ring that is not stored. */
struct before {
	bool *reachable;		/* by node */
	struct before_link {
		u8 state;
		struct rate rate;
	} *links;			/* by port */
	u64 time_ms;
	bool wrapped;			/* events of this run are missing before it */
};

static u64 stored_seq(const struct merge *m)
{
	return m->same_run ? m->was.event_seq : 0;
}

bool events_were_lost(const struct merge *m)
{
	return m->fabric->num_events && m->fabric->events[0].seq > stored_seq(m) + 1;
}

static void undo(struct before *b, const struct fabric *f, const struct event *e)
{
	const struct node *n = fabric_node(f, e->node_guid);
	const struct port *p = fabric_port(f, e->node_guid, e->port);

	if (n && (e->type == IB_FABRIC_EVENT_NODE_LOST || e->type == IB_FABRIC_EVENT_NODE_FOUND))
		b->reachable[node_index(n)] = e->type == IB_FABRIC_EVENT_NODE_LOST;
	if (!p || event_kind(e->type)->about != ABOUT_LINK)
		return;
	if (e->type == IB_FABRIC_EVENT_LINK_DOWN)
		b->links[port_index(p)].state = IB_FABRIC_PORT_ACTIVE;
	else if (e->type == IB_FABRIC_EVENT_LINK_UP)
		b->links[port_index(p)].state = e->old_state ?: IB_FABRIC_PORT_DOWN;
	if (e->old_width)
		b->links[port_index(p)].rate = (struct rate){ e->old_width, e->old_speed };
}

static struct before rewind_ring(const struct fabric *f, const struct event *ring, size_t count)
{
	struct before b = {
		.reachable = xcalloc(f->num_nodes, sizeof(*b.reachable)),
		.links = xcalloc(f->num_ports, sizeof(*b.links)),
		.time_ms = count ? ring[0].time_ms : f->start_time_ms,
	};

	for_each_node(n, f)
		b.reachable[node_index(n)] = n->reachable;
	for_each_fabric_port(p, f)
		b.links[port_index(p)] = (struct before_link){ link_state(p), link_rate(p) };
	while (count--)
		undo(&b, f, &ring[count]);
	return b;
}

static struct event *add_inferred(const struct merge *m, const struct before *b, u8 type,
				  const struct node *n)
{
	struct event *e = array_push(m->fabric->events, m->fabric->num_events);

	*e = (struct event){
		.type = type,
		.time_ms = b->time_ms,
		.fabric = m->fabric->index,
		.earlier = !m->same_run,
		.node_guid = n->guid,
		.node_type = n->type,
	};
	strncpy(e->node_desc, n->desc, sizeof(e->node_desc) - 1);
	return e;
}

static struct event *add_inferred_link(const struct merge *m, const struct before *b, u8 type,
				       const struct port *p)
{
	const struct before_link *link = &b->links[port_index(p)];
	const struct port_row *row = &m->ports[port_index(p)];
	struct event *e = add_inferred(m, b, type, p->node);
	const struct node *ends[] = { p->node, p->peer->node };

	/* The module's count has what fell in the part of the ring that is lost. */
	e->earlier &= !(b->wrapped && p->link_down_count);
	e->port = p->num;
	e->peer_guid = p->peer_guid;
	e->peer_port = p->peer_num;
	e->peer_type = p->peer->node->type;
	strncpy(e->peer_desc, p->peer->node->desc, sizeof(e->peer_desc) - 1);
	e->old_state = row->state;
	e->state = link->state;
	e->old_width = row->width;
	e->old_speed = row->speed;
	if (type != IB_FABRIC_EVENT_LINK_DOWN) {
		e->width = link->rate.width;
		e->speed = link->rate.speed;
		e->degraded = p->degraded;
	}
	for (int i = 0; i < 2 && type == IB_FABRIC_EVENT_LINK_DOWN; i++)
		e->switch_lost |= node_is_switch(ends[i]) && !b->reachable[node_index(ends[i])];
	return e;
}

static void infer_link(const struct merge *m, const struct before *b, const struct port *p)
{
	const struct before_link *link = &b->links[port_index(p)];
	const struct port_row *row = &m->ports[port_index(p)];
	bool was = row->state == IB_FABRIC_PORT_ACTIVE, is = link->state == IB_FABRIC_PORT_ACTIVE;

	if (!row->state || !link->state)
		return;
	if (was != is)
		add_inferred_link(m, b, is ? IB_FABRIC_EVENT_LINK_UP : IB_FABRIC_EVENT_LINK_DOWN,
				  p);
	if (is && row->width && row->peer_guid == p->peer_guid && port_linked(p) &&
	    (row->width != link->rate.width || row->speed != link->rate.speed))
		add_inferred_link(m, b, IB_FABRIC_EVENT_LINK_RATE, p);
}

static u32 gain_in_run(const struct merge *m, u32 now, u32 recorded)
{
	return m->same_run && now >= recorded ? now - recorded : now;
}

static void take_told(const struct fabric *f, struct untold *untold, const struct event *e)
{
	const struct port *ends[] = { fabric_port(f, e->node_guid, e->port),
				      fabric_port(f, e->peer_guid, e->peer_port) };

	for (int i = 0; i < 2 && !e->earlier; i++) {
		struct untold *u = ends[i] ? &untold[port_index(ends[i])] : NULL;

		if (u) {
			u->others -= MIN(u->others, outages_in(e));
			u->with_switch -= MIN(u->with_switch, e->switch_lost);
		}
	}
}

/* What the totals have gained beyond all new events fell in the part of the ring that is lost. */
static void infer_flaps(const struct merge *m, const struct before *b, const struct event *ring,
			size_t count)
{
	const struct fabric *f = m->fabric;
	struct untold *untold = xcalloc(f->num_ports, sizeof(*untold));

	for_each_fabric_port(p, f) {
		const struct port_row *row = &m->ports[port_index(p)];
		u32 all = gain_in_run(m, p->link_down_count, row->downs);
		u32 with_switch = gain_in_run(m, p->switch_down_count, row->switch_downs);

		untold[port_index(p)] = (struct untold){ with_switch, all - MIN(all, with_switch) };
	}
	for (size_t i = m->first_new_event; i < f->num_events; i++)
		take_told(f, untold, &f->events[i]);
	for (size_t i = 0; i < count; i++)
		take_told(f, untold, &ring[i]);
	outages_let_off_reboots(f, untold);

	for_each_fabric_port(p, f) {
		u32 flaps = untold[port_index(p)].others;

		if (flaps && port_cabled(p) && port_leads(p))
			add_inferred_link(m, b, IB_FABRIC_EVENT_LINK_FLAP, p)->flaps = flaps;
	}
	free(untold);
}

/* Without these, a link that came back while nobody watched would be down for ever. */
static void infer(const struct merge *m, const struct event *ring, size_t count, bool wrapped)
{
	struct before b = rewind_ring(m->fabric, ring, count);

	b.wrapped = wrapped;
	for_each_node(n, m->fabric) {
		const struct node_row *row = &m->nodes[node_index(n)];
		bool was = row->fabric && !row->lost_ms;

		if (was != b.reachable[node_index(n)])
			add_inferred(m, &b, was ? IB_FABRIC_EVENT_NODE_LOST :
						  IB_FABRIC_EVENT_NODE_FOUND, n);
	}
	for_each_fabric_port(p, m->fabric) {
		if (port_cabled(p) && port_leads(p))
			infer_link(m, &b, p);
	}
	if (b.wrapped)
		infer_flaps(m, &b, ring, count);
	free(b.reachable);
	free(b.links);
}

static void add_stored(const struct merge *m, u64 ring_seq)
{
	const struct period *period = &m->fabric->history.period;
	const char *sql = rows_sql(&event_table, "WHERE (fabric = ?1 AND clock_ms >= ?2) OR "
				   "(fabric = ?1 AND time_ms >= ?3) ORDER BY +id");
	sqlite3_stmt *q = store_query(sql, m->was.id, m->clock_ms - RECENT_MS,
				      period->to_ms ? period->from_ms - HOUR_MS : NEVER_MS);
	struct fabric *f = m->fabric;
	struct event_row row;

	while (rows_next(q, &event_table, &row)) {
		row.event.fabric = f->index;
		row.event.earlier = row.run_ms != f->start_time_ms;
		if (row.event.earlier || row.event.seq < ring_seq)
			*array_push(f->events, f->num_events) = row.event;
	}
}

void events_merge(struct merge *m)
{
	struct fabric *f = m->fabric;
	bool wrapped = events_were_lost(m);
	struct event *ring = f->events;
	size_t count = f->num_events;

	f->events = NULL;
	f->num_events = 0;
	add_stored(m, count ? ring[0].seq : UINT64_MAX);
	m->first_new_event = f->num_events;
	if ((wrapped || !m->same_run) && m->was.last_ms && fabric_watched(f))
		infer(m, ring, count, wrapped);
	for (size_t i = 0; i < count; i++) {
		*array_push(f->events, f->num_events) = ring[i];
		m->first_new_event += ring[i].seq <= stored_seq(m);
	}
	free(ring);
}

void events_save(const struct merge *m)
{
	const struct fabric *f = m->fabric;

	for (size_t i = m->first_new_event; i < f->num_events; i++) {
		struct event_row row = {
			.fabric = m->was.id,
			.clock_ms = m->clock_ms,
			.run_ms = f->events[i].earlier ? 0 : f->start_time_ms,
			.event = f->events[i],
		};

		rows_put(&event_table, &row);
	}
}
