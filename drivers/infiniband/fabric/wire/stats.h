/* SPDX-License-Identifier: GPL-2.0 */
/* What was sent, and what failed. Written by the fabric's worker, read by anyone. */
#ifndef IBF_STATS_H
#define IBF_STATS_H

#include <linux/spinlock.h>
#include <linux/time64.h>

#include "wire/query.h"

#define IBF_FAILURES	64

struct ibf_stat {
	u64 sent, retried, timed_out, refused;
	u64 answered, latency_sum_us, latency_max_us;
};

struct ibf_failure {
	const struct ibf_attr *attr;	/* NULL: an unused entry */
	time64_t time;
	struct ibf_route route;
	u16 lid;			/* 0: sent along the route */
	u16 status;
	u8 port;
	u8 result;
};

struct ibf_stats {
	spinlock_t lock;	/* guards the next three */
	struct ibf_stat rows[IBF_LANES][IBF_MAX_ATTRS];
	struct ibf_failure failures[IBF_FAILURES];
	unsigned int oldest_failure;

	u8 traps;		/* enum ib_fabric_traps; READ_ONCE() it */
	atomic64_t reports;
};

const struct ibf_attr *ibf_lane_attrs(enum ibf_lane lane);

void ibf_stats_sent(struct ibf_stats *stats, const struct ibf_query *q);
void ibf_stats_ended(struct ibf_stats *stats, const struct ibf_query *q, u64 latency_us);

struct ibf_stat ibf_stats_of(struct ibf_stats *stats, const struct ibf_attr *attr);
struct ibf_stat ibf_stats_total(struct ibf_stats *stats, enum ibf_lane lane);
struct ibf_failure ibf_stats_failure(struct ibf_stats *stats, unsigned int i);

#endif
