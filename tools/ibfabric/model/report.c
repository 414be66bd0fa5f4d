// SPDX-License-Identifier: GPL-2.0
/*
 * Only the events since the period's start are loaded. So they are read backwards
 * from the present, and what is then still open began before the period.
 */
#include "model/error_log.h"
#include "model/names.h"
#include "model/paths.h"
#include "model/report.h"
#include "model/traffic_log.h"

/* Links fall before their switch is found to be lost, and train after it is back. */
#define SLACK_MS (2 * MINUTE_MS)

struct inquiry {
	struct report *report;
	const struct fabric *fabric;
	const struct node_set *set;
	bool *used;			/* by port */
	bool *was_down;			/* by port, in the period */
	const struct port **former;	/* by port: another peer that it had since the start */
	size_t *latest;			/* by node: the head of its episodes' .previous */
};

#define for_each_event_backwards(e, f) \
	for (const struct event *e = (f)->num_events ? (f)->events + (f)->num_events - 1 : NULL; \
	     e; e = e > (f)->events ? e - 1 : NULL)

static bool within(const struct inquiry *in, struct episode *e)
{
	const struct period *period = &in->report->period;
	bool endless = e->period.to_ms == NEVER_MS;

	if (e->period.to_ms < period->from_ms || e->period.from_ms > period->to_ms)
		return false;
	e->earlier = e->period.from_ms < period->from_ms;
	e->later = e->period.to_ms > period->to_ms;
	e->period = period_within(e->period, *period);
	e->weight = e->weight ?: e->period.to_ms - e->period.from_ms;
	/* What has been retired is not amiss ever after. */
	return !e->earlier || !endless ||
	       !(e->node->forgotten || (e->peer && e->peer->node->forgotten));
}

static void keep(struct inquiry *in, struct episode e, bool explains)
{
	if (explains) {
		e.previous = in->latest[node_index(e.node)];
		in->latest[node_index(e.node)] = in->report->count + 1;
	}
	*array_push(in->report->episodes, in->report->count) = e;
}

static void add(struct inquiry *in, struct episode e)
{
	if (within(in, &e))
		keep(in, e, false);
}

static bool explained(const struct inquiry *in, const struct node *by, const struct episode *e)
{
	for (size_t i = in->latest[node_index(by)]; i; i = in->report->episodes[i - 1].previous) {
		const struct period *cause = &in->report->episodes[i - 1].period;

		if (cause->from_ms <= e->period.from_ms + SLACK_MS &&
		    e->period.to_ms <= cause->to_ms + SLACK_MS)
			return true;
	}
	return false;
}

static bool explained_by_switch(const struct inquiry *in, const struct port *end,
				const struct episode *e)
{
	return end && node_is_switch(end->node) && explained(in, end->node, e);
}

static void add_loss(struct inquiry *in, const struct node *n, u64 from_ms, u64 to_ms)
{
	struct episode e = {
		.kind = node_is_switch(n) ? EPISODE_SWITCH_LOST : EPISODE_NODE_LOST,
		.node = n,
		.period = { from_ms, to_ms },
	};
	bool used = false, known;

	if (!within(in, &e))
		return;
	known = !node_is_switch(n) && explained(in, n, &e);
	for_each_port(p, n) {
		used |= in->used[port_index(p)];
		known |= !node_is_switch(n) && explained_by_switch(in, p->peer, &e);
	}
	if (used && !known)
		keep(in, e, node_is_switch(n));
}

/* What was not there yet was not amiss. */
static u64 there_since_ms(u64 added)
{
	return added ? (added + 1) * 1000 : 0;
}

static bool has_cable(const struct node *n)
{
	for_each_port(p, n) {
		if (port_cabled(p))
			return true;
	}
	return false;
}

