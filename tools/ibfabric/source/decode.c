// SPDX-License-Identifier: GPL-2.0
/* The module's netlink messages, into the model. */
#include <linux/genetlink.h>
#include <stddef.h>

#include "model/link.h"
#include "source/decode.h"

/* An attribute that is copied as it is into a member of the same size. */
struct field {
	u16 offset;
	u8 size;
	enum { NUMBER = 1, FLAG, STRING } kind;
};

#define FIELD(type, member, kind) \
	{ offsetof(struct type, member), sizeof(((struct type *)0)->member), kind }

static const struct field fabric_fields[] = {
	[IB_FABRIC_A_INDEX] = FIELD(fabric, index, NUMBER),
	[IB_FABRIC_A_STATUS] = FIELD(fabric, status, NUMBER),
	[IB_FABRIC_A_IBDEV] = FIELD(fabric, ibdev, STRING),
	[IB_FABRIC_A_IBPORT] = FIELD(fabric, ibport, NUMBER),
	[IB_FABRIC_A_SMI_IBDEV] = FIELD(fabric, smi_ibdev, STRING),
	[IB_FABRIC_A_SMI_IBPORT] = FIELD(fabric, smi_ibport, NUMBER),
	[IB_FABRIC_A_NODE_GUID] = FIELD(fabric, node_guid, NUMBER),
	[IB_FABRIC_A_PORT_GUID] = FIELD(fabric, port_guid, NUMBER),
	[IB_FABRIC_A_STANDBY_PORTS] = FIELD(fabric, standby_ports, NUMBER),
	[IB_FABRIC_A_GENERATION] = FIELD(fabric, sweep.generation, NUMBER),
	[IB_FABRIC_A_COUNTER_GENERATION] = FIELD(fabric, round.generation, NUMBER),
	[IB_FABRIC_A_TOPOLOGY_SEQ] = FIELD(fabric, topology_seq, NUMBER),
	[IB_FABRIC_A_EVENT_SEQ] = FIELD(fabric, event_seq, NUMBER),
	[IB_FABRIC_A_SWITCH_COUNT] = FIELD(fabric, switch_count, NUMBER),
	[IB_FABRIC_A_CA_COUNT] = FIELD(fabric, ca_count, NUMBER),
	[IB_FABRIC_A_ROUTER_COUNT] = FIELD(fabric, router_count, NUMBER),
	[IB_FABRIC_A_LINK_COUNT] = FIELD(fabric, link_count, NUMBER),
	[IB_FABRIC_A_START_TIME_MS] = FIELD(fabric, start_time_ms, NUMBER),
	[IB_FABRIC_A_SWEEP_INTERVAL_MS] = FIELD(fabric, sweep.interval_ms, NUMBER),
	[IB_FABRIC_A_SWEEP_TIME_MS] = FIELD(fabric, sweep.time_ms, NUMBER),
	[IB_FABRIC_A_SWEEP_DURATION_US] = FIELD(fabric, sweep.duration_us, NUMBER),
	[IB_FABRIC_A_SWEEP_FAILURES] = FIELD(fabric, sweep.failures, NUMBER),
	[IB_FABRIC_A_SWEEP_TIMEOUTS] = FIELD(fabric, sweep.timeouts, NUMBER),
	[IB_FABRIC_A_COUNTER_INTERVAL_MS] = FIELD(fabric, round.interval_ms, NUMBER),
	[IB_FABRIC_A_COUNTER_TIME_MS] = FIELD(fabric, round.time_ms, NUMBER),
	[IB_FABRIC_A_COUNTER_DURATION_US] = FIELD(fabric, round.duration_us, NUMBER),
	[IB_FABRIC_A_COUNTER_FAILURES] = FIELD(fabric, round.failures, NUMBER),
	[IB_FABRIC_A_COUNTER_TIMEOUTS] = FIELD(fabric, round.timeouts, NUMBER),
	[IB_FABRIC_A_SMP_SENT] = FIELD(fabric, smp.sent, NUMBER),
	[IB_FABRIC_A_SMP_RETRIED] = FIELD(fabric, smp.retried, NUMBER),
	[IB_FABRIC_A_SMP_TIMED_OUT] = FIELD(fabric, smp.timed_out, NUMBER),
	[IB_FABRIC_A_SMP_REFUSED] = FIELD(fabric, smp.refused, NUMBER),
	[IB_FABRIC_A_PMA_SENT] = FIELD(fabric, pma.sent, NUMBER),
	[IB_FABRIC_A_PMA_RETRIED] = FIELD(fabric, pma.retried, NUMBER),
	[IB_FABRIC_A_PMA_TIMED_OUT] = FIELD(fabric, pma.timed_out, NUMBER),
	[IB_FABRIC_A_PMA_REFUSED] = FIELD(fabric, pma.refused, NUMBER),
	[IB_FABRIC_A_TRAPS] = FIELD(fabric, traps, NUMBER),
	[IB_FABRIC_A_TRAP_REPORTS] = FIELD(fabric, trap_reports, NUMBER),
};

