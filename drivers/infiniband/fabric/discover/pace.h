/* SPDX-License-Identifier: GPL-2.0 */
/* How long a node takes to answer. Its CPU serves MADs from a queue, which early retries fill. */
#ifndef IBF_PACE_H
#define IBF_PACE_H

#include "model/topology.h"

/* One late answer may be a lost MAD's retry. */
#define IBF_LATE_IN_A_ROW	2

/* What to expect of @node, which may be unknown. Its agents may share the queue. */
static inline u16 ibf_node_lag(const struct ibf_node *node)
{
	return node ? max(node->work.lag_ms[IBF_LANE_SMP], node->work.lag_ms[IBF_LANE_PMA]) : 0;
}

static inline bool ibf_node_is_slow(const struct ibf_node *node)
{
	return node->work.late == IBF_LATE_IN_A_ROW;
}

/* Learns from a query that has ended. Silence tells nothing of the pace. */
static inline void ibf_pace_note(const struct ibf_query *q)
{
	enum ibf_lane lane = ibf_attr_lane(q->attr);
	struct ibf_node_work *work;

	if (!q->node || q->result == IBF_TIMEOUT || q->result == IBF_UNSENT)
		return;
	work = &q->node->work;
	work->lag_ms[lane] = q->late_ms ? max_t(u16, q->late_ms, work->lag_ms[lane] * 3 / 4) : 0;
	if (lane == IBF_LANE_SMP)
		work->late = q->late_ms ? min(work->late + 1, IBF_LATE_IN_A_ROW) : 0;
}

#endif
