// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/minmax.h>

#include "stats.h"
#include "wire.h"

static const struct {
	const char *name;
	enum ibf_channel channel;
	u16 attr;
} kinds[IBF_STAT_KINDS] = {
	{ "NodeInfo", IBF_SMP_DIRECTED, IBF_SMP_NODE_INFO },
	{ "NodeDescription", IBF_SMP_DIRECTED, IBF_SMP_NODE_DESC },
	{ "SwitchInfo", IBF_SMP_DIRECTED, IBF_SMP_SWITCH_INFO },
	{ "PortInfo", IBF_SMP_DIRECTED, IBF_SMP_PORT_INFO },
	{ "MlnxExtPortInfo", IBF_SMP_DIRECTED, IBF_SMP_MLNX_PORT_INFO },
	{ "NodeInfoByLID", IBF_SMP_BY_LID, IBF_SMP_NODE_INFO },
	{ "ClassPortInfo", IBF_PMA, IBF_PMA_CLASS_PORT_INFO },
	{ "PortCounters", IBF_PMA, IBF_PMA_COUNTERS },
	{ "PortCountersExtended", IBF_PMA, IBF_PMA_COUNTERS_EXT },
};

static unsigned int kind_of(const struct ibf_query *q)
{
	unsigned int kind;

	for (kind = 0; kind < IBF_STAT_KINDS - 1; kind++)
		if (kinds[kind].channel == q->channel && kinds[kind].attr == q->attr)
			break;
	return kind;
}

const char *ibf_stats_kind_name(unsigned int kind)
{
	return kinds[kind].name;
}

void ibf_stats_sent(struct ibf_stats *stats, const struct ibf_query *q)
{
	struct ibf_stat *stat = &stats->kinds[kind_of(q)];

	spin_lock(&stats->lock);
	stat->sent++;
	stat->retried += q->retried;
	spin_unlock(&stats->lock);
}

static void add_failure(struct ibf_stats *stats, const struct ibf_query *q)
{
	bool replied = q->result != IBF_TIMEOUT && q->result != IBF_UNSENT;

	stats->failures[stats->oldest_failure] = (struct ibf_failure){
		.time = ktime_get_real_seconds(),
		.route = q->route,
		.lid = q->to.lid,
		.status = replied ? ibf_wire_status(q) : 0,
		.kind = kind_of(q),
		.port = q->channel == IBF_PMA ? q->port : (u8)q->modifier,
		.result = q->result,
	};
	stats->oldest_failure = (stats->oldest_failure + 1) % IBF_FAILURES;
}

void ibf_stats_ended(struct ibf_stats *stats, const struct ibf_query *q, u64 latency_us)
{
	struct ibf_stat *stat = &stats->kinds[kind_of(q)];

	spin_lock(&stats->lock);
	if (q->result == IBF_OK || q->result == IBF_REDIRECT) {
		stat->answered++;
		stat->latency_sum_us += latency_us;
		stat->latency_max_us = max(stat->latency_max_us, latency_us);
	} else {
		stat->timed_out += q->result == IBF_TIMEOUT;
		stat->refused += q->result != IBF_TIMEOUT;
		add_failure(stats, q);
	}
	spin_unlock(&stats->lock);
}

struct ibf_stat ibf_stats_kind(struct ibf_stats *stats, unsigned int kind)
{
	struct ibf_stat stat;

	spin_lock(&stats->lock);
	stat = stats->kinds[kind];
	spin_unlock(&stats->lock);
	return stat;
}

/* The counts, without latencies, of all PMA queries or of all SMPs. */
struct ibf_stat ibf_stats_total(struct ibf_stats *stats, bool pma)
{
	struct ibf_stat total = {}, stat;
	unsigned int kind;

	for (kind = 0; kind < IBF_STAT_KINDS; kind++) {
		bool is_pma = kinds[kind].channel == IBF_PMA;

		if (is_pma != pma)
			continue;
		stat = ibf_stats_kind(stats, kind);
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
