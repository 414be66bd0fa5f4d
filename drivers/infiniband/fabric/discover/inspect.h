/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An inspection follows each counter round, and reads what is optional and slow
 * to change. It sends only when nobody else does, and no sweep, round or event
 * waits for it or learns of its failures.
 */
#ifndef IBF_INSPECT_H
#define IBF_INSPECT_H

#include "discover/lid.h"
#include "discover/refresh.h"
#include "util/config.h"

/**
 * struct ibf_inspection - the fabric's worker owns all of it
 * @topo: the graph
 * @config: the parameters
 * @jobs: one for each LID that is being read
 * @nr_jobs: their number
 * @in_flight: queries under way, by lane
 * @next: the LID at which to go on
 * @now_s: the monotonic clock when the last round ended
 * @more: some LIDs have not been considered yet
 * @again: a round has ended since this walk began
 * @stopped: jobs only wait for their queries to come back
 */
struct ibf_inspection {
	struct ibf_topology *topo;
	const struct ibf_config *config;
	struct list_head jobs;
	unsigned int nr_jobs, in_flight[IBF_LANES];
	struct ibf_lid_cursor next;
	u32 now_s;
	bool more, again, stopped;
};

static inline bool ibf_inspection_is_done(const struct ibf_inspection *in)
{
	return !in->more && !in->again && !in->nr_jobs;
}

void ibf_inspection_init(struct ibf_inspection *in, struct ibf_topology *topo,
			 const struct ibf_config *config);
void ibf_inspection_begin(struct ibf_inspection *in, const struct ibf_refresh *refresh,
			  bool rescan, ktime_t now);
void ibf_inspection_stop(struct ibf_inspection *in);
bool ibf_inspection_next(struct ibf_inspection *in, enum ibf_lane lane, struct ibf_query *q);
void ibf_inspection_link_changed(struct ibf_topology *topo, struct ibf_port *port, bool is_up);
void ibf_inspection_doubt_link(struct ibf_port *port);

#endif
