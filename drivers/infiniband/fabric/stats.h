/* SPDX-License-Identifier: GPL-2.0 */
/* What was sent, and what failed. Written by the fabric's worker, read by anyone. */
#ifndef IBF_STATS_H
#define IBF_STATS_H

#include <linux/spinlock.h>
#include <linux/time64.h>

#include "query.h"

#define IBF_STAT_KINDS	9
#define IBF_FAILURES	64

struct ibf_stat {
	u64 sent, retried, timed_out, refused;
	u64 answered, latency_sum_us, latency_max_us;
};

struct ibf_failure {
	time64_t time;		/* 0: an unused entry */
	struct ibf_route route;
	u16 lid;		/* 0: sent along the route */
	u16 status;
	u8 kind;
	u8 port;
	u8 result;
};

struct ibf_stats {
	spinlock_t lock;	/* guards all members */
	struct ibf_stat kinds[IBF_STAT_KINDS];
	struct ibf_failure failures[IBF_FAILURES];
	unsigned int oldest_failure;
};

void ibf_stats_sent(struct ibf_stats *stats, const struct ibf_query *q);
void ibf_stats_ended(struct ibf_stats *stats, const struct ibf_query *q, u64 latency_us);

const char *ibf_stats_kind_name(unsigned int kind);
struct ibf_stat ibf_stats_kind(struct ibf_stats *stats, unsigned int kind);
struct ibf_stat ibf_stats_total(struct ibf_stats *stats, bool pma);
struct ibf_failure ibf_stats_failure(struct ibf_stats *stats, unsigned int i);

#endif
