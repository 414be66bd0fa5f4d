// SPDX-License-Identifier: GPL-2.0
#include <net/netlink.h>

#include "export/column_rows.h"
#include "export/port_columns.h"
#include "model/view.h"

#define VIEW		struct ibf_port_view
#define ATTR(name)	IB_FABRIC_PORT_A_##name

static int show_state(char *buf, const void *port, u64 state)
{
	return sysfs_emit(buf, "%llu: %s\n", state, ibf_state_name(state));
}

static int show_phys_state(char *buf, const void *port, u64 state)
{
	return sysfs_emit(buf, "%llu: %s\n", state, ibf_phys_state_name(state));
}

static int show_rate(char *buf, const void *view, u64 unused)
{
	const struct ibf_port_view *port = view;
	const struct ibf_link *link = &port->facts.link;
	unsigned int rate = ibf_link_rate(link);

	if (!rate)
		return sysfs_emit(buf, "0 Gb/sec\n");
	return sysfs_emit(buf, "%u%s Gb/sec (%s %s)\n", rate / 10, rate % 10 ? ".5" : "",
			  ibf_width_name(link->width.active), ibf_speed_name(link->speed.active));
}

static int show_width(char *buf, const void *port, u64 width)
{
	return sysfs_emit(buf, "%s\n", ibf_width_name(width));
}

static int show_speed(char *buf, const void *port, u64 speed)
{
	return sysfs_emit(buf, "%s\n", ibf_speed_name(speed));
}

static int show_degraded(char *buf, const void *port, u64 degraded)
{
	return sysfs_emit(buf, "%s\n", ibf_degraded_name(degraded));
}

static int emit_names(char *buf, const unsigned long *set, unsigned int size,
		      const char *(*name)(unsigned int), const char *if_empty)
{
	unsigned int bit;
	int len = 0;

	for_each_set_bit(bit, set, size)
		len += sysfs_emit_at(buf, len, "%s%s", len ? " " : "", name(bit));
	return len + sysfs_emit_at(buf, len, "%s\n", len ? "" : if_empty);
}

static int show_widths(char *buf, const void *port, u64 mask)
{
	unsigned long set = mask;

	return emit_names(buf, &set, BITS_PER_LONG, ibf_width_name, "unknown");
}

static int show_speeds(char *buf, const void *port, u64 mask)
{
	unsigned long set = mask;

	return emit_names(buf, &set, BITS_PER_LONG, ibf_speed_name, "unknown");
}

/* Any number would be a lie before the first good read. */
static int show_age(char *buf, const void *port, u64 read_at)
{
	if (!read_at)
		return -ENODATA;
	return sysfs_emit(buf, "%lld\n", ktime_ms_delta(ktime_get(), read_at));
}

static int show_saturated(char *buf, const void *view, u64 unused)
{
	const struct ibf_port_view *port = view;
	DECLARE_BITMAP(saturated, IBF_ALL_COUNTERS);

	ibf_counters_saturated(&port->counters, saturated);
	return emit_names(buf, saturated, IBF_ALL_COUNTERS, ibf_counter_name, "");
}

static const struct ibf_phy *phy_of(const struct ibf_port_view *port)
{
	return &port->counters.phy;
}

static int show_fec_mode(char *buf, const void *port, u64 unused)
{
	char text[IBF_FEC_TEXT_SIZE];

	return sysfs_emit(buf, "%s\n", ibf_fec_text(phy_of(port), text));
}

static int put_fec_mode(struct sk_buff *skb, const void *port, int type)
{
	char text[IBF_FEC_TEXT_SIZE];

	return nla_put_string(skb, type, ibf_fec_text(phy_of(port), text));
}

static int show_lanes(char *buf, const void *port, u64 unused)
{
	const struct ibf_phy *phy = phy_of(port);
	unsigned int lane;
	int len = 0;

	for (lane = 0; lane < phy->nr_lanes; lane++)
		len += sysfs_emit_at(buf, len, "%s%u", lane ? " " : "", phy->lanes[lane]);
	return len + sysfs_emit_at(buf, len, "\n");
}

static int put_lanes(struct sk_buff *skb, const void *port, int type)
{
	return nla_put(skb, type, phy_of(port)->nr_lanes * sizeof(u32), phy_of(port)->lanes);
}

static int put_last_change(struct sk_buff *skb, const void *view, int type)
{
	const struct ibf_port_view *port = view;

	return nla_put_u64_64bit(skb, type, port->facts.last_change, ATTR(PAD));
}

static int put_node_guid(struct sk_buff *skb, const void *view, int type)
{
	const struct ibf_port_view *port = view;

	return nla_put_u64_64bit(skb, type, port->node->facts.info.guid, ATTR(PAD));
}

static int put_peer(struct sk_buff *skb, const void *view, int type)
{
	const struct ibf_port_view *port = view, *peer = port->facts.peer;

	return put_node_guid(skb, peer, type) || nla_put_u8(skb, ATTR(PEER_PORT), peer->num);
}