static void find_losses(struct inquiry *in, bool switches)
{
	const struct fabric *f = in->fabric;
	u64 *back_ms = xcalloc(f->num_nodes, sizeof(*back_ms));

	for_each_node(n, f)
		back_ms[node_index(n)] = !n->reachable && has_cable(n) ? NEVER_MS : 0;
	for_each_event_backwards(e, f) {
		const struct node *n = fabric_node(f, e->node_guid);

		if (!n || node_is_switch(n) != switches)
			continue;
		if (e->type == IB_FABRIC_EVENT_NODE_LOST) {
			add_loss(in, n, e->time_ms, back_ms[node_index(n)] ?: e->time_ms);
			back_ms[node_index(n)] = 0;
		} else if (e->type == IB_FABRIC_EVENT_NODE_FOUND) {
			back_ms[node_index(n)] = e->time_ms;
		}
	}
	for_each_node(n, f) {
		u64 to_ms = back_ms[node_index(n)];
		u64 from_ms = to_ms == NEVER_MS ? n->last_seen * 1000 : there_since_ms(n->added);

		if (from_ms < to_ms && node_is_switch(n) == switches)
			add_loss(in, n, from_ms, to_ms);
	}
	free(back_ms);
}

/* A switch's port may have had another cable then. */
static bool link_used(const struct inquiry *in, const struct port *p, const struct port *peer)
{
	if (!in->set->count || node_set_has(in->set, p) || (peer && node_set_has(in->set, peer)))
		return true;
	return in->used[port_index(p)] && p->peer == peer;
}

static void add_outage(struct inquiry *in, const struct port *p, const struct port *peer,
		       struct period period, u32 flaps)
{
	struct episode e = {
		.kind = EPISODE_OUTAGE,
		.node = (peer ?: p)->node,
		.port = p,
		.peer = peer,
		.period = period,
		.flaps = flaps,
	};

	if (!link_used(in, p, peer) || !within(in, &e))
		return;
	in->was_down[port_index(p)] = true;
	in->was_down[port_index(peer ?: p)] = true;
	if (!explained_by_switch(in, p, &e) && !explained_by_switch(in, peer, &e))
		keep(in, e, !flaps && !node_is_switch(e.node));
}

static bool link_is_down(const struct port *p)
{
	return port_cabled(p) && link_state(p) && link_state(p) != IB_FABRIC_PORT_ACTIVE;
}

static void find_outages(struct inquiry *in)
{
	const struct fabric *f = in->fabric;
	u64 *up_ms = xcalloc(f->num_ports, sizeof(*up_ms));

	for_each_fabric_port(p, f)
		up_ms[port_index(p)] = link_is_down(p) ? NEVER_MS : 0;
	for_each_event_backwards(e, f) {
		const struct port *p = fabric_port(f, e->node_guid, e->port);
		const struct port *peer = fabric_port(f, e->peer_guid, e->peer_port);
		u64 *here, *there, to_ms;

		if (!p)
			continue;
		here = &up_ms[port_index(p)];
		there = &up_ms[port_index(peer ?: p)];
		/* A cable that was moved is down until either end has a link again. */
		to_ms = MIN(*here ?: NEVER_MS, *there ?: NEVER_MS);
		if (e->type == IB_FABRIC_EVENT_LINK_FLAP)
			add_outage(in, p, peer, (struct period){ e->time_ms, e->time_ms },
				   e->flaps ?: 1);
		if (e->type == IB_FABRIC_EVENT_LINK_DOWN)
			add_outage(in, p, peer, (struct period){ e->time_ms, to_ms }, 0);
		if (e->type == IB_FABRIC_EVENT_LINK_DOWN || e->type == IB_FABRIC_EVENT_LINK_UP) {
			*here = e->type == IB_FABRIC_EVENT_LINK_UP ? e->time_ms : 0;
			*there = *here;
		}
	}
	for_each_fabric_port(p, f) {
		u64 to_ms = up_ms[port_index(p)];
		u64 from_ms = to_ms == NEVER_MS ? link_last_change(p) * 1000 :
						  there_since_ms(p->added);

		if (from_ms < to_ms && port_cabled(p) && port_leads(p) &&
		    up_ms[port_index(p->peer)])
			add_outage(in, p, p->peer, (struct period){ from_ms, to_ms }, 0);
	}
	free(up_ms);
}

static double bits(struct rate rate)
{
	return data_rate(rate.width, rate.speed);
}

static struct rate faster(struct rate a, struct rate b)
{
	return bits(b) > bits(a) ? b : a;
}

/* A cable's rate up to some time, and the best that it is known to be good for. */
struct pace {
	const struct port *peer;
	struct rate rate, best;
	u64 to_ms;
};