static const struct field node_fields[] = {
	[IB_FABRIC_NODE_A_GUID] = FIELD(node, guid, NUMBER),
	[IB_FABRIC_NODE_A_SYS_IMAGE_GUID] = FIELD(node, sys_image_guid, NUMBER),
	[IB_FABRIC_NODE_A_TYPE] = FIELD(node, type, NUMBER),
	[IB_FABRIC_NODE_A_VENDOR_ID] = FIELD(node, vendor_id, NUMBER),
	[IB_FABRIC_NODE_A_DEVICE_ID] = FIELD(node, device_id, NUMBER),
	[IB_FABRIC_NODE_A_NUM_PORTS] = FIELD(node, num_ports, NUMBER),
	[IB_FABRIC_NODE_A_PARTITION_CAP] = FIELD(node, partition_cap, NUMBER),
	[IB_FABRIC_NODE_A_REACHABLE] = FIELD(node, reachable, FLAG),
	[IB_FABRIC_NODE_A_CONFLICT] = FIELD(node, conflict, FLAG),
	[IB_FABRIC_NODE_A_LAST_SEEN] = FIELD(node, last_seen, NUMBER),
	[IB_FABRIC_NODE_A_ENHANCED_PORT0] = FIELD(node, enhanced_port0, FLAG),
	[IB_FABRIC_NODE_A_LIFETIME] = FIELD(node, lifetime, NUMBER),
	[IB_FABRIC_NODE_A_LINEAR_FDB_CAP] = FIELD(node, linear_fdb_cap, NUMBER),
	[IB_FABRIC_NODE_A_LINEAR_FDB_TOP] = FIELD(node, linear_fdb_top, NUMBER),
	[IB_FABRIC_NODE_A_RANDOM_FDB_CAP] = FIELD(node, random_fdb_cap, NUMBER),
	[IB_FABRIC_NODE_A_MCAST_FDB_CAP] = FIELD(node, mcast_fdb_cap, NUMBER),
	[IB_FABRIC_NODE_A_MCAST_FDB_TOP] = FIELD(node, mcast_fdb_top, NUMBER),
	[IB_FABRIC_NODE_A_PARTITION_ENFORCEMENT_CAP] =
		FIELD(node, partition_enforcement_cap, NUMBER),
};

static const struct field port_fields[] = {
	[IB_FABRIC_PORT_A_NUM] = FIELD(port, num, NUMBER),
	[IB_FABRIC_PORT_A_GUID] = FIELD(port, guid, NUMBER),
	[IB_FABRIC_PORT_A_STATE] = FIELD(port, state, NUMBER),
	[IB_FABRIC_PORT_A_PHYS_STATE] = FIELD(port, phys_state, NUMBER),
	[IB_FABRIC_PORT_A_WIDTH] = FIELD(port, width, NUMBER),
	[IB_FABRIC_PORT_A_WIDTH_ENABLED] = FIELD(port, width_enabled, NUMBER),
	[IB_FABRIC_PORT_A_WIDTH_SUPPORTED] = FIELD(port, width_supported, NUMBER),
	[IB_FABRIC_PORT_A_SPEED] = FIELD(port, speed, NUMBER),
	[IB_FABRIC_PORT_A_SPEED_ENABLED] = FIELD(port, speed_enabled, NUMBER),
	[IB_FABRIC_PORT_A_SPEED_SUPPORTED] = FIELD(port, speed_supported, NUMBER),
	[IB_FABRIC_PORT_A_DEGRADED] = FIELD(port, degraded, NUMBER),
	[IB_FABRIC_PORT_A_LAST_WIDTH] = FIELD(port, last_width, NUMBER),
	[IB_FABRIC_PORT_A_LAST_SPEED] = FIELD(port, last_speed, NUMBER),
	[IB_FABRIC_PORT_A_LID] = FIELD(port, lid, NUMBER),
	[IB_FABRIC_PORT_A_LMC] = FIELD(port, lmc, NUMBER),
	[IB_FABRIC_PORT_A_SM_LID] = FIELD(port, sm_lid, NUMBER),
	[IB_FABRIC_PORT_A_CAP_MASK] = FIELD(port, cap_mask, NUMBER),
	[IB_FABRIC_PORT_A_CAP_MASK2] = FIELD(port, cap_mask2, NUMBER),
	[IB_FABRIC_PORT_A_GID_PREFIX] = FIELD(port, gid_prefix, NUMBER),
	[IB_FABRIC_PORT_A_MTU] = FIELD(port, mtu, NUMBER),
	[IB_FABRIC_PORT_A_MTU_CAP] = FIELD(port, mtu_cap, NUMBER),
	[IB_FABRIC_PORT_A_VL_CAP] = FIELD(port, vl_cap, NUMBER),
	[IB_FABRIC_PORT_A_HOQ_LIFE] = FIELD(port, hoq_life, NUMBER),
	[IB_FABRIC_PORT_A_VL_STALL_COUNT] = FIELD(port, vl_stall_count, NUMBER),
	[IB_FABRIC_PORT_A_PEER_GUID] = FIELD(port, peer_guid, NUMBER),
	[IB_FABRIC_PORT_A_PEER_PORT] = FIELD(port, peer_num, NUMBER),
	[IB_FABRIC_PORT_A_PEER_SILENT] = FIELD(port, peer_silent, FLAG),
	[IB_FABRIC_PORT_A_LINK_DOWN_COUNT] = FIELD(port, link_down_count, NUMBER),
	[IB_FABRIC_PORT_A_LAST_CHANGE] = FIELD(port, last_change, NUMBER),
	[IB_FABRIC_PORT_A_CONFLICT_GUID] = FIELD(port, conflict_guid, NUMBER),
	[IB_FABRIC_PORT_A_PMA_STATUS] = FIELD(port, pma_status, NUMBER),
};

