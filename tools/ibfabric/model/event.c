// SPDX-License-Identifier: GPL-2.0
#include "model/event.h"

static const struct event_kind kinds[] = {
	[IB_FABRIC_EVENT_READY] = { "ready", ABOUT_FABRIC, NEWS_GOOD },
	[IB_FABRIC_EVENT_OFFLINE] = { "offline", ABOUT_FABRIC, NEWS_BAD },
	[IB_FABRIC_EVENT_OVERFLOW] = { "overflow", ABOUT_FABRIC, NEWS_MIXED },
	[IB_FABRIC_EVENT_NODE_LOST] = { "node_lost", ABOUT_NODE, NEWS_BAD },
	[IB_FABRIC_EVENT_NODE_FOUND] = { "node_found", ABOUT_NODE, NEWS_GOOD },
	[IB_FABRIC_EVENT_LINK_DOWN] = { "link_down", ABOUT_LINK, NEWS_BAD },
	[IB_FABRIC_EVENT_LINK_UP] = { "link_up", ABOUT_LINK, NEWS_GOOD },
	[IB_FABRIC_EVENT_LINK_FLAP] = { "link_flap", ABOUT_LINK, NEWS_MIXED },
	[IB_FABRIC_EVENT_LINK_RATE] = { "link_rate", ABOUT_LINK, NEWS_MIXED },
	[IB_FABRIC_EVENT_PEER_CHANGED] = { "peer_changed", ABOUT_LINK, NEWS_MIXED },
	[IB_FABRIC_EVENT_NODE_RENAMED] = { "node_renamed", ABOUT_NODE, NEWS_MIXED },
};

const struct event_kind *event_kind(unsigned int type)
{
	static const struct event_kind unknown = { "unknown", ABOUT_FABRIC, NEWS_MIXED };

	return type < ARRAY_SIZE(kinds) ? &kinds[type] : &unknown;
}