static struct pace last_pace(const struct port *p, const struct port *peer, struct rate rate,
			     u64 to_ms)
{
	return (struct pace){ peer, rate, faster(rate, siblings_rate(p, peer)), to_ms };
}

static struct pace present_pace(const struct port *p)
{
	struct slowness slow = link_slowness(p);
	struct pace pace = { p->peer, link_rate(p), link_rate(p), NEVER_MS };

	if (!port_linked(p))
		return last_pace(p, p->peer, (struct rate){ p->last_width, p->last_speed },
				 link_last_change(p) * 1000);
	if (slow.cause == SLOW_DEGRADED || slow.below_siblings)
		pace.best = faster(pace.best, slow.expected);
	return pace;
}

static void add_if_slow(struct inquiry *in, const struct port *p, const struct pace *pace,
			u64 from_ms)
{
	struct episode e = {
		.kind = EPISODE_SLOW,
		.node = p->node,
		.port = p,
		.peer = pace->peer,
		.period = { from_ms, pace->to_ms },
		.rate = pace->rate,
		.best = pace->best,
	};

	if (bits(e.rate) && bits(e.rate) < bits(e.best) && from_ms < pace->to_ms &&
	    link_used(in, p, e.peer))
		add(in, e);
}

/* No event tells when this rate began: with its cable, which came after @from_ms. */
static void end_pace(struct inquiry *in, const struct port *p, const struct pace *pace, u64 from_ms)
{
	add_if_slow(in, p, pace, MAX(from_ms, pace->peer == p->peer ? p->added * 1000 : 0));
}

/* For each change of rate, by its index: the best that the same cable had before. */
static struct rate *find_earlier_bests(const struct fabric *f)
{
	struct rate *bests = xcalloc(f->num_events, sizeof(*bests));
	struct pace *paces = xcalloc(f->num_ports, sizeof(*paces));

	for (size_t i = 0; i < f->num_events; i++) {
		const struct event *e = &f->events[i];
		const struct port *p = fabric_port(f, e->node_guid, e->port);
		const struct port *peer = fabric_port(f, e->peer_guid, e->peer_port);
		struct pace *pace = p ? &paces[port_index(p)] : NULL;

		if (!pace || e->type != IB_FABRIC_EVENT_LINK_RATE)
			continue;
		if (pace->peer != peer)
			*pace = (struct pace){ .peer = peer };
		pace->best = faster(pace->best, (struct rate){ e->old_width, e->old_speed });
		bests[i] = pace->best;
	}
	free(paces);
	return bests;
}

static void find_slow_periods(struct inquiry *in)
{
	const struct fabric *f = in->fabric;
	struct rate *earlier = find_earlier_bests(f);
	struct pace *paces = xcalloc(f->num_ports, sizeof(*paces));

	for_each_fabric_port(p, f) {
		if (in->used[port_index(p)] && port_cabled(p) && port_leads(p))
			paces[port_index(p)] = present_pace(p);
	}
	for_each_event_backwards(e, f) {
		const struct port *p = fabric_port(f, e->node_guid, e->port);
		const struct port *peer = fabric_port(f, e->peer_guid, e->peer_port);
		struct rate old = { e->old_width, e->old_speed };
		struct pace *pace = p && peer ? &paces[port_index(p)] : NULL;

		if (pace && pace->peer != peer && e->type == IB_FABRIC_EVENT_LINK_DOWN) {
			end_pace(in, p, pace, e->time_ms);
			*pace = last_pace(p, peer, old, e->time_ms);
		} else if (pace && pace->peer == peer && e->type == IB_FABRIC_EVENT_LINK_RATE) {
			pace->rate = (struct rate){ e->width, e->speed };
			pace->best = faster(pace->best, earlier[e - f->events]);
			add_if_slow(in, p, pace, e->time_ms);
			pace->rate = old;
			pace->to_ms = e->time_ms;
		}
	}
	for_each_fabric_port(p, f)
		end_pace(in, p, &paces[port_index(p)], 0);
	free(paces);
	free(earlier);
}

static void find_former_peers(struct inquiry *in)
{
	const struct fabric *f = in->fabric;

	for_each_event_backwards(e, f) {
		const struct port *p = fabric_port(f, e->node_guid, e->port);
		const struct port *peer = fabric_port(f, e->peer_guid, e->peer_port);

		if (p && peer && e->type == IB_FABRIC_EVENT_LINK_DOWN &&
		    e->time_ms >= in->report->period.from_ms &&
		    (p->peer != peer || peer->peer != p)) {
			in->former[port_index(p)] = peer;
			in->former[port_index(peer)] = p;
		}
	}
}

