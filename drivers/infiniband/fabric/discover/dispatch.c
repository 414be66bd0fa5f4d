// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/dispatch.h"

enum source { URGENT, RETRY, ROUTINE, ROUND, INSPECTION };

static bool has_work(const struct ibf_dispatch *d, enum ibf_lane lane, enum source source)
{
	if (source == ROUND)
		return !ibf_round_is_done(d->round);
	if (source == INSPECTION)
		return !ibf_inspection_is_done(d->inspection);
	return lane == IBF_LANE_SMP && (source == URGENT ? d->sweep->nr_urgent : d->sweep->nr_due);
}

static bool send_from(struct ibf_dispatch *d, enum ibf_lane lane, enum source source)
{
	struct ibf_transport *t = d->transport;
	struct ibf_query *q;
	bool filled;

	if (source == RETRY)
		return t->retry(t, lane);
	q = has_work(d, lane, source) ? t->blank(t, lane, source == URGENT) : NULL;
	if (!q)
		return false;
	if (source == INSPECTION)
		filled = ibf_inspection_next(d->inspection, lane, q);
	else if (source != ROUND)
		filled = ibf_sweep_next(d->sweep, q, source == URGENT);
	else if (lane == IBF_LANE_SMP)
		filled = ibf_round_next_smp(d->round, q);
	else
		filled = ibf_round_next_pma(d->round, q);
	if (filled)
		t->submit(t);
	return filled;
}

/* Urgent work goes first, and the inspection last. The others take turns, so that none starves. */
static bool send_one(struct ibf_dispatch *d, enum ibf_lane lane)
{
	static const enum source turns[] = { RETRY, ROUTINE, ROUND };
	unsigned int i;

	if (!d->transport->has_room(d->transport, lane))
		return false;
	if (send_from(d, lane, URGENT))
		return true;
	for (i = 0; i < ARRAY_SIZE(turns); i++) {
		d->turn[lane] = (d->turn[lane] + 1) % ARRAY_SIZE(turns);
		if (send_from(d, lane, turns[d->turn[lane]]))
			return true;
	}
	return send_from(d, lane, INSPECTION);
}

static void fill_window(struct ibf_dispatch *d, enum ibf_lane lane)
{
	while (!d->sweep->blind && send_one(d, lane))
		cond_resched();
}

/* Sends until the windows are full, or nobody has more to send. */
void ibf_dispatch(struct ibf_dispatch *d)
{
	fill_window(d, IBF_LANE_SMP);
	fill_window(d, IBF_LANE_PMA);
	/* That begins the round's jobs, and a limited member's open with an SMP. */
	if (d->sweep->topo->limited)
		fill_window(d, IBF_LANE_SMP);
}
