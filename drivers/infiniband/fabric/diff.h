/* SPDX-License-Identifier: GPL-2.0 */
/* A commit: beliefs become views, and the difference becomes events. */
#ifndef IBF_DIFF_H
#define IBF_DIFF_H

#include "topology.h"

/* Events outlive nodes, so they hold copies. */
struct ibf_event_end {
	u64 guid;		/* 0: there is none */
	u8 type;
	u8 port;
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
	struct ibf_event_end node, peer;
};

/* When there are too many events, the earlier ranks are told. */
enum ibf_rank {
	IBF_RANK_LOST_SWITCH,
	IBF_RANK_SWITCH_LINK,
	IBF_RANK_OTHER,
	IBF_RANKS,
};

enum ibf_commit_kind {
	IBF_COMMIT_FIRST,	/* there is nothing to compare with */
	IBF_COMMIT_WHOLE,
	IBF_COMMIT_PARTIAL,
	IBF_COMMIT_OFFLINE,	/* all is unknown, and history stands still */
};

/**
 * struct ibf_commit - what goes into a commit, and what comes out
 * @kind: in
 * @now: in; Unix seconds
 * @retain_s: in; the parameter
 * @max_ports: in; the parameter
 * @events: out; the caller frees them
 * @nodes_lost: out
 * @unrecorded: out; events for which there was no memory
 * @changed: out; some view differs
 */
struct ibf_commit {
	enum ibf_commit_kind kind;
	time64_t now;
	u32 retain_s;
	u32 max_ports;

	struct list_head events[IBF_RANKS];
	u32 nodes_lost;
	u32 unrecorded;
	bool changed;
};

static inline bool ibf_event_is_link(const struct ibf_event *event)
{
	return event->type >= IB_FABRIC_EVENT_LINK_DOWN;
}

void ibf_view_commit(struct ibf_topology *topo, struct ibf_commit *commit);
void ibf_diff(struct ibf_topology *topo, struct ibf_commit *commit);

#endif
