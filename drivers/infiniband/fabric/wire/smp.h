/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of the subnet management agent. Any byte of a reply may be hostile. */
#ifndef IBF_SMP_H
#define IBF_SMP_H

#include <linux/bits.h>
#include <rdma/ib_fabric.h>

#include "wire/attr.h"

#define IBF_MAX_PORTS		254
#define IBF_DESC_SIZE		64
#define IBF_PKEYS_PER_BLOCK	32

/* PortInfo modifier: without it, a switch may withhold the extended speeds. */
#define IBF_MOD_EXT_SPEEDS	BIT(31)

/* The rows that other files ask for by name. */
enum {
	IBF_SMP_NODE_INFO,
	IBF_SMP_NODE_DESC,
	IBF_SMP_SWITCH_INFO,
	IBF_SMP_PORT_INFO,
	IBF_SMP_MLNX_PORT_INFO,
	IBF_SMP_NODE_INFO_BY_LID,
	IBF_SMP_PKEY_TABLE_BY_LID,
	IBF_SMP_PORT_INFO_EXT_BY_LID,
};

extern const struct ibf_attr ibf_smp_attrs[];

#define IBF_SMP(name)	(&ibf_smp_attrs[IBF_SMP_##name])

struct ibf_node_info {
	u64 guid;
	u64 sys_image_guid;
	u64 port_guid;		/* of @port */
	u32 vendor_id;
	u16 device_id;
	u16 partition_cap;
	u8 type;
	u8 num_ports;
	u8 port;		/* by which the SMP came in */
};

struct ibf_switch_info {
	u16 linear_cap;
	u16 linear_top;
	u16 random_cap;
	u16 mcast_cap;
	u16 mcast_top;
	u16 partition_enforcement_cap;
	u8 lifetime;
	bool enhanced_port0;
};

/* A member for each row of IBF_SCOPE_NODE. Readers are shown all of it. */
struct ibf_node_extra {
	u16 known;		/* rows that were read */
	struct ibf_switch_info switch_info;
	char desc[IBF_DESC_SIZE + 1];
};

/* One rate field in wire codes. Only ibf_link_decode() can tell their meaning. */
struct ibf_codes {
	u8 active;
	u8 enabled;
	u8 supported;
};

struct ibf_fdr10 {
	struct ibf_codes codes;
	bool unsure;		/* QDR may be FDR10, and the vendor's attribute is still owed */
};

/* The same for IBF_SCOPE_PORT. A device that refuses an attribute has zeros for it. */
struct ibf_port_extra {
	u16 known;
	struct ibf_fdr10 fdr10;
};

/* Fields of PortInfo that readers are shown as they are. */
struct ibf_port_settings {
	u8 mtu;
	u8 mtu_cap;
	u8 vl_cap;
	u8 hoq_life;
	u8 vl_stall_count;
};

struct ibf_port_info {
	u64 gid_prefix;
	u32 cap_mask;
	u16 cap_mask2;
	u16 lid;
	u16 sm_lid;
	u8 lmc;
	u8 state;		/* enum ib_fabric_port_state */
	u8 phys_state;
	struct ibf_port_settings settings;
	struct ibf_codes width, speed, speed_ext, speed_ext2;
	struct ibf_port_extra extra;
};

/**
 * struct ibf_gate - what decides whether an attribute is asked for
 * @node: always there
 * @info: for IBF_SCOPE_PORT: the port's PortInfo
 * @caps: and the one whose capability bits govern it, or NULL while that is unknown
 */
struct ibf_gate {
	const struct ibf_node_info *node;
	const struct ibf_port_info *info, *caps;
};

static inline u16 ibf_smp_bit(const struct ibf_attr *attr)
{
	return BIT(attr - ibf_smp_attrs);
}

static inline bool ibf_smp_is_node_info(const struct ibf_attr *attr)
{
	return attr == IBF_SMP(NODE_INFO) || attr == IBF_SMP(NODE_INFO_BY_LID);
}

bool ibf_smp_node_info(const u8 *data, struct ibf_node_info *info);
void ibf_smp_port_info(const u8 *data, const struct ibf_node_info *node, u8 num,
		       struct ibf_port_info *info);
bool ibf_smp_has_pkey(const u8 *data, u16 pkey);
bool ibf_smp_has_ext_speeds(const struct ibf_port_info *caps);
bool ibf_smp_has_ext2_speeds(const struct ibf_port_info *caps);

bool ibf_node_extra_differs(const struct ibf_node_extra *old, const struct ibf_node_extra *read);
void ibf_node_extra_merge(struct ibf_node_extra *old, const struct ibf_node_extra *read);

#endif
