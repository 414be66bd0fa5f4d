// SPDX-License-Identifier: GPL-2.0
/*
 * Only NodeInfo says who answered. A visit therefore opens with one, and holds
 * back whatever differs from our beliefs until a later one shows that the route
 * still leads to the same port of the same node. Ports finish one by one, so
 * that a silent neighbour does not hold up the others.
 */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "visit.h"

/* After this many timeouts, the node is spared the rest of the questions. */
#define MAX_TIMEOUTS	2

static size_t visit_size(const struct ibf_node *node)
{
	return sizeof(struct ibf_visit) + (node->info.num_ports + 1) * sizeof(struct ibf_finding);
}

bool ibf_visit_start(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_visit *visit;
	struct ibf_port *port;

	visit = ibf_pool_zalloc(&sweep->pool, visit_size(node));
	if (!visit)
		return false;
	visit->sweep = sweep;
	visit->node = node;
	ibf_route_build(node, &visit->route);
	visit->entry_port = ibf_route_entry(sweep->topo, node);
	ibf_for_each_port(port, node)
		ibf_visit_offer(visit, port);

	node->visit = visit;
	list_del_init(&node->queue);
	list_add_tail(&visit->entry, &sweep->visits);
	sweep->nr_visits++;
	return true;
}

/* A port that is busy takes its new wants when it has finished. */
void ibf_visit_offer(struct ibf_visit *visit, struct ibf_port *port)
{
	if (port->want && !port->busy)
		__set_bit(port->num, visit->own);
}

static void detach_visit(struct ibf_visit *visit)
{
	visit->node->visit = NULL;
	list_del(&visit->entry);
	visit->sweep->nr_visits--;
}

/* Throws away what is unproven. The node stays due, with all its wants. */
void ibf_visit_abandon(struct ibf_visit *visit)
{
	struct ibf_port *port;

	ibf_for_each_port(port, visit->node) {
		if (!port->busy)
			continue;
		port->busy = false;
		port->want |= visit->findings[port->num].want;
		port->asked_at = 0;
		port->looked_at = 0;
	}
	detach_visit(visit);
	ibf_sweep_requeue(visit->sweep, visit->node);

	visit->abandoned = true;
	if (!visit->in_flight)
		kvfree(visit);
}

static void end_if_done(struct ibf_visit *visit)
{
	struct ibf_sweep *sweep = visit->sweep;
	struct ibf_node *node = visit->node;

	if (visit->in_flight || visit->nr_busy || !bitmap_empty(visit->own, IBF_SLOTS))
		return;
	detach_visit(visit);
	ibf_pool_put(&sweep->pool, visit, visit_size(node));
	ibf_sweep_dismiss(sweep, node);
}

static void take_port(struct ibf_visit *visit, struct ibf_port *port)
{
	struct ibf_finding *f = &visit->findings[port->num];

	memset(f, 0, sizeof(*f));
	f->want = port->want;
	port->want = 0;
	port->busy = true;
	visit->nr_busy++;
	port->asked_at = visit->sweep->clock;
	if (f->want & IBF_WANT_LOOK)
		port->looked_at = visit->sweep->clock;
}

static void release_port(struct ibf_visit *visit, struct ibf_port *port)
{
	port->busy = false;
	visit->nr_busy--;
	ibf_visit_offer(visit, port);
	ibf_sweep_wake(visit->sweep, port);
}

/* Learning may abandon the visit: callers hold it with a count in in_flight. */
static void believe(struct ibf_visit *visit, struct ibf_port *port)
{
	release_port(visit, port);
	ibf_learn(visit->sweep, port, &visit->findings[port->num]);
}

static void queue_question(struct ibf_visit *visit, struct ibf_port *port)
{
	__set_bit(port->num, ibf_question_is_far(&visit->findings[port->num]) ?
		  visit->far : visit->own);
}

/* Returns true if the port has finished with nothing that needs proof. */
static bool advance_port(struct ibf_visit *visit, struct ibf_port *port)
{
	if (ibf_question_advance(visit, port))
		queue_question(visit, port);
	else if (ibf_finding_is_news(port, &visit->findings[port->num]))
		__set_bit(port->num, visit->unproven);
	else
		return true;
	return false;
}

static void question_done(struct ibf_visit *visit, const struct ibf_query *q)
{
	struct ibf_port *port = visit->node->ports[q->port];

	if (q->result == IBF_TIMEOUT && !ibf_question_is_far(&visit->findings[q->port])) {
		visit->suspect = true;
		visit->timeouts += q->patience == IBF_WAIT_FULL;
	}
	if (!ibf_question_answer(visit, port, q))
		queue_question(visit, port);
	else if (advance_port(visit, port))
		believe(visit, port);
}

/* The node is there, but cannot be read. Its ports are unknown, and its links stand. */
static void give_up(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node) {
		if (!port->want)
			continue;
		port->want = 0;
		port->fresh = false;
		port->incomplete = true;
		port->timed_out = false;
		port->asked_at = sweep->clock;
		port->looked_at = sweep->clock;
		ibf_sweep_wake(sweep, port);
	}
	ibf_sweep_dismiss(sweep, node);
	ibf_topology_touch(sweep->topo, node);
	ibf_for_each_port(port, node)
		if (ibf_port_is_visited(port) && !port->valid)
			ibf_learn_busy(sweep, port);
}

