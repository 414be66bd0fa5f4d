/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_fabric

#if !defined(IBF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IBF_TRACE_H

#include <linux/tracepoint.h>

#include "discover/commit.h"

TRACE_DEFINE_ENUM(IBF_COMMIT_FIRST);
TRACE_DEFINE_ENUM(IBF_COMMIT_WHOLE);
TRACE_DEFINE_ENUM(IBF_COMMIT_PARTIAL);
TRACE_DEFINE_ENUM(IBF_COMMIT_OFFLINE);

/* When readers can see all of it, and before its events. */
TRACE_EVENT(ib_fabric_commit,
	TP_PROTO(u32 index, const struct ibf_commit *commit, const struct ibf_view *view),
	TP_ARGS(index, commit, view),

	TP_STRUCT__entry(
		__field(u64, generation)
		__field(u64, duration_us)
		__field(u32, fabric)
		__field(u32, seq)
		__field(u32, nodes_lost)
		__field(u8, kind)
		__field(bool, changed)
	),

	TP_fast_assign(
		__entry->generation = view->summary.sweep.generation;
		__entry->duration_us = ktime_us_delta(ktime_get(), commit->now);
		__entry->fabric = index;
		__entry->seq = view->seq;
		__entry->nodes_lost = commit->news.nodes_lost;
		__entry->kind = commit->kind;
		__entry->changed = commit->changed;
	),

	TP_printk("fabric=%u kind=%s generation=%llu seq=%u changed=%d nodes_lost=%u us=%llu",
		  __entry->fabric,
		  __print_symbolic(__entry->kind,
				   { IBF_COMMIT_FIRST, "first" }, { IBF_COMMIT_WHOLE, "whole" },
				   { IBF_COMMIT_PARTIAL, "partial" },
				   { IBF_COMMIT_OFFLINE, "offline" }),
		  __entry->generation, __entry->seq, __entry->changed, __entry->nodes_lost,
		  __entry->duration_us)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
