/* SPDX-License-Identifier: GPL-2.0 */
/* What lies behind one LID: a switch with all its ports, or one port of any other node. */
#ifndef IBF_LID_H
#define IBF_LID_H

#include "model/topology.h"

/* A place in a walk through all ports that have a LID. It pins nothing. */
struct ibf_lid_cursor {
	u64 guid;
	unsigned int port;
};

static inline struct ibf_port *ibf_lid_owner_at(const struct ibf_topology *topo,
						const struct ibf_lid_cursor *at)
{
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, topo, at->guid) {
		port = ibf_next_port(node, node->info.guid == at->guid ? at->port : 0);
		if (port && port == ibf_end_port(port))
			return port;
	}
	return NULL;
}

static inline struct ibf_lid_cursor ibf_lid_after(const struct ibf_port *owner)
{
	return (struct ibf_lid_cursor){ owner->node->info.guid, owner->num + 1 };
}

static inline struct ibf_address ibf_lid_qp1(u16 lid)
{
	return (struct ibf_address){ .lid = lid, .qpn = be32_to_cpu(IB_QP1),
				     .pkey = IB_DEFAULT_PKEY_FULL };
}

static inline unsigned int ibf_ports_behind(const struct ibf_port *owner)
{
	return ibf_is_switch(owner->node) ? owner->node->nr_ports : 1;
}

static inline struct ibf_port *ibf_port_behind(const struct ibf_port *owner, unsigned int i)
{
	return owner->node->ports[owner->num + i];
}

/* The planes of an XDR port share its GUID and LID, so a packet may arrive by any of them. */
static inline bool ibf_lid_leads_to(const struct ibf_port *owner, const struct ibf_node_info *info)
{
	const struct ibf_port *entry;

	if (info->guid != owner->node->info.guid || info->port_guid != owner->guid)
		return false;
	if (!owner->num || info->port == owner->num)
		return true;
	if (!ibf_same_shape(owner->node, info))
		return false;
	entry = owner->node->ports[info->port];
	return !entry || entry->view.facts.lid == owner->view.facts.lid;
}

#endif
