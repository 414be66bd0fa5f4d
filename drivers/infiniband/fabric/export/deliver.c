// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "export/deliver.h"
#include "export/netlink.h"
#include "export/uevent.h"

#define REFILL_MS	10000

static int send_uevent(struct ibf_export *ex, const struct ibf_event *event)
{
	ibf_uevent_fill(&ex->uevents.env, ex, event);
	return kobject_uevent_env(&ex->dev.kobj, KOBJ_CHANGE, ex->uevents.env.envp);
}

static void stamp_event(struct ibf_export *ex, struct ibf_event *event, u32 nodes_lost)
{
	event->seq = ex->ring.last + 1;
	event->time_ms = ibf_unix_ms();
	event->generation = ex->view->summary.sweep.generation;
	event->nodes_lost = nodes_lost;
}

/* A rule that runs `ibfabric events` must find its own event there. */
static bool publish_event(struct ibf_export *ex, const struct ibf_event *event,
			  struct ibf_event *kept)
{
	ibf_ring_add(&ex->ring, kept, ex->view->summary.nr_ports);
	ibf_netlink_notify(ex, event);
	return !event->held_back && !send_uevent(ex, event);
}

static bool announce(struct ibf_export *ex, u8 type, u32 nodes_lost, u32 count)
{
	struct ibf_event event = { .type = type, .count = count };

	stamp_event(ex, &event, nodes_lost);
	return publish_event(ex, &event, kmemdup(&event, sizeof(event), GFP_KERNEL));
}

/* For events about the fabric as a whole, which are never held back. */
void ibf_event_announce(struct ibf_export *ex, enum ib_fabric_event_type type, u32 nodes_lost)
{
	ex->uevents.dropped += !announce(ex, type, nodes_lost, 0);
}

static void deliver_one(struct ibf_export *ex, struct ibf_event *kept, u32 nodes_lost,
			bool *overflowed)
{
	struct ibf_uevents *uevents = &ex->uevents;
	struct ibf_event event;

	/* Once one is held back, the less important ones after it do not overtake it. */
	*overflowed |= !ibf_bucket_has_token(&uevents->bucket, ktime_get(),
					     ibf_config(ex->config, event_burst), REFILL_MS);
	kept->held_back = *overflowed;
	if (!kept->held_back)
		ibf_bucket_take(&uevents->bucket, 1, REFILL_MS);
	stamp_event(ex, kept, nodes_lost);
	event = *kept;
	uevents->dropped += !publish_event(ex, &event, kept);
}

/* Takes over the events. */
void ibf_event_deliver(struct ibf_export *ex, struct ibf_news *news)
{
	struct ibf_uevents *uevents = &ex->uevents;
	struct ibf_event *event, *tmp;
	bool overflowed = false;

	list_for_each_entry_safe(event, tmp, &news->events, entry) {
		deliver_one(ex, event, news->nodes_lost, &overflowed);
		cond_resched();
	}

	uevents->dropped += news->unrecorded;
	if (uevents->dropped &&
	    announce(ex, IB_FABRIC_EVENT_OVERFLOW, news->nodes_lost, uevents->dropped))
		uevents->dropped = 0;
}
