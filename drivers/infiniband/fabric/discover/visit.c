// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "discover/pace.h"
#include "discover/route.h"
#include "discover/update.h"
#include "discover/visit.h"

/* After this many timeouts, the node is spared the rest of the queries. */
#define MAX_TIMEOUTS	2

static size_t visit_size(const struct ibf_node *node)
{
	return sizeof(struct ibf_visit) + (node->info.num_ports + 1) * sizeof(struct ibf_probe);
}

/* A port that is busy takes its new wants when it has finished. */
static void offer_port(struct ibf_visit *visit, struct ibf_port *port)
{
	if (port->work.want && !port->work.busy)
		__set_bit(port->num, visit->own);
}

static void take_new_wants(struct ibf_visit *visit)
{
	struct ibf_port *port;

	if (!visit->node->work.new_wants)
		return;
	visit->node->work.new_wants = false;
	ibf_for_each_port(port, visit->node)
		offer_port(visit, port);
}

bool ibf_visit_start(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_visit *visit;

	visit = ibf_pool_zalloc(&sweep->pool, visit_size(node));
	if (!visit)
		return false;
	visit->sweep = sweep;
	visit->node = node;
	ibf_route_build(node, &visit->route);
	visit->entry_port = ibf_route_entry(sweep->topo, node);

	node->work.new_wants = true;
	node->work.visit = visit;
	list_del_init(&node->work.queue);
	list_add_tail(&visit->entry, &sweep->visits);
	sweep->nr_visits++;
	return true;
}

static void detach_visit(struct ibf_visit *visit)
{
	visit->node->work.visit = NULL;
	list_del(&visit->entry);
	visit->sweep->nr_visits--;
}

/* Throws away what is unproven. The node stays due, with all its wants. */
static void abandon(struct ibf_visit *visit)
{
	struct ibf_port *port;

	ibf_for_each_port(port, visit->node) {
		if (!port->work.busy)
			continue;
		port->work.busy = false;
		port->work.want |= visit->probes[port->num].want;
		port->work.asked_at = 0;
		port->work.looked_at = 0;
	}
	detach_visit(visit);
	ibf_queue_node(visit->sweep, visit->node);

	visit->abandoned = true;
	if (!visit->in_flight)
		kvfree(visit);
}

void ibf_visit_abandon_detoured(struct ibf_sweep *sweep)
{
	struct ibf_visit *visit, *tmp;
	struct ibf_route route;

	sweep->route_broken = false;
	list_for_each_entry_safe(visit, tmp, &sweep->visits, entry)
		if (!visit->node->route.routed || !ibf_route_build(visit->node, &route) ||
		    memcmp(&route, &visit->route, sizeof(route)) ||
		    ibf_route_entry(sweep->topo, visit->node) != visit->entry_port)
			abandon(visit);
}

static void end_if_done(struct ibf_visit *visit)
{
	struct ibf_sweep *sweep = visit->sweep;
	struct ibf_node *node = visit->node;

	take_new_wants(visit);
	if (visit->in_flight || visit->nr_busy || !bitmap_empty(visit->own, IBF_SLOTS))
		return;
	detach_visit(visit);
	ibf_pool_put(&sweep->pool, visit, visit_size(node));
	ibf_queue_dismiss(sweep, node);
}

static struct ibf_probe *take_port(struct ibf_visit *visit, struct ibf_port *port)
{
	struct ibf_probe *p = &visit->probes[port->num];

	memset(p, 0, sizeof(*p));
	p->sweep = visit->sweep;
	p->port = port;
	p->route = &visit->route;
	p->end_probe = &visit->probes[ibf_end_port(port)->num];
	p->is_entry = visit->route.hops && port->num == visit->entry_port;
	p->want = port->work.want;

	port->work.want = 0;
	port->work.busy = true;
	port->work.unanswered = false;
	port->calm = true;
	visit->nr_busy++;
	port->work.asked_at = visit->sweep->clock;
	if (p->want & IBF_WANT_LOOK)
		port->work.looked_at = visit->sweep->clock;
	return p;
}

static void release_port(struct ibf_visit *visit, struct ibf_port *port)
{
	port->work.busy = false;
	visit->nr_busy--;
	if (!port->work.want)
		__clear_bit(port->num, visit->node->work.pressing);
	offer_port(visit, port);
	ibf_queue_wake(visit->sweep, port);
}

/* This may abandon the visit: callers hold it with a count in in_flight. */
static void apply_probe(struct ibf_visit *visit, const struct ibf_probe *p)
{
	release_port(visit, p->port);
	ibf_update_port(visit->sweep, p);
	if (visit->sweep->route_broken)
		ibf_visit_abandon_detoured(visit->sweep);
}

static void queue_probe(struct ibf_visit *visit, const struct ibf_probe *p)
{
	__set_bit(p->port->num, ibf_probe_is_far(p) ? visit->far : visit->own);
}

/* Returns true if the probe has finished with nothing that needs proof. */
static bool advance_probe(struct ibf_visit *visit, struct ibf_probe *p)
{
	if (ibf_probe_advance(p))
		queue_probe(visit, p);
	else if (ibf_probe_differs(p))
		__set_bit(p->port->num, visit->unproven);
	else
		return true;
	return false;
}

