/* SPDX-License-Identifier: GPL-2.0 */
/* What a commit has to tell. Events outlive nodes, so they hold copies. */
#ifndef IBF_EVENT_H
#define IBF_EVENT_H

#include <linux/list.h>

#include "wire/smp.h"

struct ibf_event_end {
	u64 guid;		/* 0: there is none */
	u8 type;
	u8 port;		/* 0: the event is not about a link */
	char desc[IBF_DESC_SIZE + 1];
};

struct ibf_event {
	struct list_head entry;
	u64 seq;
	u64 time_ms;
	u64 generation;
	u32 nodes_lost;
	u32 count;		/* of flaps, or of dropped events */
	u8 type;
	u8 state, old_state;
	u8 width, old_width;
	u8 speed, old_speed;
	u8 degraded;
	bool switch_lost;
	bool held_back;
	struct ibf_event_end node, peer;	/* a renamed node's old name is @peer's desc */
};

/**
 * struct ibf_news - the events of one commit
 * @events: the most important first. Whoever takes one frees it.
 * @nodes_lost: in this commit
 * @unrecorded: events for which there was no memory
 */
struct ibf_news {
	struct list_head events;
	u32 nodes_lost;
	u32 unrecorded;
};

static inline bool ibf_event_is_link(const struct ibf_event *event)
{
	return event->node.port;
}

#endif
