// SPDX-License-Identifier: GPL-2.0
#include "model/absence.h"
#include "model/excuse.h"
#include "model/link.h"
#include "model/outages.h"
#include "model/planes.h"

struct tally {
	const struct fabric *fabric;
	struct absences *absences;
	u64 known_from_ms;		/* no event after this is missing */
	struct outages *blamed;		/* by port */
	u32 *in_ring;			/* by port; not those that came with a lost switch */
};

/* As at the end of the period that is judged. */
static u64 age_in_period(const struct fabric *f, u64 time_ms)
{
	const struct period *period = &f->history.period;

	if (!period->to_ms)
		return age_ms(time_ms);
	if (time_ms < period->from_ms || time_ms > period->to_ms)
		return NEVER_MS;
	return MIN(age_ms(time_ms), period->to_ms - time_ms);
}

static void blame(struct outages *o, u32 count, u64 age)
{
	o->all += count;
	o->last_24h += age <= 24 * HOUR_MS ? count : 0;
	o->last_12h += age <= 12 * HOUR_MS ? count : 0;
}

u32 outages_in(const struct event *e)
{
	if (e->type == IB_FABRIC_EVENT_LINK_FLAP)
		return e->flaps ?: 1;
	return e->type == IB_FABRIC_EVENT_LINK_DOWN && !e->switch_lost;
}

/* By event: until when a link that fell stayed down. Hosts are shut down long before the rack. */
static u64 *find_ends(const struct fabric *f)
{
	u64 *ends = xcalloc(f->num_events, sizeof(*ends));
	u64 *next_up = xcalloc(f->num_ports, sizeof(*next_up));

	for (size_t i = f->num_events; i--;) {
		const struct event *e = &f->events[i];
		const struct port *p = fabric_port(f, e->node_guid, e->port);

		ends[i] = e->time_ms;
		if (p && e->type == IB_FABRIC_EVENT_LINK_UP)
			next_up[port_index(p)] = e->time_ms;
		else if (p && e->type == IB_FABRIC_EVENT_LINK_DOWN)
			ends[i] = next_up[port_index(p)] ?: UINT64_MAX;
	}
	free(next_up);
	return ends;
}

/* Of the time offline, the module tells a flap only if its switch stayed on. */
static bool is_let_off(const struct absences *absences, const struct node *n,
		       const struct event *e, u64 until_ms)
{
	if (e->type == IB_FABRIC_EVENT_LINK_FLAP)
		return absences_known(absences, n, e->time_ms, until_ms);
	return absences_overlap(absences, n, e->time_ms, until_ms);
}

static void count_event(struct tally *t, const struct event *e, u64 until_ms)
{
	const struct port *ends[] = { fabric_port(t->fabric, e->node_guid, e->port),
				      fabric_port(t->fabric, e->peer_guid, e->peer_port) };
	bool away = false;

	for (int i = 0; i < 2; i++)
		away |= ends[i] && is_let_off(t->absences, ends[i]->node, e, until_ms);
	for (int i = 0; i < 2; i++) {
		if (!ends[i])
			continue;
		t->in_ring[port_index(ends[i])] += e->earlier ? 0 : outages_in(e);
		/* What a port had with a peer that it no longer knows went with that peer. */
		if (!away && (ends[i]->peer || !e->peer_guid) && !outage_excused(ends[i], e))
			blame(&t->blamed[port_index(ends[i])], outages_in(e),
			      age_in_period(t->fabric, e->time_ms));
	}
}

/* As many reboots as each box may have had in the time of which there are no events. */
struct reboots {
	u32 count, links;
};

/* A reboot shows on all links of a host, and on all of a switch that lead to other switches. */
static void add_evidence(struct reboots *r, const struct port *p, const struct untold *u)
{
	bool is_switch = node_is_switch(p->node);
	u32 count = is_switch ? u->with_switch : u->others;

	if (port_linked(p) && (is_switch ? node_is_switch(p->peer->node) : first_plane(p) == p))
		r->count = r->links++ ? MIN(r->count, count) : count;
}

static u32 reboots_at(const struct reboots *r, const struct port *p, const struct untold *u)
{
	if (node_is_switch(p->node))
		return r->count - MIN(r->count, u->with_switch);
	return r->links > 1 ? r->count : 0;
}

void outages_let_off_reboots(const struct fabric *f, struct untold *untold)
{
	struct reboots *all = xcalloc(f->num_nodes, sizeof(*all));
	size_t *box_of = fabric_boxes(f);

	for_each_fabric_port(p, f)
		add_evidence(&all[box_of[node_index(p->node)]], p, &untold[port_index(p)]);
	for_each_fabric_port(p, f) {
		const struct port *ends[] = { p, port_cabled(p) ? p->peer : p };
		struct untold *u = &untold[port_index(p)];
		u32 most = 0;

		for (int i = 0; i < 2; i++) {
			struct reboots *r = &all[box_of[node_index(ends[i]->node)]];

			most = MAX(most, reboots_at(r, ends[i], &untold[port_index(ends[i])]));
		}
		u->others -= MIN(u->others, most);
	}
	free(box_of);
	free(all);
}

