// SPDX-License-Identifier: GPL-2.0
#include "wire/field.h"
#include "wire/mad.h"
#include "wire/smp.h"

#define CLASS_VERSION	1
#define STATUS_CODE	GENMASK(4, 2)
#define PMA_PORT_SELECT	IBF_FIELD(1, 0, 8)

/* Clears the rest of the MAD. */
void ibf_mad_header(void *mad, u8 class, u8 version, u8 method, u64 tid, __be16 attr)
{
	struct ib_mad_hdr *hdr = mad;

	memset(mad, 0, IBF_MAD_SIZE);
	hdr->base_version = IB_MGMT_BASE_VERSION;
	hdr->mgmt_class = class;
	hdr->class_version = version;
	hdr->method = method;
	hdr->tid = cpu_to_be64(tid);
	hdr->attr_id = attr;
}

/* Everything that goes to a device of the fabric is built here, and is a Get. */
void ibf_mad_encode(const struct ibf_query *q, u64 tid, u64 m_key, void *mad)
{
	const struct ibf_attr *attr = q->attr;
	struct ib_smp *smp = mad;

	ibf_mad_header(mad, attr->mgmt_class, CLASS_VERSION, IB_MGMT_METHOD_GET, tid, attr->id);
	smp->attr_mod = cpu_to_be32(q->modifier);
	if (attr->selects_port)
		ibf_set(smp->data, PMA_PORT_SELECT, q->port);
	if (ibf_attr_lane(attr) == IBF_LANE_SMP)
		smp->mkey = cpu_to_be64(m_key);
	if (ibf_attr_is_directed(attr)) {
		smp->hop_cnt = q->route.hops;
		smp->dr_slid = IB_LID_PERMISSIVE;
		smp->dr_dlid = IB_LID_PERMISSIVE;
		memcpy(&smp->initial_path[1], q->route.path, q->route.hops);
	}
}

u16 ibf_mad_status(const struct ibf_query *q)
{
	const struct ib_mad_hdr *hdr = (const void *)q->reply;

	if (ibf_attr_is_directed(q->attr))
		return be16_to_cpu(hdr->status & ~IB_SMP_DIRECTION);
	return be16_to_cpu(hdr->status);
}

static enum ibf_result check_status(const struct ibf_query *q)
{
	u16 status = ibf_mad_status(q);

	if (!status)
		return IBF_OK;
	if (status & IB_MGMT_MAD_STATUS_BUSY)
		return IBF_BUSY;
	if ((status & IB_MGMT_MAD_STATUS_REDIRECT_REQD) && ibf_attr_lane(q->attr) == IBF_LANE_PMA)
		return IBF_REDIRECT;

	switch (status & STATUS_CODE) {
	case IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD:
	case IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB:
		return IBF_UNSUPPORTED;
	default:
		return IBF_REFUSED;
	}
}

/* Does the reply answer the query? The MAD layer matched only TID and class. */
enum ibf_result ibf_mad_check(const struct ibf_query *q)
{
	const struct ib_mad_hdr *hdr = (const void *)q->reply;
	const struct ibf_attr *attr = q->attr;
	const u8 *data = ibf_query_data(q);
	struct ibf_node_info info;
	enum ibf_result result;

	if (hdr->base_version != IB_MGMT_BASE_VERSION || hdr->mgmt_class != attr->mgmt_class ||
	    hdr->method != IB_MGMT_METHOD_GET_RESP)
		return IBF_MALFORMED;

	result = check_status(q);
	if (result != IBF_OK)
		return result;

	if (hdr->class_version != CLASS_VERSION || hdr->attr_id != attr->id ||
	    (be32_to_cpu(hdr->attr_mod) ^ q->modifier) & ~IBF_MOD_EXT_SPEEDS)
		return IBF_MALFORMED;
	if (attr->selects_port && ibf_get(data, PMA_PORT_SELECT) != q->port &&
	    (ibf_get(data, PMA_PORT_SELECT) || !attr->may_clear_port))
		return IBF_MALFORMED;

	if (ibf_smp_is_node_info(attr)) {
		if (!ibf_smp_node_info(data, &info))
			return IBF_MALFORMED;
		/* No cable ends in port 0. */
		if (ibf_attr_is_directed(attr) && q->route.hops && !info.port)
			return IBF_MALFORMED;
	}
	return IBF_OK;
}
