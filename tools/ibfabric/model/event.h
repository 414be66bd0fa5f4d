/* SPDX-License-Identifier: GPL-2.0 */
/* The module's events. */
#ifndef IBFABRIC_MODEL_EVENT_H
#define IBFABRIC_MODEL_EVENT_H

#include <rdma/ib_fabric.h>

#include "util/util.h"

struct event {
	u64 seq;			/* 0: inferred from the store, and not seen to happen */
	u64 time_ms, generation;
	u64 node_guid, peer_guid;	/* 0: none */
	u32 fabric, nodes_lost, dropped, flaps;
	u8 type, node_type, peer_type, port, peer_port;
	u8 state, old_state, width, speed, old_width, old_speed, degraded;
	bool held_back, switch_lost;
	bool earlier;			/* from before the module's counts began */
	char node_desc[65], peer_desc[65], old_desc[65];	/* raw */
};

struct event_kind {
	const char *name;		/* link_down */
	enum { ABOUT_FABRIC, ABOUT_NODE, ABOUT_LINK } about;
	enum { NEWS_MIXED, NEWS_BAD, NEWS_GOOD } news;
};

/* A newer module's may be "unknown". */
const struct event_kind *event_kind(unsigned int type);

#endif