static void probe_answered(struct ibf_visit *visit, const struct ibf_query *q)
{
	struct ibf_probe *p = &visit->probes[q->port];

	__clear_bit(q->port, visit->lingering);
	if (q->result == IBF_TIMEOUT && !ibf_probe_is_far(p)) {
		visit->suspect = true;
		visit->timeouts += q->patience == IBF_WAIT_FULL;
	}
	if (!ibf_probe_answer(p, q))
		queue_probe(visit, p);
	else if (advance_probe(visit, p))
		apply_probe(visit, p);
}

/* The node is there, but cannot be read. Its ports are unknown, and its links stand. */
static void give_up(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node) {
		if (!port->work.want)
			continue;
		port->work.want = 0;
		port->fresh = false;
		port->incomplete = true;
		port->timed_out = false;
		port->work.asked_at = sweep->clock;
		port->work.looked_at = sweep->clock;
		ibf_queue_wake(sweep, port);
	}
	ibf_queue_dismiss(sweep, node);
	ibf_topology_touch(sweep->topo, node);
	ibf_for_each_port(port, node)
		if (ibf_port_is_visited(port) && !port->valid)
			ibf_update_busy(sweep, port);
}

static void proof_answered(struct ibf_visit *visit, const struct ibf_query *q)
{
	struct ibf_node *node = visit->node;
	struct ibf_node_info info;
	unsigned int num;

	visit->proving = false;
	if (q->result != IBF_OK || !ibf_smp_node_info(ibf_query_data(q), &info) ||
	    info.guid != node->info.guid || !ibf_same_shape(node, &info) ||
	    info.port != visit->entry_port) {
		abandon(visit);
		if (q->result == IBF_BUSY || !ibf_update_doubt(visit->sweep, node))
			give_up(visit->sweep, node);
		return;
	}

	visit->proven = true;
	node->work.doubt_at = 0;
	node->work.strikes = 0;
	ibf_update_identity(visit->sweep->topo, node->ports[info.port], &info);
	for_each_set_bit(num, visit->covered, IBF_SLOTS) {
		apply_probe(visit, &visit->probes[num]);
		if (visit->abandoned)
			return;
	}
}

static void query_ended(struct ibf_query *q,
			void (*answered)(struct ibf_visit *visit, const struct ibf_query *q))
{
	struct ibf_visit *visit = q->owner;

	if (q->node)
		q->node->work.in_flight--;
	ibf_pace_note(q);

	if (!visit->abandoned && !visit->sweep->blind) {
		if (q->result == IBF_UNSENT)
			visit->sweep->blind = true;
		else
			answered(visit, q);
	}

	visit->in_flight--;
	if (!visit->abandoned)
		end_if_done(visit);
	else if (!visit->in_flight)
		kvfree(visit);
}

static void proof_complete(struct ibf_query *q)
{
	query_ended(q, proof_answered);
}

static void probe_complete(struct ibf_query *q)
{
	query_ended(q, probe_answered);
}

static bool has_capacity(const struct ibf_node *node)
{
	return !node || node->work.in_flight < IBF_MAX_PER_NODE;
}

static void address_query(struct ibf_visit *visit, struct ibf_query *q, struct ibf_node *target)
{
	q->route = visit->route;
	q->from_guid = ibf_end_port(visit->sweep->topo->root)->guid;
	q->to_guid = ibf_end_port(visit->node->ports[visit->entry_port])->guid;
	q->node = target;
	q->lag_ms = ibf_node_lag(target);
	q->owner = visit;
	q->abandoned = &visit->abandoned;
	visit->in_flight++;
	if (target)
		target->work.in_flight++;
}

static bool next_proof(struct ibf_visit *visit, struct ibf_query *q)
{
	if (visit->proving || !has_capacity(visit->node))
		return false;

	address_query(visit, q, visit->node);
	q->attr = IBF_SMP(NODE_INFO);
	q->complete = proof_complete;
	/* If this one fails wrongly, a look from the parent sets it right. */
	if (visit->suspect && visit->route.hops && !visit->node->work.doubts)
		q->patience = IBF_WAIT_BRIEF;
	visit->suspect = false;
	visit->proving = true;
	bitmap_copy(visit->covered, visit->unproven, IBF_SLOTS);
	bitmap_zero(visit->unproven, IBF_SLOTS);
	return true;
}

static bool next_probe(struct ibf_visit *visit, struct ibf_port *port, struct ibf_query *q)
{
	struct ibf_probe *p = &visit->probes[port->num];
	struct ibf_node *target = ibf_probe_target(p);

	if (!has_capacity(target))
		return false;
	__clear_bit(port->num, visit->own);
	__clear_bit(port->num, visit->far);
	address_query(visit, q, target);
	q->port = port->num;
	q->complete = probe_complete;
	ibf_probe_ask(p, q);
	if (ibf_probe_lingers(p))
		__set_bit(port->num, visit->lingering);
	return true;
}

