// SPDX-License-Identifier: GPL-2.0
#include <net/netlink.h>

#include "export/column_rows.h"
#include "export/node_columns.h"
#include "model/view.h"
#include "wire/text.h"

#define VIEW		struct ibf_node_view
#define ATTR(name)	IB_FABRIC_NODE_A_##name

static const struct ibf_node_facts *facts_of(const struct ibf_node_view *node)
{
	return &node->facts;
}

static int show_type(char *buf, const void *node, u64 type)
{
	static const char * const names[] = {
		[IB_FABRIC_NODE_CA]	= "CA",
		[IB_FABRIC_NODE_SWITCH]	= "switch",
		[IB_FABRIC_NODE_ROUTER]	= "router",
	};

	return sysfs_emit(buf, "%llu: %s\n", type, names[type]);
}

static int show_desc(char *buf, const void *node, u64 unused)
{
	char text[IBF_DESC_SIZE + 1];

	return sysfs_emit(buf, "%s\n", ibf_desc_printable(facts_of(node)->extra.desc, text));
}

static int put_desc(struct sk_buff *skb, const void *node, int type)
{
	return nla_put_string(skb, type, facts_of(node)->extra.desc);
}

static int put_unless_empty(struct sk_buff *skb, int type, const char *text)
{
	return *text ? nla_put_string(skb, type, text) : 0;
}

static int put_kept_desc(struct sk_buff *skb, const void *node, int type)
{
	return put_unless_empty(skb, type, facts_of(node)->kept_desc);
}

static int show_route(char *buf, const void *node, u64 unused)
{
	char text[IBF_ROUTE_TEXT_SIZE];

	return sysfs_emit(buf, "%s\n", ibf_route_text(&facts_of(node)->route, text));
}

static int put_route(struct sk_buff *skb, const void *node, int type)
{
	return nla_put(skb, type, facts_of(node)->route.hops, facts_of(node)->route.path);
}

static int show_last_seen(char *buf, const void *node, u64 unused)
{
	return sysfs_emit(buf, "%lld\n", ibf_view_last_seen(node));
}

static int put_last_seen(struct sk_buff *skb, const void *node, int type)
{
	return nla_put_u64_64bit(skb, type, ibf_view_last_seen(node), ATTR(PAD));
}

static const struct ibf_firmware *firmware_of(const struct ibf_node_view *node)
{
	return &node->firmware;
}

static int show_fw_ver(char *buf, const void *node, u64 unused)
{
	char text[IBF_FW_TEXT_SIZE];

	return sysfs_emit(buf, "%s\n", ibf_firmware_text(firmware_of(node), text));
}

static int put_fw_ver(struct sk_buff *skb, const void *node, int type)
{
	char text[IBF_FW_TEXT_SIZE];

	return put_unless_empty(skb, type, ibf_firmware_text(firmware_of(node), text));
}

static int show_board_id(char *buf, const void *node, u64 unused)
{
	char text[IBF_DESC_SIZE + 1];

	return sysfs_emit(buf, "%s\n", ibf_desc_printable(firmware_of(node)->psid, text));
}

static int put_board_id(struct sk_buff *skb, const void *node, int type)
{
	return put_unless_empty(skb, type, firmware_of(node)->psid);
}

#define SWITCH_INFO(member) \
	.value = IBF_MEMBER(facts.extra.switch_info.member), IF_READ(SWITCH_INFO)

static struct ibf_column rows[] = {
	{ VALUE(info.guid), NUMBER(GUID), SHOW("node_guid", ibf_show_guid) },
	{ VALUE(info.sys_image_guid), NUMBER(SYS_IMAGE_GUID),
	  SHOW("sys_image_guid", ibf_show_guid) },
	{ VALUE(info.type), NUMBER(TYPE), SHOW("node_type", show_type) },
	{ PUT(DESC, put_desc), SHOW("node_desc", show_desc) },
	{ PUT(KEPT_DESC, put_kept_desc) },
	{ VALUE(info.vendor_id), NUMBER(VENDOR_ID), PRINT("vendor_id", "0x%06llx") },
	{ VALUE(info.device_id), NUMBER(DEVICE_ID), PRINT("device_id", "0x%04llx") },
	{ PUT(FW_VER, put_fw_ver), SHOW("fw_ver", show_fw_ver) },
	{ PUT(BOARD_ID, put_board_id), SHOW("board_id", show_board_id) },
	{ VALUE(info.num_ports), NUMBER(NUM_PORTS), PRINT("num_ports", "%llu") },
	{ VALUE(info.partition_cap), NUMBER(PARTITION_CAP) },
	{ VALUE(reachable), FLAG(REACHABLE), PRINT("reachable", "%llu") },
	{ VALUE(conflict), FLAG(CONFLICT), PRINT("conflict", "%llu") },
	{ PUT(LAST_SEEN, put_last_seen), SHOW("last_seen", show_last_seen) },
	{ PUT(ROUTE, put_route), SHOW("dr_path", show_route) },
	{ VALUE(route.hops), PRINT("hops", "%llu") },
	{ VALUE(info.port), NUMBER(ENTRY_PORT) },
	{ SWITCH_INFO(enhanced_port0), FLAG(ENHANCED_PORT0) },
	{ SWITCH_INFO(lifetime), NUMBER(LIFETIME) },
	{ SWITCH_INFO(linear_cap), NUMBER(LINEAR_FDB_CAP) },
	{ SWITCH_INFO(linear_top), NUMBER(LINEAR_FDB_TOP) },
	{ SWITCH_INFO(random_cap), NUMBER(RANDOM_FDB_CAP) },
	{ SWITCH_INFO(mcast_cap), NUMBER(MCAST_FDB_CAP) },
	{ SWITCH_INFO(mcast_top), NUMBER(MCAST_FDB_TOP) },
	{ SWITCH_INFO(partition_enforcement_cap), NUMBER(PARTITION_ENFORCEMENT_CAP) },
};

IBF_DEFINE_COLUMNS(ibf_node_columns, rows);
