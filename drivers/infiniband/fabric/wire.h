/* SPDX-License-Identifier: GPL-2.0 */
/* Encoding, checking and decoding of MADs. Any byte of a reply may be hostile. */
#ifndef IBF_WIRE_H
#define IBF_WIRE_H

#include <linux/bits.h>
#include <rdma/ib_fabric.h>

#include "query.h"

#define IBF_MAX_PORTS		254
#define IBF_DESC_SIZE		64
#define IBF_DEFAULT_PKEY	0xffff

#define IBF_SMP_NODE_DESC	0x0010
#define IBF_SMP_NODE_INFO	0x0011
#define IBF_SMP_SWITCH_INFO	0x0012
#define IBF_SMP_PORT_INFO	0x0015
#define IBF_SMP_MLNX_PORT_INFO	0xff90

#define IBF_PMA_CLASS_PORT_INFO	0x0001
#define IBF_PMA_COUNTERS	0x0012
#define IBF_PMA_COUNTERS_EXT	0x001d

/* PortInfo modifier: without it, a switch may withhold the extended speeds. */
#define IBF_MOD_EXT_SPEEDS	BIT(31)

#define IBF_CAP_EXT_SPEEDS	BIT(14)
#define IBF_CAP_MASK2		BIT(15)
#define IBF_CAP2_EXT2_SPEEDS	BIT(11)

#define IBF_CODE_QDR		4	/* LinkSpeedActive */

#define IBF_TRAP_GID_IN		64
#define IBF_TRAP_GID_OUT	65
#define IBF_TRAP_LINK_STATE	128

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

/* One rate field in wire codes. Only ibf_link_decode() can tell their meaning. */
struct ibf_codes {
	u8 active;
	u8 enabled;
	u8 supported;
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
	u8 mtu;
	u8 mtu_cap;
	u8 vl_cap;
	u8 hoq_life;
	u8 vl_stall_count;
	struct ibf_codes width, speed, speed_ext, speed_ext2;
	struct ibf_codes fdr10;	/* from the vendor's attribute */
	bool fdr10_unsure;	/* QDR may be FDR10: that attribute is still owed */
};

enum ibf_sa_kind {
	IBF_SA_OTHER,
	IBF_SA_ACCEPTED,	/* answers to Set(InformInfo) */
	IBF_SA_BUSY,
	IBF_SA_REFUSED,
	IBF_SA_REPORT,
};

struct ibf_sa_message {
	enum ibf_sa_kind kind;
	u64 tid;
	u64 port_guid;		/* traps 64 and 65 */
	u16 lid;		/* trap 128: the switch */
	u16 trap;		/* 0 unless a generic Notice was reported */
};

static inline bool ibf_lid_is_unicast(u16 lid)
{
	return lid && lid < 0xc000;
}

void ibf_wire_encode(const struct ibf_query *q, u64 tid, u64 m_key, void *mad);
enum ibf_result ibf_wire_check(const struct ibf_query *q);
u16 ibf_wire_status(const struct ibf_query *q);

bool ibf_wire_node_info(const u8 *data, struct ibf_node_info *info);
void ibf_wire_node_desc(const u8 *data, char desc[IBF_DESC_SIZE + 1]);
void ibf_wire_switch_info(const u8 *data, struct ibf_switch_info *info);
void ibf_wire_port_info(const u8 *data, struct ibf_port_info *info);
bool ibf_wire_has_fdr10(const struct ibf_node_info *node);
void ibf_wire_fdr10(const u8 *data, struct ibf_port_info *info);

void ibf_wire_inform(void *mad, u64 tid, u16 trap, u32 qpn, bool subscribe);
void ibf_wire_sa_message(const void *mad, struct ibf_sa_message *msg);
void ibf_wire_report_response(void *mad, const void *report);

#endif
