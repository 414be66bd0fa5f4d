// SPDX-License-Identifier: GPL-2.0
/* The kernel's struct ib_port_info ends before the extended speeds, so it is of no use here. */
#include <linux/build_bug.h>
#include <rdma/ib_smi.h>

#include "wire/field.h"
#include "wire/smp.h"

#define ATTR_PORT_INFO_EXT	cpu_to_be16(0x0033)
#define ATTR_MLNX_PORT_INFO	cpu_to_be16(0xff90)
/* Only recent kernels have it, as IB_PORT_EXTENDED_SPEEDS2_SUP. */
#define CAP2_EXT2_SPEEDS	BIT(11)
#define VENDOR_BULL		0x119f

enum {
	NODE_TYPE		= IBF_FIELD(2, 0, 8),
	NODE_NUM_PORTS		= IBF_FIELD(3, 0, 8),
	NODE_SYS_IMAGE_GUID	= IBF_FIELD(4, 0, 64),
	NODE_GUID		= IBF_FIELD(12, 0, 64),
	NODE_PORT_GUID		= IBF_FIELD(20, 0, 64),
	NODE_PARTITION_CAP	= IBF_FIELD(28, 0, 16),
	NODE_DEVICE_ID		= IBF_FIELD(30, 0, 16),
	NODE_LOCAL_PORT		= IBF_FIELD(36, 0, 8),
	NODE_VENDOR_ID		= IBF_FIELD(37, 0, 24),
};

enum {
	SWITCH_LINEAR_FDB_CAP	= IBF_FIELD(0, 0, 16),
	SWITCH_RANDOM_FDB_CAP	= IBF_FIELD(2, 0, 16),
	SWITCH_MCAST_FDB_CAP	= IBF_FIELD(4, 0, 16),
	SWITCH_LINEAR_FDB_TOP	= IBF_FIELD(6, 0, 16),
	SWITCH_LIFETIME		= IBF_FIELD(11, 0, 5),
	SWITCH_PARTITION_CAP	= IBF_FIELD(14, 0, 16),
	SWITCH_ENHANCED_PORT0	= IBF_FIELD(16, 4, 1),
	SWITCH_MCAST_FDB_TOP	= IBF_FIELD(18, 0, 16),
};

/* The M_Key, in the first eight bytes, is left behind. */
enum {
	PORT_GID_PREFIX		= IBF_FIELD(8, 0, 64),
	PORT_LID		= IBF_FIELD(16, 0, 16),
	PORT_SM_LID		= IBF_FIELD(18, 0, 16),
	PORT_CAP_MASK		= IBF_FIELD(20, 0, 32),
	PORT_WIDTH_ENABLED	= IBF_FIELD(29, 0, 8),
	PORT_WIDTH_SUPPORTED	= IBF_FIELD(30, 0, 8),
	PORT_WIDTH_ACTIVE	= IBF_FIELD(31, 0, 8),
	PORT_SPEED_SUPPORTED	= IBF_FIELD(32, 0, 4),
	PORT_STATE		= IBF_FIELD(32, 4, 4),
	PORT_PHYS_STATE		= IBF_FIELD(33, 0, 4),
	PORT_LMC		= IBF_FIELD(34, 5, 3),
	PORT_SPEED_ACTIVE	= IBF_FIELD(35, 0, 4),
	PORT_SPEED_ENABLED	= IBF_FIELD(35, 4, 4),
	PORT_NEIGHBOR_MTU	= IBF_FIELD(36, 0, 4),
	PORT_VL_CAP		= IBF_FIELD(37, 0, 4),
	PORT_MTU_CAP		= IBF_FIELD(41, 4, 4),
	PORT_VL_STALL_COUNT	= IBF_FIELD(42, 0, 3),
	PORT_HOQ_LIFE		= IBF_FIELD(42, 3, 5),
	PORT_EXT2_ACTIVE	= IBF_FIELD(56, 1, 2),
	PORT_EXT2_SUPPORTED	= IBF_FIELD(56, 3, 2),
	PORT_EXT2_ENABLED	= IBF_FIELD(56, 5, 3),
	PORT_CAP_MASK2		= IBF_FIELD(60, 0, 16),
	PORT_EXT_ACTIVE		= IBF_FIELD(62, 0, 4),
	PORT_EXT_SUPPORTED	= IBF_FIELD(62, 4, 4),
	PORT_EXT_ENABLED	= IBF_FIELD(63, 3, 5),
};