/* A CA does not forward, so each of its ports has a route of its own. */
static int put_route(struct sk_buff *skb, const void *view, int type)
{
	const struct ibf_port_view *port = view, *peer = port->facts.peer;
	const struct ibf_node_facts *node = &port->node->facts;
	struct ibf_route route = node->route;
	u8 entry = node->info.port;

	if (node->info.type != IB_FABRIC_NODE_SWITCH && entry != port->num) {
		if (!port->facts.reached || !peer || peer->node->facts.route.hops == IBF_MAX_HOPS)
			return 0;
		route = peer->node->facts.route;
		route.path[route.hops++] = peer->num;
		entry = port->num;
	}
	return nla_put(skb, type, route.hops, route.path) ||
	       nla_put_u8(skb, ATTR(ENTRY_PORT), entry);
}

#define ADDRESS(member)		.value = IBF_MEMBER(facts.member), IF(has_address)
#define SETTING(member)		.value = IBF_MEMBER(facts.settings.member), IF(has_info)
#define OF_COUNTERS(member)	.value = IBF_MEMBER(counters.member)
#define IF_PHY(member)		.known = IBF_MEMBER(counters.phy.member), .known_bits = U64_MAX

/* Files have the formats of ib_core's own. Each counter has its row in wire/pma.c or phy.c. */
static struct ibf_column rows[] = {
	{ PUT(NODE_GUID, put_node_guid) },
	{ .value = IBF_MEMBER(num), NUMBER(NUM) },
	{ VALUE(guid), NUMBER(GUID), SHOW("port_guid", ibf_show_guid) },
	{ VALUE(state), NUMBER(STATE), SHOW("state", show_state) },
	{ VALUE(phys_state), NUMBER(PHYS_STATE), SHOW("phys_state", show_phys_state) },
	{ PRINT("link_layer", "InfiniBand") },

	{ SHOW("rate", show_rate) },
	{ VALUE(link.width.active), NUMBER(WIDTH), SHOW("link_width_active", show_width) },
	{ VALUE(link.width.enabled), NUMBER(WIDTH_ENABLED),
	  SHOW("link_width_enabled", show_widths) },
	{ VALUE(link.width.supported), NUMBER(WIDTH_SUPPORTED),
	  SHOW("link_width_supported", show_widths) },
	{ VALUE(link.speed.active), NUMBER(SPEED), SHOW("link_speed_active", show_speed) },
	{ VALUE(link.speed.enabled), NUMBER(SPEED_ENABLED),
	  SHOW("link_speed_enabled", show_speeds) },
	{ VALUE(link.speed.supported), NUMBER(SPEED_SUPPORTED),
	  SHOW("link_speed_supported", show_speeds) },
	{ VALUE(degraded), NUMBER(DEGRADED), SHOW("degraded", show_degraded) },
	{ VALUE(last_width), IF(last_width), NUMBER(LAST_WIDTH) },
	{ VALUE(last_speed), IF(last_width), NUMBER(LAST_SPEED) },

	{ IF(peer), PUT(PEER_GUID, put_peer) },
	{ VALUE(peer_silent), FLAG(PEER_SILENT) },
	{ VALUE(twin_guid), IF(twin_guid), NUMBER(CONFLICT_GUID) },
	{ VALUE(link_down_count), NUMBER(LINK_DOWN_COUNT), PRINT("link_down_count", "%llu") },
	{ VALUE(switch_down_count), IF(switch_down_count), NUMBER(SWITCH_DOWN_COUNT) },
	{ VALUE(last_change), PUT(LAST_CHANGE, put_last_change), PRINT("last_change", "%lld") },
	{ PUT(ROUTE, put_route) },

	{ ADDRESS(lid), NUMBER(LID), PRINT("lid", "0x%llx") },
	{ ADDRESS(lmc), NUMBER(LMC), PRINT("lid_mask_count", "%llu") },
	{ ADDRESS(sm_lid), NUMBER(SM_LID), PRINT("sm_lid", "0x%llx") },
	{ ADDRESS(cap_mask), NUMBER(CAP_MASK), PRINT("cap_mask", "0x%08llx") },
	{ ADDRESS(cap_mask2), NUMBER(CAP_MASK2) },
	{ ADDRESS(gid_prefix), NUMBER(GID_PREFIX) },

	{ SETTING(mtu), NUMBER(MTU) },
	{ SETTING(mtu_cap), NUMBER(MTU_CAP) },
	{ SETTING(vl_cap), NUMBER(VL_CAP) },
	{ SETTING(hoq_life), NUMBER(HOQ_LIFE) },
	{ SETTING(vl_stall_count), NUMBER(VL_STALL_COUNT) },

	{ OF_COUNTERS(status), NUMBER(PMA_STATUS) },
	{ OF_COUNTERS(unsent), FLAG(PMA_UNSENT) },
	{ OF_COUNTERS(read_at), SHOW("counters_age_ms", show_age) },
	{ SHOW("counters_saturated", show_saturated) },

	{ IF_PHY(has_fec_mode), PUT(FEC_MODE, put_fec_mode), SHOW("fec_mode", show_fec_mode) },
	{ IF_PHY(nr_lanes), PUT(LANE_ERRORS, put_lanes), SHOW("lane_errors", show_lanes) },
	{ OF_COUNTERS(phy.tick), IF_PHY(tick), NUMBER(XMIT_WAIT_TICK),
	  PRINT("xmit_wait_tick", "%llu") },
};

IBF_DEFINE_COLUMNS(ibf_port_columns, rows);