/* The parent has just read this link's other end, and our NodeInfo came across it. */
static bool is_vouched_for(const struct ibf_visit *visit, const struct ibf_port *port)
{
	return port->work.want == IBF_WANT_ROUTINE && visit->route.hops &&
	       port->num == visit->entry_port && port->fresh && !port->incomplete &&
	       !port->work.misses && port->peer->fresh &&
	       port->peer->info.state == port->info.state;
}

/* Returns false if the port needs no query after all. */
static bool begin_port(struct ibf_visit *visit, struct ibf_port *port)
{
	bool throttled = ibf_port_is_throttled(visit->sweep, port);
	bool skip = throttled || is_vouched_for(visit, port);
	struct ibf_probe *p = take_port(visit, port);

	if (!skip)
		return ibf_probe_advance(p);

	if (throttled) {
		port->incomplete = true;
		ibf_topology_touch(visit->sweep->topo, port->node);
	}
	__clear_bit(port->num, visit->own);
	release_port(visit, port);
	return false;
}

/* Port 0 tells how to ask for the other ports, and how to read their answers. */
static bool waits_for_port0(const struct ibf_visit *visit)
{
	const struct ibf_port *port0 = visit->node->ports[0];

	return port0 && port0->work.busy && !port0->valid &&
	       visit->probes[0].near.read == IBF_NOT_ASKED;
}

/* A slow switch takes seconds over all its ports: those that others wait for go first. */
static unsigned int first_own(const struct ibf_visit *visit)
{
	const struct ibf_node *node = visit->node;
	unsigned int num;

	if (ibf_node_is_slow(node) && ibf_is_switch(node) && node->ports[0]->valid)
		for_each_set_bit(num, node->work.pressing, IBF_SLOTS)
			if (test_bit(num, visit->own))
				return num;
	return find_first_bit(visit->own, IBF_SLOTS);
}

static bool proof_is_pressing(const struct ibf_visit *visit)
{
	const unsigned long *pressing = visit->node->work.pressing;

	return ibf_node_is_slow(visit->node) &&
	       !bitmap_intersects(pressing, visit->own, IBF_SLOTS) &&
	       bitmap_intersects(pressing, visit->unproven, IBF_SLOTS);
}

static bool next_own(struct ibf_visit *visit, struct ibf_query *q)
{
	unsigned int num;

	while ((num = first_own(visit)) < IBF_SLOTS) {
		struct ibf_port *port = visit->node->ports[num];

		if (!has_capacity(visit->node) || (num && waits_for_port0(visit)))
			break;
		if (!port->work.busy && !begin_port(visit, port))
			continue;
		if (visit->timeouts < MAX_TIMEOUTS || port->incomplete)
			return next_probe(visit, port, q);

		/* A failure is always a change, so this never finishes the port. */
		__clear_bit(num, visit->own);
		ibf_probe_answer(&visit->probes[num], NULL);
		advance_probe(visit, &visit->probes[num]);
	}
	return false;
}

static bool only_lingers(const struct ibf_visit *visit)
{
	return visit->nr_busy && visit->nr_busy == bitmap_weight(visit->lingering, IBF_SLOTS) &&
	       bitmap_empty(visit->own, IBF_SLOTS);
}

/* Is it likely to take seconds yet? */
bool ibf_visit_is_slow(const struct ibf_visit *visit)
{
	return ibf_node_is_slow(visit->node) || only_lingers(visit);
}

/* No commit waits for a slow node's own news, nor for what only a stalled one leads to. */
static void shed_urgency(struct ibf_visit *visit)
{
	struct ibf_sweep *sweep = visit->sweep;
	struct ibf_node *node = visit->node, *behind;
	unsigned int num;

	if (ibf_node_is_slow(node) && bitmap_empty(node->work.pressing, IBF_SLOTS))
		ibf_queue_set_urgent(sweep, node, false);

	/* A claim must not be decided before its rival has been looked at. */
	if (!node->work.urgent || !only_lingers(visit) || !list_empty(&sweep->claims))
		return;
	ibf_queue_set_urgent(sweep, node, false);
	for_each_set_bit(num, visit->lingering, IBF_SLOTS)
		list_for_each_entry(behind, &sweep->topo->routed, route.entry)
			if (ibf_route_passes(behind, node->ports[num]))
				ibf_queue_set_urgent(sweep, behind, false);
}

/* May free the visit, if it turns out to have nothing left to do. */
bool ibf_visit_next(struct ibf_visit *visit, struct ibf_query *q)
{
	unsigned int num;

	take_new_wants(visit);
	if (visit->node->work.urgent)
		shed_urgency(visit);
	if (!visit->proven || visit->suspect)
		return next_proof(visit, q);
	if (proof_is_pressing(visit) && next_proof(visit, q))
		return true;
	if (next_own(visit, q))
		return true;
	for_each_set_bit(num, visit->far, IBF_SLOTS)
		if (next_probe(visit, visit->node->ports[num], q))
			return true;
	if (bitmap_empty(visit->own, IBF_SLOTS) && !bitmap_empty(visit->unproven, IBF_SLOTS))
		return next_proof(visit, q);

	end_if_done(visit);
	return false;
}