static const struct field event_fields[] = {
	[IB_FABRIC_EVENT_A_FABRIC] = FIELD(event, fabric, NUMBER),
	[IB_FABRIC_EVENT_A_SEQ] = FIELD(event, seq, NUMBER),
	[IB_FABRIC_EVENT_A_TIME_MS] = FIELD(event, time_ms, NUMBER),
	[IB_FABRIC_EVENT_A_TYPE] = FIELD(event, type, NUMBER),
	[IB_FABRIC_EVENT_A_GENERATION] = FIELD(event, generation, NUMBER),
	[IB_FABRIC_EVENT_A_NODES_LOST] = FIELD(event, nodes_lost, NUMBER),
	[IB_FABRIC_EVENT_A_HELD_BACK] = FIELD(event, held_back, FLAG),
	[IB_FABRIC_EVENT_A_DROPPED] = FIELD(event, dropped, NUMBER),
	[IB_FABRIC_EVENT_A_NODE_GUID] = FIELD(event, node_guid, NUMBER),
	[IB_FABRIC_EVENT_A_NODE_TYPE] = FIELD(event, node_type, NUMBER),
	[IB_FABRIC_EVENT_A_NODE_DESC] = FIELD(event, node_desc, STRING),
	[IB_FABRIC_EVENT_A_PORT] = FIELD(event, port, NUMBER),
	[IB_FABRIC_EVENT_A_PEER_GUID] = FIELD(event, peer_guid, NUMBER),
	[IB_FABRIC_EVENT_A_PEER_TYPE] = FIELD(event, peer_type, NUMBER),
	[IB_FABRIC_EVENT_A_PEER_DESC] = FIELD(event, peer_desc, STRING),
	[IB_FABRIC_EVENT_A_PEER_PORT] = FIELD(event, peer_port, NUMBER),
	[IB_FABRIC_EVENT_A_STATE] = FIELD(event, state, NUMBER),
	[IB_FABRIC_EVENT_A_OLD_STATE] = FIELD(event, old_state, NUMBER),
	[IB_FABRIC_EVENT_A_WIDTH] = FIELD(event, width, NUMBER),
	[IB_FABRIC_EVENT_A_SPEED] = FIELD(event, speed, NUMBER),
	[IB_FABRIC_EVENT_A_OLD_WIDTH] = FIELD(event, old_width, NUMBER),
	[IB_FABRIC_EVENT_A_OLD_SPEED] = FIELD(event, old_speed, NUMBER),
	[IB_FABRIC_EVENT_A_DEGRADED] = FIELD(event, degraded, NUMBER),
	[IB_FABRIC_EVENT_A_SWITCH_LOST] = FIELD(event, switch_lost, FLAG),
	[IB_FABRIC_EVENT_A_FLAPS] = FIELD(event, flaps, NUMBER),
};