enum {
	MLNX_FDR10_SUPPORTED	= IBF_FIELD(7, 7, 1),
	MLNX_FDR10_ENABLED	= IBF_FIELD(11, 7, 1),
	MLNX_FDR10_ACTIVE	= IBF_FIELD(15, 7, 1),
};

/* Returns false for a node that cannot exist. */
bool ibf_smp_node_info(const u8 *data, struct ibf_node_info *info)
{
	memset(info, 0, sizeof(*info));
	info->type = ibf_get(data, NODE_TYPE);
	info->num_ports = ibf_get(data, NODE_NUM_PORTS);
	info->sys_image_guid = ibf_get(data, NODE_SYS_IMAGE_GUID);
	info->guid = ibf_get(data, NODE_GUID);
	info->port_guid = ibf_get(data, NODE_PORT_GUID);
	info->partition_cap = ibf_get(data, NODE_PARTITION_CAP);
	info->device_id = ibf_get(data, NODE_DEVICE_ID);
	info->port = ibf_get(data, NODE_LOCAL_PORT);
	info->vendor_id = ibf_get(data, NODE_VENDOR_ID);

	if (info->type < IB_FABRIC_NODE_CA || info->type > IB_FABRIC_NODE_ROUTER || !info->guid)
		return false;
	if (!info->num_ports || info->num_ports > IBF_MAX_PORTS || info->port > info->num_ports)
		return false;
	return info->port || info->type == IB_FABRIC_NODE_SWITCH;
}

/* A full description has no NUL. Padding makes equal texts compare equal. */
static void decode_node_desc(const u8 *data, void *desc)
{
	memset(desc, 0, IBF_DESC_SIZE + 1);
	memcpy(desc, data, strnlen((const char *)data, IBF_DESC_SIZE));
}

static bool is_switch(const struct ibf_gate *gate)
{
	return gate->node->type == IB_FABRIC_NODE_SWITCH;
}

static void decode_switch_info(const u8 *data, void *member)
{
	struct ibf_switch_info *info = member;

	info->linear_cap = ibf_get(data, SWITCH_LINEAR_FDB_CAP);
	info->random_cap = ibf_get(data, SWITCH_RANDOM_FDB_CAP);
	info->mcast_cap = ibf_get(data, SWITCH_MCAST_FDB_CAP);
	info->linear_top = ibf_get(data, SWITCH_LINEAR_FDB_TOP);
	info->lifetime = ibf_get(data, SWITCH_LIFETIME);
	info->partition_enforcement_cap = ibf_get(data, SWITCH_PARTITION_CAP);
	info->enhanced_port0 = ibf_get(data, SWITCH_ENHANCED_PORT0);
	info->mcast_top = ibf_get(data, SWITCH_MCAST_FDB_TOP);
}

/* Elsewhere, attribute 0xff90 may mean something else. */
static bool has_mlnx_port_info(const struct ibf_node_info *node)
{
	switch (node->device_id) {
	case 0x1003 ... 0x101b:
	case 0xa2d2:
	case 0xc738 ... 0xc73b:
	case 0xc839:
	case 0xcb20:
	case 0xcf08 ... 0xcf09:
	case 0xd2f0:
		return true;
	case 0x1b02:
	case 0x1b33:
	case 0x1b40 ... 0x1b41:
	case 0x1b50:
	case 0x1b60 ... 0x1b61:
	case 0x1b73:
	case 0x1b83:
	case 0x1b93 ... 0x1b94:
	case 0x1ba0:
	case 0x1bb4 ... 0x1bb5:
	case 0x1bc4 ... 0x1bc6:
	case 0x1bd0 ... 0x1bd5:
	case 0x1bf0:
		return node->vendor_id == VENDOR_BULL;
	default:
		return false;
	}
}

