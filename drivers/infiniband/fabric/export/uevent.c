// SPDX-License-Identifier: GPL-2.0
#include "export/uevent.h"
#include "wire/text.h"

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
	[IB_FABRIC_EVENT_NODE_RENAMED]	= "node_renamed",
};

/* All variables together are far smaller than the buffer, so adding one cannot fail. */
static void add_name(struct kobj_uevent_env *env, const char *prefix, u8 type, const char *desc)
{
	char text[IBF_DESC_SIZE + 1];

	add_uevent_var(env, "IB_%s_DESC=%s", prefix, ibf_desc_word(desc, false, text));
	add_uevent_var(env, "IB_%s_HOST=%s", prefix, ibf_desc_word(desc, true, text));
	add_uevent_var(env, "IB_%s_NAME=%s", prefix,
		       ibf_short_name(type, desc, text) ?: ibf_desc_word(desc, false, text));
}

static void add_end(struct kobj_uevent_env *env, const char *prefix,
		    const struct ibf_event_end *end)
{
	add_uevent_var(env, "IB_%s_GUID=0x%016llx", prefix, end->guid);
	add_uevent_var(env, "IB_%s_TYPE=%s", prefix, ibf_type_word(end->type));
	add_name(env, prefix, end->type, end->desc);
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

void ibf_uevent_fill(struct kobj_uevent_env *env, const struct ibf_export *ex,
		     const struct ibf_event *event)
{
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
	if (event->type == IB_FABRIC_EVENT_NODE_RENAMED)
		add_name(env, "OLD", event->node.type, event->peer.desc);
	if (ibf_event_is_link(event))
		add_link(env, event);
}
