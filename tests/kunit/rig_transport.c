// SPDX-License-Identifier: GPL-2.0
/* Stands in for the MAD engine: carries queries to the fake fabric, and back in any order. */
#include "rig.h"
#include "wire/mad.h"

#define to_rig(t)	container_of(t, struct rig, transport)

#define for_each_flight(flight, rig) \
	for (flight = (rig)->flights; flight < (rig)->flights + RIG_FLIGHTS; flight++)

static bool has_room(struct ibf_transport *t, enum ibf_lane lane)
{
	return to_rig(t)->in_lane[lane] < to_rig(t)->window;
}

/* One try stands for all of a query's. */
static bool retry(struct ibf_transport *t, enum ibf_lane lane)
{
	return false;
}

static struct rig_flight *free_flight(struct rig *rig)
{
	struct rig_flight *flight = rig->flights;

	while (flight->flying)
		flight++;
	return flight;
}

static struct ibf_query *blank(struct ibf_transport *t, enum ibf_lane lane, bool urgent)
{
	return memset(&free_flight(to_rig(t))->q, 0, offsetof(struct ibf_query, reply));
}

static void submit(struct ibf_transport *t)
{
	struct rig *rig = to_rig(t);
	struct rig_flight *flight = free_flight(rig), *other;
	enum ibf_lane lane = ibf_attr_lane(flight->q.attr);
	unsigned int to_node = 0;

	CHECK(rig, !flight->q.to.qpn == (lane == IBF_LANE_SMP), "%s for QP %u",
	      flight->q.attr->name, flight->q.to.qpn);
	flight->flying = true;
	flight->answered = false;
	rig->in_lane[lane]++;
	rig->pmas += lane == IBF_LANE_PMA;
	rig->smps += lane == IBF_LANE_SMP;

	for_each_flight(other, rig)
		to_node += other->flying && other->q.node && other->q.node == flight->q.node;
	CHECK(rig, to_node <= 2 && flight->q.route.hops <= 63, "%u queries to a node at %u hops",
	      to_node, flight->q.route.hops);
}

static bool is_idle(struct ibf_transport *t)
{
	return !rig_flying(to_rig(t));
}

const struct ibf_transport rig_transport = {
	.has_room = has_room,
	.retry = retry,
	.blank = blank,
	.submit = submit,
	.is_idle = is_idle,
};

static void land(struct rig *rig, struct rig_flight *flight)
{
	flight->flying = false;
	rig->in_lane[ibf_attr_lane(flight->q.attr)]--;
	flight->q.ended_at = rig->now;
	flight->q.complete(&flight->q);
}

static void answer(struct rig *rig, struct ibf_query *q)
{
	struct fake_node *node;

	if (rig->no_credits && !ibf_attr_is_directed(q->attr)) {
		q->result = IBF_UNSENT;
		return;
	}

	ibf_mad_encode(q, rig->smps + rig->pmas, 0, q->reply);
	CHECK(rig, q->reply[3] == 0x01, "method %#x is no Get", q->reply[3]);
	node = fake_answer(&rig->fake, q->reply, q->to.lid, q->to.qpn);
	if (node && (!rig->tamper || rig->tamper(rig, q)))
		q->result = ibf_mad_check(q);
	else
		q->result = IBF_TIMEOUT;

	q->late_ms = q->result != IBF_TIMEOUT && node->slow ? 300 : 0;
	rig->timeouts += q->result == IBF_TIMEOUT;
	rig->misdirected += node && q->node && q->node->info.guid != node->guid;
	pr_debug("%*phD %s port %u: %s gives %u\n", q->route.hops, q->route.path, q->attr->name,
		 q->port, node ? node->desc : "nobody", q->result);
}

/* A query is answered at one moment and completed at another; a timeout takes longer. */
void rig_deliver_one(struct rig *rig)
{
	struct rig_flight *flight = rig->flights;
	unsigned int skip = rig_below(rig, rig_flying(rig));

	while (!flight->flying || skip--)
		flight++;
	if (flight->q.attr == rig->stalls && (!rig->stalls_at || flight->q.node == rig->stalls_at))
		return;
	if (!flight->answered)
		answer(rig, &flight->q);
	flight->answered = true;
	if (rig_flying(rig) == 1 || (flight->q.result == IBF_TIMEOUT ? rig_one_in(rig, 8) :
								       !rig_one_in(rig, 4)))
		land(rig, flight);
}

void rig_cancel_all(struct rig *rig)
{
	struct rig_flight *flight;

	for_each_flight(flight, rig) {
		flight->q.result = IBF_UNSENT;
		if (flight->flying)
			land(rig, flight);
	}
}
