/* SPDX-License-Identifier: GPL-2.0 */
/* A fabric's recent events. */
#ifndef IBF_RING_H
#define IBF_RING_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "model/event.h"

/**
 * struct ibf_ring - events by sequence number
 * @lock: guards all of it against the worker, its one writer
 * @events: with gaps where there was no memory
 * @first: no event before this one is kept
 * @last: the newest
 */
struct ibf_ring {
	struct mutex lock;	/* nests inside work_lock */
	struct xarray events;
	u64 first, last;
};

void ibf_ring_init(struct ibf_ring *ring);
void ibf_ring_destroy(struct ibf_ring *ring);
void ibf_ring_add(struct ibf_ring *ring, struct ibf_event *event, u32 nr_ports);

#endif
