// SPDX-License-Identifier: GPL-2.0
#include "wire/mad.h"
#include "wire/pma.h"
#include "wire/smp.h"
#include "wire/stats.h"

const struct ibf_attr *ibf_lane_attrs(enum ibf_lane lane)
{
	return lane == IBF_LANE_PMA ? ibf_pma_attrs : ibf_smp_attrs;
}

static struct ibf_stat *row_of(struct ibf_stats *stats, const struct ibf_attr *attr)
{
	enum ibf_lane lane = ibf_attr_lane(attr);

	return &stats->rows[lane][attr - ibf_lane_attrs(lane)];
}

void ibf_stats_sent(struct ibf_stats *stats, const struct ibf_query *q)
{
	struct ibf_stat *stat = row_of(stats, q->attr);

	spin_lock(&stats->lock);
	stat->sent++;
	stat->retried += q->retried;
	spin_unlock(&stats->lock);
}

static bool has_reply(const struct ibf_query *q)
{
	return q->result != IBF_TIMEOUT && q->result != IBF_UNSENT;
}

static void add_failure(struct ibf_stats *stats, const struct ibf_query *q)
{
	stats->failures[stats->oldest_failure] = (struct ibf_failure){
		.attr = q->attr,
		.time = ktime_get_real_seconds(),
		.route = q->route,
		.lid = q->to.lid,
		.status = has_reply(q) ? ibf_mad_status(q) : 0,
		.port = ibf_attr_lane(q->attr) == IBF_LANE_PMA ? q->port : (u8)q->modifier,
		.result = q->result,
	};
	stats->oldest_failure = (stats->oldest_failure + 1) % IBF_FAILURES;
}

void ibf_stats_ended(struct ibf_stats *stats, const struct ibf_query *q, u64 latency_us)
{
	struct ibf_stat *stat = row_of(stats, q->attr);

	spin_lock(&stats->lock);
	if (q->result == IBF_OK || q->result == IBF_REDIRECT) {
		stat->answered++;
		stat->latency_sum_us += latency_us;
		stat->latency_max_us = max(stat->latency_max_us, latency_us);
	} else {
		stat->timed_out += q->result == IBF_TIMEOUT;
		stat->refused += has_reply(q);
		add_failure(stats, q);
	}
	spin_unlock(&stats->lock);
}

struct ibf_stat ibf_stats_of(struct ibf_stats *stats, const struct ibf_attr *attr)
{
	struct ibf_stat stat;

	spin_lock(&stats->lock);
	stat = *row_of(stats, attr);
	spin_unlock(&stats->lock);
	return stat;
}

/* The counts, without latencies. */
struct ibf_stat ibf_stats_total(struct ibf_stats *stats, enum ibf_lane lane)
{
	struct ibf_stat total = {}, stat;
	const struct ibf_attr *attr;

	ibf_for_each_attr(attr, ibf_lane_attrs(lane)) {
		stat = ibf_stats_of(stats, attr);
		total.sent += stat.sent;
		total.retried += stat.retried;
		total.timed_out += stat.timed_out;
		total.refused += stat.refused;
	}
	return total;
}

/* @i counts from the oldest entry. */
struct ibf_failure ibf_stats_failure(struct ibf_stats *stats, unsigned int i)
{
	struct ibf_failure failure;

	spin_lock(&stats->lock);
	failure = stats->failures[(stats->oldest_failure + i) % IBF_FAILURES];
	spin_unlock(&stats->lock);
	return failure;
}
