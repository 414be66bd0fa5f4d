/* SPDX-License-Identifier: GPL-2.0 */
/* A counter round: one job for each LID, run side by side with the sweep. */
#ifndef IBF_ROUND_H
#define IBF_ROUND_H

#include "discover/lid.h"
#include "discover/queue.h"
#include "discover/refresh.h"

/**
 * struct ibf_round - the fabric's worker owns all of it
 * @sweep: gets a trigger wherever the counters tell of a change
 * @refresh: whose ClassPortInfo is read again, and whose back-off is cut short
 * @reading: jobs that send PMA queries
 * @proving: jobs that wait to send an SMP: for the P_KeyTable, or their NodeInfo
 * @pool: memory of jobs that have ended, while there are more to begin
 * @nr_jobs: all jobs
 * @next: the LID at which to go on
 * @more: some LIDs have no job yet
 * @stopped: jobs only wait for their queries to come back
 * @failures: ports that gave no good answer in this round
 * @timeouts: those of them that were silent
 */
struct ibf_round {
	struct ibf_sweep *sweep;
	struct ibf_refresh refresh;
	struct list_head reading, proving;
	struct ibf_pool pool;
	unsigned int nr_jobs;
	struct ibf_lid_cursor next;
	bool more, stopped;
	u32 failures, timeouts;
};

static inline bool ibf_round_is_done(const struct ibf_round *round)
{
	return !round->more && !round->nr_jobs;
}

void ibf_round_init(struct ibf_round *round, struct ibf_sweep *sweep);
void ibf_round_begin(struct ibf_round *round, const struct ibf_refresh *refresh);
void ibf_round_stop(struct ibf_round *round);
bool ibf_round_next_pma(struct ibf_round *round, struct ibf_query *q);
bool ibf_round_next_smp(struct ibf_round *round, struct ibf_query *q);

#endif
