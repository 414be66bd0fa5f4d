/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sweep keeps the topology's beliefs true. Ports *want* to be read, a node
 * with such ports is *due*, and a *visit* serves it along a route that has just
 * been checked. What a visit finds makes further ports want a look. When no
 * urgent want is left the beliefs agree with each other, and can be committed.
 * A whole sweep, a trap and a rising counter differ only in which ports they
 * make wanting.
 */
#ifndef IBF_SWEEP_H
#define IBF_SWEEP_H

#include <linux/hash.h>

#include "pool.h"
#include "topology.h"

#define IBF_WANT_ROUTINE	BIT(0)	/* its turn in a whole sweep */
#define IBF_WANT_READ		BIT(1)	/* PortInfo, without fail */
#define IBF_WANT_LOOK		BIT(2)	/* and what is at the far end */
#define IBF_WANT_REFRESH	BIT(3)	/* and what seldom changes */

/* The share of all cached facts that one pass rereads: an arc of a 32-bit circle. */
struct ibf_refresh {
	u32 from;
	u64 span;
};

#define IBF_REFRESH_ALL		((struct ibf_refresh){ .span = BIT_ULL(32) })

static inline u32 ibf_port_phase(const struct ibf_port *port)
{
	return hash_64(port->node->info.guid * (IBF_MAX_PORTS + 1) + port->num, 32);
}

static inline bool ibf_refresh_covers(const struct ibf_refresh *refresh, u32 phase)
{
	return (u32)(phase - refresh->from) < refresh->span;
}

/* Passes to sit out after @misses failures in a row: 0, 1, 3, 7, then 15. */
static inline u8 ibf_back_off(u8 *misses)
{
	*misses = min(*misses + 1, 5);
	return BIT(*misses - 1) - 1;
}

/**
 * struct ibf_sweep - the work that is left; the fabric's worker owns all of it
 * @topo: the graph
 * @max_ports: the parameter
 * @ready: due nodes that may be able to start, routine and urgent
 * @stranded: due nodes whose route is broken
 * @visits: running visits, the oldest first
 * @pool: memory of visits that have ended, while any node is due
 * @nr_visits: their number
 * @nr_due: nodes that are due or being visited
 * @nr_urgent: those of them that a commit must wait for
 * @hints: ports to check once there is time, routine and urgent
 * @claims: ports whose far end seems to be in two places
 * @settling: links that came up, and wait for the SM
 * @clock: ticks whenever routes can no longer be taken for granted
 * @pass: whole sweeps begun
 * @routes_stale: a link between switches came or went
 * @blind: the local port is of no use. Nothing found since the last commit counts.
 */
struct ibf_sweep {
	struct ibf_topology *topo;
	u32 max_ports;
	struct list_head ready[2], stranded, visits;
	struct ibf_pool pool;
	unsigned int nr_visits, nr_due, nr_urgent;
	struct list_head hints[2], claims, settling;
	u64 clock;
	u32 pass;
	bool routes_stale, blind;
};

/* sweep.c */
void ibf_sweep_init(struct ibf_sweep *sweep, struct ibf_topology *topo);
int ibf_sweep_start(struct ibf_sweep *sweep, const struct ibf_node_info *local);
void ibf_sweep_stop(struct ibf_sweep *sweep);
void ibf_sweep_begin(struct ibf_sweep *sweep, const struct ibf_refresh *refresh);
bool ibf_sweep_next(struct ibf_sweep *sweep, struct ibf_query *q, bool urgent);
bool ibf_sweep_settle(struct ibf_sweep *sweep);
bool ibf_sweep_is_exploring(const struct ibf_sweep *sweep);
void ibf_sweep_defer_new(struct ibf_sweep *sweep);
void ibf_refresh_advance(struct ibf_refresh *refresh, u64 elapsed_ms, u64 interval_ms);

/* For the parts of the sweep. */
void ibf_sweep_want(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent);
void ibf_sweep_set_urgent(struct ibf_sweep *sweep, struct ibf_node *node, bool urgent);
void ibf_sweep_requeue(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_sweep_dismiss(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_sweep_wake(struct ibf_sweep *sweep, struct ibf_port *port);

/* route.c */
bool ibf_route_build(const struct ibf_node *node, struct ibf_route *route);
u8 ibf_route_entry(const struct ibf_topology *topo, const struct ibf_node *node);
void ibf_route_attach(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via);
void ibf_route_break(struct ibf_sweep *sweep, struct ibf_port *port);
void ibf_route_rebuild(struct ibf_sweep *sweep);

/* hint.c */
void ibf_hint_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent);
unsigned int ibf_hint_trap(struct ibf_sweep *sweep, const struct ibf_sa_message *msg);
void ibf_hint_admit(struct ibf_sweep *sweep, bool urgent);
unsigned int ibf_hint_settling_delay(const struct ibf_sweep *sweep);
void ibf_hint_settling(struct ibf_sweep *sweep);

#endif