/* Of the counters of @e->port, which may have had another cable then. */
static void add_counted(struct inquiry *in, struct episode e)
{
	const struct port *p = e.port, *former = in->former[port_index(p)];
	bool present = port_cabled(p) && e.period.from_ms >= p->added * 1000;

	e.peer = former && !present ? former : p->peer;
	if (in->used[port_index(p)] || link_used(in, p, e.peer))
		add(in, e);
}

static void find_errors(struct inquiry *in, const struct port *p)
{
	struct episode e = { EPISODE_ERRORS, p->node, p, .period = p->errors->when };
	double total = 0;

	for_each_counter(c) {
		if (c != IB_FABRIC_COUNTER_LINK_DOWNED || !in->was_down[port_index(p)])
			total += p->errors->gained[c];
	}
	/* Those past a limit first, by how far; then the others, by their number. */
	e.weight = total / (total + 1);
	for (size_t i = 0; i < NUM_LIMITS; i++) {
		if (p->errors->limits[i].excess > 1)
			e.weight = MAX(e.weight, p->errors->limits[i].excess);
	}
	if (total)
		add_counted(in, e);
}

static void find_traffic(struct inquiry *in, const struct port *p)
{
	const struct peak *wait = &p->traffic->peak[MEASURE_WAIT];
	const struct peak *share = &p->traffic->peak[MEASURE_SHARE];
	struct episode e = { .node = p->node, .port = p };

	if (wait->high.to_ms) {
		e.kind = EPISODE_CONGESTION;
		e.period = wait->high;
		e.weight = traffic_mean(p->traffic, MEASURE_WAIT);
		add_counted(in, e);
	}
	if (share->high.to_ms) {
		e.kind = EPISODE_LOAD;
		e.period = share->high;
		e.weight = traffic_mean(p->traffic, MEASURE_SHARE);
		add_counted(in, e);
	}
	/* A link that has just come up has no rates for an interval or two. */
	if (p->traffic->wait_saturated ||
	    p->traffic->unread_ms > MAX(p->traffic->mean[MEASURE_BITS].known_ms, SLACK_MS)) {
		e.kind = EPISODE_UNREAD;
		e.period = in->report->period;
		e.weight = p->traffic->unread_ms + 1;
		add_counted(in, e);
	}
}

static void inquire(struct report *report, const struct fabric *f, const struct node_set *set)
{
	struct inquiry in = {
		.report = report,
		.fabric = f,
		.set = set,
		.used = links_between(f, set),
		.was_down = xcalloc(f->num_ports, sizeof(*in.was_down)),
		.former = xcalloc(f->num_ports, sizeof(*in.former)),
		.latest = xcalloc(f->num_nodes, sizeof(*in.latest)),
	};

	find_losses(&in, true);
	find_outages(&in);
	find_losses(&in, false);
	find_slow_periods(&in);
	find_former_peers(&in);
	for_each_fabric_port(p, f) {
		report->links += in.used[port_index(p)] && port_cabled(p) && port_leads(p);
		if (p->errors)
			find_errors(&in, p);
		if (p->traffic)
			find_traffic(&in, p);
	}
	free(in.used);
	free(in.was_down);
	free(in.former);
	free(in.latest);
}

static int worst_first(const void *pa, const void *pb)
{
	const struct episode *a = pa, *b = pb;

	return cmp_u64(a->kind, b->kind) ?: (a->weight < b->weight) - (a->weight > b->weight) ?:
	       cmp_u64(a->period.from_ms, b->period.from_ms) ?:
	       (a->port && b->port ? port_cmp(a->port, b->port) : node_cmp(a->node, b->node));
}

struct report report_make(struct fabric *list, const struct node_set *set)
{
	struct report report = { .period = list->history.period };

	report.period.to_ms = MIN(report.period.to_ms, now_ms());
	for_each_fabric(f, list)
		inquire(&report, f, set);
	sort(report.episodes, report.count, sizeof(*report.episodes), worst_first);
	return report;
}