static void proof_done(struct ibf_visit *visit, const struct ibf_query *q)
{
	struct ibf_node *node = visit->node;
	struct ibf_node_info info;
	unsigned int num;

	visit->proving = false;
	if (q->result != IBF_OK || !ibf_wire_node_info(ibf_query_data(q), &info) ||
	    info.guid != node->info.guid || !ibf_same_shape(node, &info) ||
	    info.port != visit->entry_port) {
		ibf_visit_abandon(visit);
		if (q->result == IBF_BUSY || !ibf_learn_doubt(visit->sweep, node))
			give_up(visit->sweep, node);
		return;
	}

	visit->proven = true;
	node->doubt_at = 0;
	node->strikes = 0;
	ibf_learn_identity(visit->sweep->topo, node->ports[info.port], &info);
	for_each_set_bit(num, visit->covered, IBF_SLOTS) {
		believe(visit, node->ports[num]);
		if (visit->abandoned)
			return;
	}
}

enum { STEP_QUESTION, STEP_PROOF };

static void visit_complete(struct ibf_query *q)
{
	struct ibf_visit *visit = q->owner;

	if (q->node)
		q->node->in_flight--;

	if (!visit->abandoned && !visit->sweep->blind) {
		if (q->result == IBF_UNSENT)
			visit->sweep->blind = true;
		else if (q->step == STEP_PROOF)
			proof_done(visit, q);
		else
			question_done(visit, q);
	}

	visit->in_flight--;
	if (!visit->abandoned)
		end_if_done(visit);
	else if (!visit->in_flight)
		kvfree(visit);
}

static bool has_capacity(const struct ibf_node *node)
{
	return !node || node->in_flight < IBF_MAX_PER_NODE;
}

static void address_query(struct ibf_visit *visit, struct ibf_query *q, struct ibf_node *target)
{
	q->channel = IBF_SMP_DIRECTED;
	q->route = visit->route;
	q->node = target;
	q->owner = visit;
	q->abandoned = &visit->abandoned;
	q->complete = visit_complete;
	visit->in_flight++;
	if (target)
		target->in_flight++;
}

static bool next_proof(struct ibf_visit *visit, struct ibf_query *q)
{
	if (visit->proving || !has_capacity(visit->node))
		return false;

	address_query(visit, q, visit->node);
	q->attr = IBF_SMP_NODE_INFO;
	q->step = STEP_PROOF;
	/* If this one fails wrongly, a look from the parent sets it right. */
	if (visit->suspect && visit->route.hops && !visit->node->doubts)
		q->patience = IBF_WAIT_BRIEF;
	visit->suspect = false;
	visit->proving = true;
	bitmap_copy(visit->covered, visit->unproven, IBF_SLOTS);
	bitmap_zero(visit->unproven, IBF_SLOTS);
	return true;
}

static bool next_question(struct ibf_visit *visit, struct ibf_port *port, struct ibf_query *q)
{
	struct ibf_node *target = ibf_question_target(visit, port);

	if (!has_capacity(target))
		return false;
	__clear_bit(port->num, visit->own);
	__clear_bit(port->num, visit->far);
	address_query(visit, q, target);
	q->port = port->num;
	ibf_question_ask(visit, port, q);
	return true;
}

/* The parent has just read this link's other end, and our NodeInfo came across it. */
static bool is_vouched_for(const struct ibf_visit *visit, const struct ibf_port *port)
{
	return port->want == IBF_WANT_ROUTINE && visit->route.hops &&
	       port->num == visit->entry_port && port->fresh && !port->incomplete &&
	       !port->misses && port->peer->fresh && port->peer->info.state == port->info.state;
}

/* Returns false if the port needs no question after all. */
static bool begin_port(struct ibf_visit *visit, struct ibf_port *port)
{
	bool spent = ibf_port_is_spent(visit->sweep, port);
	bool skip = spent || is_vouched_for(visit, port);

	take_port(visit, port);
	if (!skip)
		return ibf_question_advance(visit, port);

	if (spent) {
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

	return port0 && port0->busy && !port0->valid && visit->findings[0].read == IBF_NOT_ASKED;
}

static bool next_own(struct ibf_visit *visit, struct ibf_query *q)
{
	unsigned int num;

	while ((num = find_first_bit(visit->own, IBF_SLOTS)) < IBF_SLOTS) {
		struct ibf_port *port = visit->node->ports[num];

		if (!has_capacity(visit->node) || (num && waits_for_port0(visit)))
			break;
		if (!port->busy && !begin_port(visit, port))
			continue;
		if (visit->timeouts < MAX_TIMEOUTS || port->incomplete)
			return next_question(visit, port, q);

		/* A failure is always news, so this never finishes the port. */
		__clear_bit(num, visit->own);
		ibf_question_answer(visit, port, NULL);
		advance_port(visit, port);
	}
	return false;
}

/* May free the visit, if it turns out to have nothing left to do. */
bool ibf_visit_next(struct ibf_visit *visit, struct ibf_query *q)
{
	unsigned int num;

	if (!visit->proven || visit->suspect)
		return next_proof(visit, q);
	if (next_own(visit, q))
		return true;
	for_each_set_bit(num, visit->far, IBF_SLOTS)
		if (next_question(visit, visit->node->ports[num], q))
			return true;
	if (bitmap_empty(visit->own, IBF_SLOTS) && !bitmap_empty(visit->unproven, IBF_SLOTS))
		return next_proof(visit, q);

	end_if_done(visit);
	return false;
}
