// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_sa.h>

#include "wire/field.h"
#include "wire/mad.h"
#include "wire/sa.h"

#define RESPONSE_TIME	19	/* 4.096 us << 19: about two seconds */
#define ANY		U32_MAX

enum {
	INFORM_LID_RANGE_BEGIN	= IBF_FIELD(16, 0, 16),
	INFORM_IS_GENERIC	= IBF_FIELD(22, 0, 8),
	INFORM_SUBSCRIBE	= IBF_FIELD(23, 0, 8),
	INFORM_TYPE		= IBF_FIELD(24, 0, 16),
	INFORM_TRAP_NUMBER	= IBF_FIELD(26, 0, 16),
	INFORM_QPN		= IBF_FIELD(28, 0, 24),
	INFORM_RESPONSE_TIME	= IBF_FIELD(31, 3, 5),
	INFORM_PRODUCER_TYPE	= IBF_FIELD(33, 0, 24),
};

enum {
	NOTICE_IS_GENERIC	= IBF_FIELD(0, 0, 1),
	NOTICE_TRAP_NUMBER	= IBF_FIELD(4, 0, 16),
	NOTICE_128_LID		= IBF_FIELD(10, 0, 16),
	NOTICE_144_LID		= IBF_FIELD(12, 0, 16),
	NOTICE_144_HAS_FLAGS	= IBF_FIELD(15, 7, 1),
	NOTICE_144_NEW_DESC	= IBF_FIELD(21, 7, 1),
	NOTICE_64_PORT_GUID	= IBF_FIELD(24, 0, 64),
};

static void sa_header(void *mad, u8 method, u64 tid, u16 attr)
{
	ibf_mad_header(mad, IB_MGMT_CLASS_SUBN_ADM, IB_SA_CLASS_VERSION, method, tid,
		       cpu_to_be16(attr));
}

/* The module's only Set: it asks the SA to report @trap to @qpn, or to stop. */
void ibf_sa_inform(void *mad, u64 tid, u16 trap, u32 qpn, bool subscribe)
{
	u8 *data = mad + IB_MGMT_SA_HDR;

	sa_header(mad, IB_MGMT_METHOD_SET, tid, IB_SA_ATTR_INFORM_INFO);
	ibf_set(data, INFORM_LID_RANGE_BEGIN, ANY);
	ibf_set(data, INFORM_IS_GENERIC, true);
	ibf_set(data, INFORM_SUBSCRIBE, subscribe);
	ibf_set(data, INFORM_TYPE, ANY);
	ibf_set(data, INFORM_TRAP_NUMBER, trap);
	ibf_set(data, INFORM_QPN, qpn);
	ibf_set(data, INFORM_RESPONSE_TIME, RESPONSE_TIME);
	ibf_set(data, INFORM_PRODUCER_TYPE, ANY);
}

static void decode_notice(const u8 *data, struct ibf_sa_message *msg)
{
	if (!ibf_get(data, NOTICE_IS_GENERIC))
		return;

	msg->trap = ibf_get(data, NOTICE_TRAP_NUMBER);
	if (msg->trap == IBF_TRAP_LINK_STATE)
		msg->lid = ibf_get(data, NOTICE_128_LID);
	else if (msg->trap == IBF_TRAP_GID_IN || msg->trap == IBF_TRAP_GID_OUT)
		msg->port_guid = ibf_get(data, NOTICE_64_PORT_GUID);
	else if (msg->trap == IBF_TRAP_LOCAL_CHANGE && ibf_get(data, NOTICE_144_HAS_FLAGS) &&
		 ibf_get(data, NOTICE_144_NEW_DESC))
		msg->renamed_lid = ibf_get(data, NOTICE_144_LID);
}

void ibf_sa_decode(const void *mad, struct ibf_sa_message *msg)
{
	const struct ib_mad_hdr *hdr = mad;
	u16 status = be16_to_cpu(hdr->status);
	u16 attr = be16_to_cpu(hdr->attr_id);

	memset(msg, 0, sizeof(*msg));
	if (hdr->base_version != IB_MGMT_BASE_VERSION ||
	    hdr->mgmt_class != IB_MGMT_CLASS_SUBN_ADM)
		return;

	msg->tid = be64_to_cpu(hdr->tid);
	if (hdr->method == IB_MGMT_METHOD_REPORT && attr == IB_SA_ATTR_NOTICE) {
		msg->kind = IBF_SA_REPORT;
		decode_notice(mad + IB_MGMT_SA_HDR, msg);
	} else if (hdr->method == IB_MGMT_METHOD_GET_RESP && attr == IB_SA_ATTR_INFORM_INFO) {
		if (status & IB_MGMT_MAD_STATUS_BUSY)
			msg->kind = IBF_SA_BUSY;
		else
			msg->kind = status ? IBF_SA_REFUSED : IBF_SA_ACCEPTED;
	}
}

void ibf_sa_report_response(void *mad, const void *report)
{
	const struct ib_mad_hdr *hdr = report;

	sa_header(mad, IB_MGMT_METHOD_REPORT_RESP, be64_to_cpu(hdr->tid), IB_SA_ATTR_NOTICE);
	memcpy(mad + IB_MGMT_SA_HDR, report + IB_MGMT_SA_HDR, IB_MGMT_SA_DATA);
}
