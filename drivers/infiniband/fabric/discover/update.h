/* SPDX-License-Identifier: GPL-2.0 */
/* Proven probes update the graph, and whatever they contradict is queued again. */
#ifndef IBF_UPDATE_H
#define IBF_UPDATE_H

#include "discover/probe.h"

bool ibf_port_is_throttled(const struct ibf_sweep *sweep, const struct ibf_port *port);
void ibf_update_port(struct ibf_sweep *sweep, const struct ibf_probe *p);
void ibf_update_identity(struct ibf_topology *topo, struct ibf_port *port,
			 const struct ibf_node_info *info);
void ibf_update_busy(struct ibf_sweep *sweep, struct ibf_port *port);
bool ibf_update_doubt(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_update_loss(struct ibf_sweep *sweep, struct ibf_node *node);

#endif
