/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Only NodeInfo says who answered. A visit therefore opens with one, and holds
 * back whatever differs from the graph until a later one shows that the route
 * still leads to the same port of the same node. Ports finish one by one, so
 * that a silent neighbour does not hold up the others.
 */
#ifndef IBF_VISIT_H
#define IBF_VISIT_H

#include "discover/probe.h"

/**
 * struct ibf_visit - the queries to one node, and through it, along one route
 * @entry: in the sweep's list
 * @sweep: its sweep
 * @node: the node. Not to be touched once @abandoned.
 * @route: the route, as it was when the visit began
 * @entry_port: where that route enters the node
 * @proven: NodeInfo has shown that the route leads to the node
 * @proving: such a NodeInfo is under way
 * @suspect: an answer failed to come, so the route must be proven again first
 * @abandoned: the visit only waits for its queries to come back
 * @timeouts: queries to the node itself that got no answer
 * @in_flight: queries under way
 * @nr_busy: ports being probed
 * @own: ports whose next query goes to the node itself
 * @far: ports whose next query goes through them
 * @unproven: ports with changes, which wait for a NodeInfo sent after they came
 * @covered: ports that the NodeInfo under way will vouch for
 * @lingering: ports through which a stalled node is having its last chance
 * @probes: by port number
 */
struct ibf_visit {
	struct list_head entry;
	struct ibf_sweep *sweep;
	struct ibf_node *node;
	struct ibf_route route;
	u8 entry_port;
	bool proven, proving, suspect, abandoned;
	unsigned int timeouts, in_flight, nr_busy;
	DECLARE_BITMAP(own, IBF_SLOTS);
	DECLARE_BITMAP(far, IBF_SLOTS);
	DECLARE_BITMAP(unproven, IBF_SLOTS);
	DECLARE_BITMAP(covered, IBF_SLOTS);
	DECLARE_BITMAP(lingering, IBF_SLOTS);
	struct ibf_probe probes[];
};

bool ibf_visit_start(struct ibf_sweep *sweep, struct ibf_node *node);
bool ibf_visit_next(struct ibf_visit *visit, struct ibf_query *q);
bool ibf_visit_is_slow(const struct ibf_visit *visit);
void ibf_visit_abandon_detoured(struct ibf_sweep *sweep);

#endif
