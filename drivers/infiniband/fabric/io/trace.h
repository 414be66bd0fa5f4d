/* SPDX-License-Identifier: GPL-2.0 */
/* A MAD may hold the M_Key, so none of its bytes is ever traced. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_fabric

#if !defined(IBF_IO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IBF_IO_TRACE_H

#include <linux/tracepoint.h>

#include "wire/query.h"
#include "wire/text.h"

DECLARE_EVENT_CLASS(ib_fabric_mad,
	TP_PROTO(const struct ibf_query *q, u64 tid, unsigned int tries),
	TP_ARGS(q, tid, tries),

	TP_STRUCT__entry(
		__field(u64, tid)
		__array(char, attr, 32)
		__array(char, result, 12)
		__array(u8, path, IBF_MAX_HOPS)
		__field(u8, hops)
		__field(u32, modifier)
		__field(u16, lid)
		__field(u8, port)
		__field(u8, tries)
	),

	TP_fast_assign(
		__entry->tid = tid;
		strscpy_pad(__entry->attr, q->attr->name, sizeof(__entry->attr));
		strscpy_pad(__entry->result, ibf_result_word(q->result), sizeof(__entry->result));
		memcpy(__entry->path, q->route.path, IBF_MAX_HOPS);
		__entry->hops = q->route.hops;
		__entry->modifier = q->modifier;
		__entry->lid = q->to.lid;
		__entry->port = q->port;
		__entry->tries = min(tries, 255U);
	),

	TP_printk("tid=%#llx attr=%s modifier=%#x port=%u lid=%u path=%s try=%u",
		  __entry->tid, __entry->attr, __entry->modifier, __entry->port, __entry->lid,
		  __print_array(__entry->path, __entry->hops, 1), __entry->tries)
);

/* Each try. All tries of a query have one TID. */
DEFINE_EVENT(ib_fabric_mad, ib_fabric_mad_sent,
	TP_PROTO(const struct ibf_query *q, u64 tid, unsigned int tries),
	TP_ARGS(q, tid, tries)
);

DEFINE_EVENT(ib_fabric_mad, ib_fabric_mad_timed_out,
	TP_PROTO(const struct ibf_query *q, u64 tid, unsigned int tries),
	TP_ARGS(q, tid, tries)
);

/* Once a query, however it ended. */
DEFINE_EVENT_PRINT(ib_fabric_mad, ib_fabric_mad_completed,
	TP_PROTO(const struct ibf_query *q, u64 tid, unsigned int tries),
	TP_ARGS(q, tid, tries),
	TP_printk("tid=%#llx attr=%s tries=%u result=%s",
		  __entry->tid, __entry->attr, __entry->tries, __entry->result)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH io
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
