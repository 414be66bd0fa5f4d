// SPDX-License-Identifier: GPL-2.0
/*
 * Attributes are read as raw bytes: the kernel's struct ib_port_info ends
 * before the extended speeds.
 */
#include <linux/bitfield.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>

#include "compat.h"
#include "wire.h"

#define STATUS_DIRECTION	BIT(15)
#define STATUS_CODE		GENMASK(4, 2)
#define WIRE_STATE_ACTIVE_DEFER	5
#define PMA_PORT_SELECT		1

#define VENDOR_BULL		0x119f

#define SA_CLASS_VERSION	2
#define SA_ATTR_NOTICE		0x0002
#define SA_ATTR_INFORM_INFO	0x0003
#define SA_RESPONSE_TIME	19	/* 4.096 us << 19: about two seconds */

static void encode_header(void *mad, u8 class, u8 version, u8 method, u64 tid, u16 attr)
{
	struct ib_mad_hdr *hdr = mad;

	memset(mad, 0, IBF_MAD_SIZE);
	hdr->base_version = IB_MGMT_BASE_VERSION;
	hdr->mgmt_class = class;
	hdr->class_version = version;
	hdr->method = method;
	hdr->tid = cpu_to_be64(tid);
	hdr->attr_id = cpu_to_be16(attr);
}

static u8 query_class(const struct ibf_query *q)
{
	switch (q->channel) {
	case IBF_SMP_DIRECTED:
		return IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	case IBF_SMP_BY_LID:
		return IB_MGMT_CLASS_SUBN_LID_ROUTED;
	default:
		return IB_MGMT_CLASS_PERF_MGMT;
	}
}

static bool selects_port(const struct ibf_query *q)
{
	return q->channel == IBF_PMA && q->attr != IBF_PMA_CLASS_PORT_INFO;
}

/* Everything that goes to a device of the fabric is built here, and is a Get. */
void ibf_wire_encode(const struct ibf_query *q, u64 tid, u64 m_key, void *mad)
{
	struct ib_smp *smp = mad;

	encode_header(mad, query_class(q), 1, IB_MGMT_METHOD_GET, tid, q->attr);
	smp->attr_mod = cpu_to_be32(q->modifier);
	if (selects_port(q))
		smp->data[PMA_PORT_SELECT] = q->port;
	if (q->channel != IBF_PMA)
		smp->mkey = cpu_to_be64(m_key);
	if (q->channel == IBF_SMP_DIRECTED) {
		smp->hop_cnt = q->route.hops;
		smp->dr_slid = IB_LID_PERMISSIVE;
		smp->dr_dlid = IB_LID_PERMISSIVE;
		memcpy(&smp->initial_path[1], q->route.path, q->route.hops);
	}
}

u16 ibf_wire_status(const struct ibf_query *q)
{
	const struct ib_mad_hdr *hdr = (const void *)q->reply;
	u16 status = be16_to_cpu(hdr->status);

	return q->channel == IBF_SMP_DIRECTED ? status & ~STATUS_DIRECTION : status;
}

static enum ibf_result check_status(const struct ibf_query *q)
{
	u16 status = ibf_wire_status(q);

	if (!status)
		return IBF_OK;
	if (status & IB_MGMT_MAD_STATUS_BUSY)
		return IBF_BUSY;
	if ((status & IB_MGMT_MAD_STATUS_REDIRECT_REQD) && q->channel == IBF_PMA)
		return IBF_REDIRECT;

	switch (status & STATUS_CODE) {
	case IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD:
	case IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB:
		return IBF_UNSUPPORTED;
	default:
		return IBF_REFUSED;
	}
}

/* Does the reply answer the question? The MAD layer matched only TID and class. */
enum ibf_result ibf_wire_check(const struct ibf_query *q)
{
	const struct ib_mad_hdr *hdr = (const void *)q->reply;
	const u8 *data = ibf_query_data(q);
	struct ibf_node_info info;
	enum ibf_result result;

	if (hdr->base_version != IB_MGMT_BASE_VERSION || hdr->mgmt_class != query_class(q) ||
	    hdr->method != IB_MGMT_METHOD_GET_RESP)
		return IBF_MALFORMED;

	result = check_status(q);
	if (result != IBF_OK)
		return result;

