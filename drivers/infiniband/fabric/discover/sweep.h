/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sweep keeps the topology true. Ports *want* to be read, a node with such
 * ports is *due*, and a *visit* serves it along a route that has just been
 * checked. What a visit finds makes further ports want a look. When no urgent
 * want is left the graph agrees with itself, and can be committed. A whole
 * sweep, a trap and a rising counter differ only in which ports they queue.
 */
#ifndef IBF_SWEEP_H
#define IBF_SWEEP_H

#include "discover/queue.h"
#include "discover/refresh.h"

void ibf_sweep_init(struct ibf_sweep *sweep, struct ibf_topology *topo,
		    const struct ibf_config *config);
int ibf_sweep_start(struct ibf_sweep *sweep, const struct ibf_node_info *local);
void ibf_sweep_stop(struct ibf_sweep *sweep);
void ibf_sweep_begin(struct ibf_sweep *sweep, const struct ibf_refresh *refresh, bool light);
bool ibf_sweep_next(struct ibf_sweep *sweep, struct ibf_query *q, bool urgent);
bool ibf_sweep_settle(struct ibf_sweep *sweep);
bool ibf_sweep_is_exploring(const struct ibf_sweep *sweep);
bool ibf_sweep_is_dragging(const struct ibf_sweep *sweep);
void ibf_sweep_defer_new(struct ibf_sweep *sweep);

#endif
