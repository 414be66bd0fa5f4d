// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "export/netlink.h"
#include "export/uevent.h"
#include "wire/text.h"

#define REFILL_MS	10000

static const char * const event_names[] = {
	[IB_FABRIC_EVENT_READY]		= "ready",
	[IB_FABRIC_EVENT_OFFLINE]	= "offline",
	[IB_FABRIC_EVENT_OVERFLOW]	= "overflow",
	[IB_FABRIC_EVENT_NODE_LOST]	= "node_lost",
	[IB_FABRIC_EVENT_NODE_FOUND]	= "node_found",
	[IB_FABRIC_EVENT_LINK_DOWN]	= "link_down",
	[IB_FABRIC_EVENT_LINK_UP]	= "link_up",
	[IB_FABRIC_EVENT_LINK_FLAP]	= "link_flap",
	[IB_FABRIC_EVENT_LINK_RATE]	= "link_rate",
	[IB_FABRIC_EVENT_PEER_CHANGED]	= "peer_changed",
};

/* All variables together are far smaller than the buffer, so adding one cannot fail. */
static void add_end(struct kobj_uevent_env *env, const char *prefix,
		    const struct ibf_event_end *end)
{
	char text[IBF_DESC_SIZE + 1];

	add_uevent_var(env, "IB_%s_GUID=0x%016llx", prefix, end->guid);
	add_uevent_var(env, "IB_%s_TYPE=%s", prefix, ibf_type_word(end->type));
	add_uevent_var(env, "IB_%s_DESC=%s", prefix, ibf_desc_word(end->desc, false, text));
	add_uevent_var(env, "IB_%s_HOST=%s", prefix, ibf_desc_word(end->desc, true, text));
}

static void add_link(struct kobj_uevent_env *env, const struct ibf_event *event)
{
	add_uevent_var(env, "IB_PORT=%u", event->node.port);
	if (event->peer.guid) {
		add_end(env, "PEER", &event->peer);
		add_uevent_var(env, "IB_PEER_PORT=%u", event->peer.port);
	}
	add_uevent_var(env, "IB_STATE=%s", ibf_state_name(event->state));
	add_uevent_var(env, "IB_OLD_STATE=%s", ibf_state_name(event->old_state));
	add_uevent_var(env, "IB_WIDTH=%s", ibf_width_name(event->width));
	add_uevent_var(env, "IB_SPEED=%s", ibf_speed_name(event->speed));
	add_uevent_var(env, "IB_DEGRADED=%s", ibf_degraded_name(event->degraded));
	if (event->type == IB_FABRIC_EVENT_LINK_DOWN)
		add_uevent_var(env, "IB_CAUSE=%s", event->switch_lost ? "switch_lost" : "link");
}

static int send_uevent(struct ibf_export *ex, const struct ibf_event *event)
{
	struct kobj_uevent_env *env = &ex->uevents.env;

	memset(env, 0, sizeof(*env));
	add_uevent_var(env, "IB_EVENT=%s", event_names[event->type]);
	add_uevent_var(env, "IB_FABRIC=%s", dev_name(&ex->dev));
	add_uevent_var(env, "IB_SEQ=%llu", event->seq);
	add_uevent_var(env, "IB_GENERATION=%llu", event->generation);
	add_uevent_var(env, "IB_NODES_LOST=%u", event->nodes_lost);
	if (event->type == IB_FABRIC_EVENT_OVERFLOW)
		add_uevent_var(env, "IB_DROPPED=%u", event->count);
	if (event->node.guid)
		add_end(env, "NODE", &event->node);
	if (ibf_event_is_link(event))
		add_link(env, event);
	return kobject_uevent_env(&ex->dev.kobj, KOBJ_CHANGE, env->envp);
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