	if (hdr->class_version != 1 || be16_to_cpu(hdr->attr_id) != q->attr ||
	    (be32_to_cpu(hdr->attr_mod) ^ q->modifier) & ~IBF_MOD_EXT_SPEEDS)
		return IBF_MALFORMED;
	if (selects_port(q) && data[PMA_PORT_SELECT] != q->port)
		return IBF_MALFORMED;

	if (q->channel != IBF_PMA && q->attr == IBF_SMP_NODE_INFO) {
		if (!ibf_wire_node_info(data, &info))
			return IBF_MALFORMED;
		/* No cable ends in port 0. */
		if (q->channel == IBF_SMP_DIRECTED && q->route.hops && !info.port)
			return IBF_MALFORMED;
	}
	return IBF_OK;
}

/* Returns false for a node that cannot exist. */
bool ibf_wire_node_info(const u8 *data, struct ibf_node_info *info)
{
	memset(info, 0, sizeof(*info));
	info->type = data[2];
	info->num_ports = data[3];
	info->sys_image_guid = get_unaligned_be64(data + 4);
	info->guid = get_unaligned_be64(data + 12);
	info->port_guid = get_unaligned_be64(data + 20);
	info->partition_cap = get_unaligned_be16(data + 28);
	info->device_id = get_unaligned_be16(data + 30);
	info->port = data[36];
	info->vendor_id = get_unaligned_be24(data + 37);

	if (info->type < IB_FABRIC_NODE_CA || info->type > IB_FABRIC_NODE_ROUTER || !info->guid)
		return false;
	if (!info->num_ports || info->num_ports > IBF_MAX_PORTS || info->port > info->num_ports)
		return false;
	return info->port || info->type == IB_FABRIC_NODE_SWITCH;
}

/* A full description has no NUL. Padding makes equal texts compare equal. */
void ibf_wire_node_desc(const u8 *data, char desc[IBF_DESC_SIZE + 1])
{
	memset(desc, 0, IBF_DESC_SIZE + 1);
	memcpy(desc, data, strnlen((const char *)data, IBF_DESC_SIZE));
}

void ibf_wire_switch_info(const u8 *data, struct ibf_switch_info *info)
{
	info->linear_cap = get_unaligned_be16(data);
	info->random_cap = get_unaligned_be16(data + 2);
	info->mcast_cap = get_unaligned_be16(data + 4);
	info->linear_top = get_unaligned_be16(data + 6);
	info->lifetime = FIELD_GET(GENMASK(7, 3), data[11]);
	info->partition_enforcement_cap = get_unaligned_be16(data + 14);
	info->enhanced_port0 = data[16] & BIT(3);
	info->mcast_top = get_unaligned_be16(data + 18);
}

static u8 port_state(u8 code)
{
	if (code == WIRE_STATE_ACTIVE_DEFER)
		return IB_FABRIC_PORT_ACTIVE;
	return code <= IB_FABRIC_PORT_ACTIVE ? code : IB_FABRIC_PORT_UNKNOWN;
}

/* The M_Key, in the first eight bytes, is left behind. */
void ibf_wire_port_info(const u8 *data, struct ibf_port_info *info)
{
	memset(info, 0, sizeof(*info));
	info->gid_prefix = get_unaligned_be64(data + 8);
	info->lid = get_unaligned_be16(data + 16);
	info->sm_lid = get_unaligned_be16(data + 18);
	info->cap_mask = get_unaligned_be32(data + 20);
	if (info->cap_mask & IBF_CAP_MASK2)
		info->cap_mask2 = get_unaligned_be16(data + 60);

	info->state = port_state(data[32] & 0xf);
	info->phys_state = data[33] >> 4;
	info->lmc = FIELD_GET(GENMASK(2, 0), data[34]);
	info->mtu = data[36] >> 4;
	info->vl_cap = data[37] >> 4;
	info->mtu_cap = data[41] & 0xf;
	info->vl_stall_count = FIELD_GET(GENMASK(7, 5), data[42]);
	info->hoq_life = FIELD_GET(GENMASK(4, 0), data[42]);

	info->width.enabled = data[29];
	info->width.supported = data[30];
	info->speed.enabled = data[35] & 0xf;
	info->speed.supported = data[32] >> 4;
	info->speed_ext.enabled = FIELD_GET(GENMASK(4, 0), data[63]);
	info->speed_ext.supported = data[62] & 0xf;
	info->speed_ext2.enabled = FIELD_GET(GENMASK(2, 0), data[56]);
	info->speed_ext2.supported = FIELD_GET(GENMASK(4, 3), data[56]);

	/* Without a link, the active fields hold plausible junk. */
	if (info->state <= IB_FABRIC_PORT_DOWN)
		return;
	info->width.active = data[31];
	info->speed.active = data[35] >> 4;
	info->speed_ext.active = data[62] >> 4;
	info->speed_ext2.active = FIELD_GET(GENMASK(6, 5), data[56]);
}