/* The module's totals still tell of what the ring has forgotten, but not when it was. */
static void count_forgotten(struct tally *t)
{
	const struct fabric *f = t->fabric;
	struct untold *untold = xcalloc(f->num_ports, sizeof(*untold));

	for_each_fabric_port(p, f) {
		u32 known = p->switch_down_count + t->in_ring[port_index(p)];

		untold[port_index(p)].with_switch = p->switch_down_count;
		untold[port_index(p)].others = p->link_down_count - MIN(known, p->link_down_count);
	}
	outages_let_off_reboots(f, untold);
	for_each_fabric_port(p, f) {
		if (p->peer && port_acked_ms(p) < t->known_from_ms)
			blame(&t->blamed[port_index(p)], untold[port_index(p)].others,
			      age_in_period(f, f->start_time_ms));
	}
	free(untold);
}

static bool is_worse(const struct outages *a, const struct outages *b)
{
	return (cmp_u64(outages_flapping(a), outages_flapping(b)) ?:
		cmp_u64(a->last_24h, b->last_24h) ?: cmp_u64(a->all, b->all)) > 0;
}

/* The worst plane stands for its cable. */
static void fold_planes(const struct fabric *f, struct outages *blamed)
{
	for_each_fabric_port(p, f) {
		const struct port *worst = first_plane(p);

		if (node_is_switch(p->node) || !port_cabled(p) || !blamed[port_index(p)].all)
			continue;
		for_each_port(q, p->node) {
			if (ports_one_address(p, q) &&
			    is_worse(&blamed[port_index(q)], &blamed[port_index(worst)]))
				worst = q;
		}
		if (worst == p)
			continue;
		blamed[port_index(p)] = (struct outages){};
		blamed[port_index(p->peer)] = (struct outages){};
	}
}

static bool had_outages(const struct fabric *f)
{
	for_each_fabric_port(p, f) {
		if (p->link_down_count)
			return true;
	}
	for (size_t i = 0; i < f->num_events; i++) {
		if (outages_in(&f->events[i]))
			return true;
	}
	return false;
}

/* When the last gap in the events ended; or 0. The module numbers them from 1. */
static u64 find_last_gap(const struct fabric *f)
{
	u64 seq = 0, ms = 0;

	for (const struct event *e = f->events; e && e < f->events + f->num_events; e++) {
		if (e->earlier || !e->seq)
			continue;
		if (e->seq > seq + 1)
			ms = e->time_ms ?: 1;
		seq = e->seq;
	}
	return ms;
}

struct outages *fabric_outages(const struct fabric *f)
{
	struct tally t = { .fabric = f, .blamed = xcalloc(f->num_ports, sizeof(*t.blamed)) };
	u64 *ends;

	if (!had_outages(f))
		return t.blamed;

	t.absences = absences_find(f);
	t.in_ring = xcalloc(f->num_ports, sizeof(*t.in_ring));
	ends = find_ends(f);
	for (size_t i = 0; i < f->num_events; i++) {
		if (outages_in(&f->events[i]))
			count_event(&t, &f->events[i], ends[i]);
	}
	t.known_from_ms = find_last_gap(f);
	if (t.known_from_ms)
		count_forgotten(&t);
	fold_planes(f, t.blamed);

	free(ends);
	free(t.in_ring);
	absences_free(t.absences);
	return t.blamed;
}

static bool switch_was_away(const struct absences *absences, const struct node *n, u64 ms)
{
	return node_is_switch(n) && absences_overlap(absences, n, ms, ms);
}

u32 *fabric_bounces(const struct fabric *f, u64 ms)
{
	struct absences *absences = NULL;
	u32 *bounces = NULL;
	u64 now = now_ms();

	for (const struct event *e = f->events; e && e < f->events + f->num_events; e++) {
		const struct port *p;

		if (!outages_in(e) || e->time_ms + ms < now)
			continue;
		p = fabric_port(f, e->node_guid, e->port);
		if (!p || !port_linked(p) || link_state(p) != IB_FABRIC_PORT_ACTIVE ||
		    p->peer->node->guid != e->peer_guid || p->muted || outage_excused(p, e))
			continue;
		if (!bounces) {
			bounces = xcalloc(f->num_ports, sizeof(*bounces));
			absences = absences_find(f);
		}
		if (switch_was_away(absences, p->node, e->time_ms) ||
		    switch_was_away(absences, p->peer->node, e->time_ms))
			continue;
		bounces[port_index(p)] += outages_in(e);
		bounces[port_index(p->peer)] += outages_in(e);
	}
	if (absences)
		absences_free(absences);
	return bounces;
}

bool outages_flapping(const struct outages *o)
{
	return o->last_12h >= 3 || o->last_24h >= 5;
}

bool outages_listed(const struct port *p, const struct outages *o)
{
	return link_listed(p) || (!p->peer && o->all);
}

bool link_flapped(const struct port *p, const struct outages *o)
{
	return o->all > (link_broken(p) ? 1U : 0U);
}