static u8 port_state(u8 code)
{
	if (code == IB_PORT_ACTIVE_DEFER)
		return IB_FABRIC_PORT_ACTIVE;
	return code <= IB_FABRIC_PORT_ACTIVE ? code : IB_FABRIC_PORT_UNKNOWN;
}

/* Of port @num of @node. */
void ibf_smp_port_info(const u8 *data, const struct ibf_node_info *node, u8 num,
		       struct ibf_port_info *info)
{
	memset(info, 0, sizeof(*info));
	info->gid_prefix = ibf_get(data, PORT_GID_PREFIX);
	info->lid = ibf_get(data, PORT_LID);
	info->sm_lid = ibf_get(data, PORT_SM_LID);
	info->lmc = ibf_get(data, PORT_LMC);
	info->cap_mask = ibf_get(data, PORT_CAP_MASK);
	if (info->cap_mask & IB_PORT_CAP_MASK2_SUP)
		info->cap_mask2 = ibf_get(data, PORT_CAP_MASK2);
	info->state = port_state(ibf_get(data, PORT_STATE));
	info->phys_state = ibf_get(data, PORT_PHYS_STATE);

	info->settings.mtu = ibf_get(data, PORT_NEIGHBOR_MTU);
	info->settings.mtu_cap = ibf_get(data, PORT_MTU_CAP);
	info->settings.vl_cap = ibf_get(data, PORT_VL_CAP);
	info->settings.hoq_life = ibf_get(data, PORT_HOQ_LIFE);
	info->settings.vl_stall_count = ibf_get(data, PORT_VL_STALL_COUNT);

	info->width.enabled = ibf_get(data, PORT_WIDTH_ENABLED);
	info->width.supported = ibf_get(data, PORT_WIDTH_SUPPORTED);
	info->speed.enabled = ibf_get(data, PORT_SPEED_ENABLED);
	info->speed.supported = ibf_get(data, PORT_SPEED_SUPPORTED);
	info->speed_ext.enabled = ibf_get(data, PORT_EXT_ENABLED);
	info->speed_ext.supported = ibf_get(data, PORT_EXT_SUPPORTED);
	info->speed_ext2.enabled = ibf_get(data, PORT_EXT2_ENABLED);
	info->speed_ext2.supported = ibf_get(data, PORT_EXT2_SUPPORTED);

	/* Without a link, the active fields hold plausible junk. */
	if (info->state <= IB_FABRIC_PORT_DOWN)
		return;
	info->width.active = ibf_get(data, PORT_WIDTH_ACTIVE);
	info->speed.active = ibf_get(data, PORT_SPEED_ACTIVE);
	info->speed_ext.active = ibf_get(data, PORT_EXT_ACTIVE);
	info->speed_ext2.active = ibf_get(data, PORT_EXT2_ACTIVE);
	info->extra.fdr10.unsure = num && info->speed.active == IB_SPEED_QDR &&
				   has_mlnx_port_info(node);
}

/* In one block of a P_KeyTable. */
bool ibf_smp_has_pkey(const u8 *data, u16 pkey)
{
	unsigned int i;

	for (i = 0; i < IBF_PKEYS_PER_BLOCK; i++)
		if (get_unaligned_be16(data + i * sizeof(pkey)) == pkey)
			return true;
	return false;
}

bool ibf_smp_has_ext_speeds(const struct ibf_port_info *caps)
{
	return caps->cap_mask & IB_PORT_EXTENDED_SPEEDS_SUP;
}

bool ibf_smp_has_ext2_speeds(const struct ibf_port_info *caps)
{
	return ibf_smp_has_ext_speeds(caps) && (caps->cap_mask2 & CAP2_EXT2_SPEEDS);
}