/* Elsewhere, attribute 0xff90 may mean something else. */
bool ibf_wire_has_fdr10(const struct ibf_node_info *node)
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

void ibf_wire_fdr10(const u8 *data, struct ibf_port_info *info)
{
	info->fdr10.supported = data[7] & 1;
	info->fdr10.enabled = data[11] & 1;
	info->fdr10.active = data[15] & 1;
	info->fdr10_unsure = false;
}

/* The module's only Set: it asks the SA to report @trap to @qpn, or to stop. */
void ibf_wire_inform(void *mad, u64 tid, u16 trap, u32 qpn, bool subscribe)
{
	u8 *data = mad + IB_MGMT_SA_HDR;

	encode_header(mad, IB_MGMT_CLASS_SUBN_ADM, SA_CLASS_VERSION, IB_MGMT_METHOD_SET, tid,
		      SA_ATTR_INFORM_INFO);
	put_unaligned_be16(0xffff, data + 16);		/* from any LID */
	data[22] = 1;					/* a generic trap */
	data[23] = subscribe;
	put_unaligned_be16(0xffff, data + 24);		/* of any type */
	put_unaligned_be16(trap, data + 26);
	put_unaligned_be24(qpn, data + 28);
	data[31] = SA_RESPONSE_TIME;
	put_unaligned_be24(0xffffff, data + 33);	/* from any kind of producer */
}

static void decode_notice(const u8 *data, struct ibf_sa_message *msg)
{
	if (!(data[0] & BIT(7)))
		return;

	msg->trap = get_unaligned_be16(data + 4);
	if (msg->trap == IBF_TRAP_LINK_STATE)
		msg->lid = get_unaligned_be16(data + 10);
	else if (msg->trap == IBF_TRAP_GID_IN || msg->trap == IBF_TRAP_GID_OUT)
		msg->port_guid = get_unaligned_be64(data + 24);
}

void ibf_wire_sa_message(const void *mad, struct ibf_sa_message *msg)
{
	const struct ib_mad_hdr *hdr = mad;
	u16 status = be16_to_cpu(hdr->status);
	u16 attr = be16_to_cpu(hdr->attr_id);

	memset(msg, 0, sizeof(*msg));
	if (hdr->base_version != IB_MGMT_BASE_VERSION ||
	    hdr->mgmt_class != IB_MGMT_CLASS_SUBN_ADM)
		return;

	msg->tid = be64_to_cpu(hdr->tid);
	if (hdr->method == IB_MGMT_METHOD_REPORT && attr == SA_ATTR_NOTICE) {
		msg->kind = IBF_SA_REPORT;
		decode_notice(mad + IB_MGMT_SA_HDR, msg);
	} else if (hdr->method == IB_MGMT_METHOD_GET_RESP && attr == SA_ATTR_INFORM_INFO) {
		if (status & IB_MGMT_MAD_STATUS_BUSY)
			msg->kind = IBF_SA_BUSY;
		else
			msg->kind = status ? IBF_SA_REFUSED : IBF_SA_ACCEPTED;
	}
}

void ibf_wire_report_response(void *mad, const void *report)
{
	const struct ib_mad_hdr *hdr = report;

	encode_header(mad, IB_MGMT_CLASS_SUBN_ADM, SA_CLASS_VERSION, IB_MGMT_METHOD_REPORT_RESP,
		      be64_to_cpu(hdr->tid), SA_ATTR_NOTICE);
	memcpy(mad + IB_MGMT_SA_HDR, report + IB_MGMT_SA_HDR, IB_MGMT_SA_DATA);
}