/* Fill @object, and leave every attribute below @num_attrs in @attrs. */
static void decode(const struct nlmsghdr *nlh, const struct field *fields, size_t num_fields,
		   void *object, const struct nlattr **attrs, size_t num_attrs)
{
	const char *at = mnl_nlmsg_get_payload_offset(nlh, GENL_HDRLEN);
	const char *end = mnl_nlmsg_get_payload_tail(nlh);

	/* By hand, since libmnl's accessors are five calls for each of millions of these. */
	while (end - at >= NLA_HDRLEN) {
		const struct nlattr *attr = (const void *)at;
		unsigned int type = attr->nla_type & NLA_TYPE_MASK;
		int len = attr->nla_len - NLA_HDRLEN;
		const char *payload = at + NLA_HDRLEN;
		const struct field *field;
		char *member;

		if (len < 0 || len > end - payload)
			break;
		at += NLA_ALIGN(attr->nla_len);
		if (type < num_attrs)
			attrs[type] = attr;
		if (type >= num_fields)
			continue;
		field = &fields[type];
		member = (char *)object + field->offset;
		if (field->kind == NUMBER && len == field->size)
			memcpy(member, payload, len);
		else if (field->kind == STRING)
			memcpy(member, payload, MIN(len, field->size - 1));
		else if (field->kind == FLAG)
			*(bool *)member = true;
	}
}

static u64 number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(u8):
		return mnl_attr_get_u8(attr);
	case sizeof(u32):
		return mnl_attr_get_u32(attr);
	case sizeof(u64):
		return mnl_attr_get_u64(attr);
	default:
		return 0;
	}
}

static struct route *decode_route(const struct nlattr *hops, const struct nlattr *entry_port)
{
	size_t len = hops ? mnl_attr_get_payload_len(hops) : 0;
	struct route *route;

	if (!hops || len > MAX_HOPS)
		return NULL;
	route = xcalloc(1, sizeof(*route) + len);
	route->hops = len;
	route->entry_port = number(entry_port);
	memcpy(route->hop, mnl_attr_get_payload(hops), len);
	return route;
}

/* Returns the mask of those present. */
static u32 decode_counters(const struct nlattr *nest, u64 *values)
{
	const struct nlattr *attr;
	u32 present = 0;

	mnl_attr_for_each_nested(attr, nest) {
		unsigned int counter = mnl_attr_get_type(attr);

		if (counter != IB_FABRIC_COUNTER_PAD && counter < NUM_COUNTERS) {
			values[counter] = number(attr);
			present |= BIT(counter);
		}
	}
	return present;
}

void decode_fabric(const struct nlmsghdr *nlh, struct fabric *f)
{
	decode(nlh, fabric_fields, ARRAY_SIZE(fabric_fields), f, NULL, 0);
	snprintf(f->name, sizeof(f->name), "fabric%u", f->index);
}

void decode_node(const struct nlmsghdr *nlh, struct node *n)
{
	const struct nlattr *attrs[__IB_FABRIC_NODE_A_MAX] = {}, *desc;

	decode(nlh, node_fields, ARRAY_SIZE(node_fields), n, attrs, ARRAY_SIZE(attrs));
	desc = attrs[IB_FABRIC_NODE_A_DESC];
	n->desc = must(desc ? strndup(mnl_attr_get_str(desc), mnl_attr_get_payload_len(desc)) :
			      strdup(""));
	n->route = decode_route(attrs[IB_FABRIC_NODE_A_ROUTE], attrs[IB_FABRIC_NODE_A_ENTRY_PORT]);
}

bool decode_port(const struct nlmsghdr *nlh, const struct fabric *f, struct port_parts parts,
		 struct port *p)
{
	const struct nlattr *attrs[__IB_FABRIC_PORT_A_MAX] = {};
	const struct nlattr *counters;

	decode(nlh, port_fields, ARRAY_SIZE(port_fields), p, attrs, ARRAY_SIZE(attrs));
	p->node = fabric_node(f, number(attrs[IB_FABRIC_PORT_A_NODE_GUID]));
	if (!p->node)
		return false;
	if (parts.route)
		p->route = decode_route(attrs[IB_FABRIC_PORT_A_ROUTE],
					attrs[IB_FABRIC_PORT_A_ENTRY_PORT]);
	counters = attrs[IB_FABRIC_PORT_A_COUNTERS];
	if (counters && parts.counters) {
		p->counters = xcalloc(1, sizeof(*p->counters));
		p->counters->present = decode_counters(counters, p->counters->value);
		p->counters->saturated = number(attrs[IB_FABRIC_PORT_A_COUNTERS_SATURATED]);
		p->counters->age_ms = number(attrs[IB_FABRIC_PORT_A_COUNTERS_AGE_MS]);
	}
	if (p->counters && parts.gains && number(attrs[IB_FABRIC_PORT_A_GAINS_SPAN_US])) {
		p->gains = xcalloc(1, sizeof(*p->gains));
		p->gains->span_us = number(attrs[IB_FABRIC_PORT_A_GAINS_SPAN_US]);
		if (attrs[IB_FABRIC_PORT_A_GAINS])
			decode_counters(attrs[IB_FABRIC_PORT_A_GAINS], p->gains->value);
	}
	return true;
}

void decode_event(const struct nlmsghdr *nlh, struct event *e)
{
	decode(nlh, event_fields, ARRAY_SIZE(event_fields), e, NULL, 0);
}
