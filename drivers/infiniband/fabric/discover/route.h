/* SPDX-License-Identifier: GPL-2.0 */
/* Routes are computed from the links known to work, so a detour costs no MAD. */
#ifndef IBF_ROUTE_H
#define IBF_ROUTE_H

#include "discover/queue.h"

bool ibf_route_build(const struct ibf_node *node, struct ibf_route *route);
u8 ibf_route_entry(const struct ibf_topology *topo, const struct ibf_node *node);
bool ibf_route_passes(const struct ibf_node *node, const struct ibf_port *port);
bool ibf_route_is_only_way(const struct ibf_topology *topo, const struct ibf_port *port);
void ibf_route_attach(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via);
void ibf_route_break(struct ibf_sweep *sweep, struct ibf_port *port);
void ibf_route_rebuild(struct ibf_sweep *sweep, struct list_head *unreached);

#endif
