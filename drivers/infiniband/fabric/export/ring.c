// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "export/ring.h"

/* The ring grows with the fabric, so that it can hold an outage of half of it. */
#define MIN_RING	16384U

void ibf_ring_init(struct ibf_ring *ring)
{
	mutex_init(&ring->lock);
	xa_init(&ring->events);
	ring->first = 1;
}

void ibf_ring_destroy(struct ibf_ring *ring)
{
	struct ibf_event *event;
	unsigned long seq;

	xa_for_each(&ring->events, seq, event)
		kfree(event);
	xa_destroy(&ring->events);
}

/* Takes over @event, which is NULL if there was no memory to keep it. */
void ibf_ring_add(struct ibf_ring *ring, struct ibf_event *event, u32 nr_ports)
{
	mutex_lock(&ring->lock);
	ring->last++;
	if (event && xa_insert(&ring->events, ring->last, event, GFP_KERNEL))
		kfree(event);
	while (ring->last - ring->first >= max(MIN_RING, nr_ports))
		kfree(xa_erase(&ring->events, ring->first++));
	mutex_unlock(&ring->lock);
}
