// SPDX-License-Identifier: GPL-2.0
/* Every event goes to the ring and to netlink; as many as event_burst allows become uevents. */
#include <linux/slab.h>

#include "fabric.h"
#include "params.h"
#include "text.h"

#define REFILL_MS	10000
/* The ring grows with the fabric, so that it can hold an outage of half of it. */
#define MIN_RING	16384U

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

void ibf_events_init(struct ibf_events *events)
{
	mutex_init(&events->lock);
	xa_init(&events->ring);
	events->first = 1;
}

void ibf_events_destroy(struct ibf_events *events)
{
	struct ibf_event *event;
	unsigned long seq;

	xa_for_each(&events->ring, seq, event)
		kfree(event);
	xa_destroy(&events->ring);
}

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

static int send_uevent(struct ibf_fabric *fabric, const struct ibf_event *event)
{
	struct kobj_uevent_env *env = &fabric->events.env;

	memset(env, 0, sizeof(*env));
	add_uevent_var(env, "IB_EVENT=%s", event_names[event->type]);
	add_uevent_var(env, "IB_FABRIC=%s", dev_name(&fabric->dev));
	add_uevent_var(env, "IB_SEQ=%llu", event->seq);
	add_uevent_var(env, "IB_GENERATION=%llu", event->generation);
	add_uevent_var(env, "IB_NODES_LOST=%u", event->nodes_lost);
	if (event->type == IB_FABRIC_EVENT_OVERFLOW)
		add_uevent_var(env, "IB_DROPPED=%u", event->count);
	if (event->node.guid)
		add_end(env, "NODE", &event->node);
	if (ibf_event_is_link(event))
		add_link(env, event);
	return kobject_uevent_env(&fabric->dev.kobj, KOBJ_CHANGE, env->envp);
}

static void stamp_event(struct ibf_fabric *fabric, struct ibf_event *event, u32 nodes_lost)
{
	event->seq = fabric->events.last + 1;
	event->time_ms = ibf_unix_ms();
	event->generation = fabric->summary.sweep.generation;
	event->nodes_lost = nodes_lost;
}

/* Takes over @event, which is NULL if there was no memory to keep it. */
static void keep_event(struct ibf_fabric *fabric, struct ibf_event *event)
{
	struct ibf_events *events = &fabric->events;

	mutex_lock(&events->lock);
	events->last++;
	if (event && xa_insert(&events->ring, events->last, event, GFP_KERNEL))
		kfree(event);
	while (events->last - events->first >= max(MIN_RING, fabric->topo.nr_ports))
		kfree(xa_erase(&events->ring, events->first++));
	mutex_unlock(&events->lock);
}

/* A rule that runs `ibfabric events` must find its own event there. */
static bool publish_event(struct ibf_fabric *fabric, const struct ibf_event *event,
			  struct ibf_event *kept)
{
	keep_event(fabric, kept);
	ibf_netlink_notify(fabric, event);
	return !event->held_back && !send_uevent(fabric, event);
}

static bool announce(struct ibf_fabric *fabric, u8 type, u32 nodes_lost, u32 count)
{
	struct ibf_event event = { .type = type, .count = count };

	stamp_event(fabric, &event, nodes_lost);
	return publish_event(fabric, &event, kmemdup(&event, sizeof(event), GFP_KERNEL));
}

/* For events about the fabric as a whole, which are never held back. */
void ibf_event_announce(struct ibf_fabric *fabric, enum ib_fabric_event_type type, u32 nodes_lost)
{
	if (!READ_ONCE(fabric->dying))
		fabric->events.dropped += !announce(fabric, type, nodes_lost, 0);
}

static void deliver_one(struct ibf_fabric *fabric, struct ibf_event *kept, u32 nodes_lost,
			bool *overflowed)
{
	struct ibf_events *events = &fabric->events;
	struct ibf_event event;

	/* Once one is held back, the less important ones after it do not overtake it. */
	*overflowed |= !ibf_allowance_left(&events->allowance, ibf_param(event_burst), REFILL_MS);
	kept->held_back = *overflowed;
	if (!kept->held_back)
		ibf_allowance_use(&events->allowance, 1, REFILL_MS);
	stamp_event(fabric, kept, nodes_lost);
	event = *kept;
	events->dropped += !publish_event(fabric, &event, kept);
}

void ibf_event_deliver(struct ibf_fabric *fabric, struct ibf_commit *commit)
{
	struct ibf_events *events = &fabric->events;
	/* Then sysfs may have been left unfinished. */
	bool dying = READ_ONCE(fabric->dying);
	struct ibf_event *event, *tmp;
	bool overflowed = false;
	unsigned int rank;

	lockdep_assert_held(&fabric->work_lock);

	for (rank = 0; rank < IBF_RANKS; rank++) {
		list_for_each_entry_safe(event, tmp, &commit->events[rank], entry) {
			if (dying)
				kfree(event);
			else
				deliver_one(fabric, event, commit->nodes_lost, &overflowed);
			cond_resched();
		}
	}

	events->dropped += commit->unrecorded;
	if (events->dropped && !dying &&
	    announce(fabric, IB_FABRIC_EVENT_OVERFLOW, commit->nodes_lost, events->dropped))
		events->dropped = 0;
}
