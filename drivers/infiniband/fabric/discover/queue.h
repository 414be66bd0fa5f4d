/* SPDX-License-Identifier: GPL-2.0 */
/* The work that a sweep has left: ports that want to be read, and the nodes that are due. */
#ifndef IBF_QUEUE_H
#define IBF_QUEUE_H

#include "model/topology.h"
#include "util/config.h"
#include "util/pool.h"

#define IBF_WANT_ROUTINE	BIT(0)	/* its turn in a whole sweep */
#define IBF_WANT_READ		BIT(1)	/* PortInfo, without fail */
#define IBF_WANT_LOOK		BIT(2)	/* and what is at the far end */
#define IBF_WANT_REFRESH	BIT(3)	/* and what seldom changes */

/**
 * struct ibf_sweep - the work that is left; the fabric's worker owns all of it
 * @topo: the graph
 * @config: the parameters
 * @ready: due nodes that may be able to start, routine and urgent
 * @stranded: due nodes whose route is broken
 * @visits: running visits, the oldest first
 * @pool: memory of visits that have ended, while any node is due
 * @nr_visits: their number
 * @nr_due: nodes that are due or being visited
 * @nr_urgent: those of them that a commit must wait for
 * @triggers: ports to check once there is time, routine and urgent
 * @claims: ports whose far end seems to be in two places
 * @settling: links that came up, and wait for the SM
 * @clock: ticks whenever routes can no longer be taken for granted
 * @pass: whole sweeps begun
 * @attached_in: the epoch in which a switch last came within reach
 * @routes_stale: a link between switches came or went
 * @route_broken: a visit may be running on a route that is gone
 * @awaits_names: some node has a name_tick
 * @errors_cleared: on a switch, since the last whole sweep began
 * @blind: the local port is of no use. Nothing found since the last commit counts.
 */
struct ibf_sweep {
	struct ibf_topology *topo;
	const struct ibf_config *config;
	struct list_head ready[2], stranded, visits;
	struct ibf_pool pool;
	unsigned int nr_visits, nr_due, nr_urgent;
	struct list_head triggers[2], claims, settling;
	u64 clock;
	u32 pass, attached_in;
	bool routes_stale, route_broken, awaits_names, errors_cleared, blind;
};

void ibf_queue_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent);
void ibf_queue_port_since(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent,
			  u64 horizon);
void ibf_queue_node(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_queue_set_urgent(struct ibf_sweep *sweep, struct ibf_node *node, bool urgent);
void ibf_queue_dismiss(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_queue_wake(struct ibf_sweep *sweep, struct ibf_port *port);

#endif
