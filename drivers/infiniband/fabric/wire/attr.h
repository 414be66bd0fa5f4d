/* SPDX-License-Identifier: GPL-2.0 */
/* A row of the tables of MAD attributes: ibf_smp_attrs and ibf_pma_attrs. */
#ifndef IBF_ATTR_H
#define IBF_ATTR_H

#include <rdma/ib_mad.h>

/* Rows of one table, so that a u16 holds a set of them. Each table asserts it. */
#define IBF_MAX_ATTRS	16

#define IBF_CLASS_NVIDIA	0x0a

/* SMPs, and PMA and vendor queries, have a table, a QP, a window and perhaps a device each. */
enum ibf_lane {
	IBF_LANE_SMP,
	IBF_LANE_PMA,
	IBF_LANES,
};

/* What a sweep reads an SMP attribute of, beside NodeInfo and PortInfo. */
enum ibf_scope {
	IBF_SCOPE_NONE,
	IBF_SCOPE_PORT,		/* into struct ibf_port_extra; again when the link changes */
	IBF_SCOPE_NODE,		/* into struct ibf_node_extra */
};

struct ibf_gate;

/**
 * struct ibf_attr - an attribute that the module gets
 * @name: as in the specification; NULL ends a table
 * @mgmt_class: how it travels
 * @id: attribute ID
 * @scope: SMP: if not IBF_SCOPE_NONE, it is read once, and again in each refresh
 * @gate: SMP: whether to ask this node or port; NULL for all
 * @decode: SMP: fills in one member of the scope's struct
 * @offset: SMP: of that member
 * @size: SMP: of that member
 * @caps: PMA: the capability bits that an agent must have to be asked
 * @selects_port: PMA: it has a PortSelect
 * @may_clear_port: PMA: which may be 0 in the reply
 */
struct ibf_attr {
	const char *name;
	u8 mgmt_class;
	__be16 id;

	enum ibf_scope scope;
	bool (*gate)(const struct ibf_gate *gate);
	void (*decode)(const u8 *data, void *member);
	u16 offset, size;

	u64 caps;
	bool selects_port, may_clear_port;
};

#define ibf_for_each_attr(attr, table)	for (attr = (table); attr->name; attr++)

static inline enum ibf_lane ibf_attr_lane(const struct ibf_attr *attr)
{
	return attr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT || attr->mgmt_class == IBF_CLASS_NVIDIA ?
	       IBF_LANE_PMA : IBF_LANE_SMP;
}

static inline bool ibf_attr_is_directed(const struct ibf_attr *attr)
{
	return attr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

#endif