/* FDR10 looks like plain QDR in PortInfo, and so does each extended speed in the old field. */
static bool may_be_fdr10(const struct ibf_gate *gate)
{
	const struct ibf_port_info *info = gate->info, *caps = gate->caps;

	return caps && info->extra.fdr10.unsure &&
	       !(ibf_smp_has_ext_speeds(caps) && info->speed_ext.active) &&
	       !(ibf_smp_has_ext2_speeds(caps) && info->speed_ext2.active);
}

static void decode_fdr10(const u8 *data, void *member)
{
	struct ibf_fdr10 *fdr10 = member;

	fdr10->codes.supported = ibf_get(data, MLNX_FDR10_SUPPORTED);
	fdr10->codes.enabled = ibf_get(data, MLNX_FDR10_ENABLED);
	fdr10->codes.active = ibf_get(data, MLNX_FDR10_ACTIVE);
	fdr10->unsure = false;
}

#define DIRECTED(_name, _id) \
	.name = _name, .mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE, .id = _id
#define EXTRA(_scope, type, member, _gate, _decode)			\
	.scope = _scope, .gate = _gate, .decode = _decode,		\
	.offset = offsetof(type, member), .size = sizeof_field(type, member)
#define OF_NODE(...)	EXTRA(IBF_SCOPE_NODE, struct ibf_node_extra, __VA_ARGS__)
#define OF_PORT(...)	EXTRA(IBF_SCOPE_PORT, struct ibf_port_extra, __VA_ARGS__)

const struct ibf_attr ibf_smp_attrs[] = {
	[IBF_SMP_NODE_INFO] = { DIRECTED("NodeInfo", IB_SMP_ATTR_NODE_INFO) },
	[IBF_SMP_NODE_DESC] = { DIRECTED("NodeDescription", IB_SMP_ATTR_NODE_DESC),
				OF_NODE(desc, NULL, decode_node_desc) },
	[IBF_SMP_SWITCH_INFO] = { DIRECTED("SwitchInfo", IB_SMP_ATTR_SWITCH_INFO),
				  OF_NODE(switch_info, is_switch, decode_switch_info) },
	[IBF_SMP_PORT_INFO] = { DIRECTED("PortInfo", IB_SMP_ATTR_PORT_INFO) },
	[IBF_SMP_MLNX_PORT_INFO] = { DIRECTED("MlnxExtPortInfo", ATTR_MLNX_PORT_INFO),
				     OF_PORT(fdr10, may_be_fdr10, decode_fdr10) },
	[IBF_SMP_NODE_INFO_BY_LID] = { .name = "NodeInfoByLID", .id = IB_SMP_ATTR_NODE_INFO,
				       .mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED },
	[IBF_SMP_PKEY_TABLE_BY_LID] = { .name = "P_KeyTableByLID", .id = IB_SMP_ATTR_PKEY_TABLE,
					.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED },
	[IBF_SMP_PORT_INFO_EXT_BY_LID] = { .name = "PortInfoExtendedByLID",
					   .id = ATTR_PORT_INFO_EXT,
					   .mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED },
	{}
};

static_assert(ARRAY_SIZE(ibf_smp_attrs) - 1 <= IBF_MAX_ATTRS);

/* Does @read, which may hold only some attributes, tell anything that @old does not? */
bool ibf_node_extra_differs(const struct ibf_node_extra *old, const struct ibf_node_extra *read)
{
	const struct ibf_attr *attr;

	if (!read->known)
		return false;
	ibf_for_each_attr(attr, ibf_smp_attrs)
		if ((read->known & ibf_smp_bit(attr)) &&
		    memcmp((const u8 *)old + attr->offset, (const u8 *)read + attr->offset,
			   attr->size))
			return true;
	return read->known & ~old->known;
}

void ibf_node_extra_merge(struct ibf_node_extra *old, const struct ibf_node_extra *read)
{
	const struct ibf_attr *attr;

	ibf_for_each_attr(attr, ibf_smp_attrs)
		if (read->known & ibf_smp_bit(attr))
			memcpy((u8 *)old + attr->offset, (const u8 *)read + attr->offset,
			       attr->size);
	old->known |= read->known;
}
