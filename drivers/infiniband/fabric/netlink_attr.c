// SPDX-License-Identifier: GPL-2.0
#include <net/netlink.h>

#include "netlink.h"
#include "params.h"

/* Each function below defines ATTR() to spell its own set of attributes. */
#define U8(name, value)		nla_put_u8(skb, ATTR(name), value)
#define U16(name, value)	nla_put_u16(skb, ATTR(name), value)
#define U32(name, value)	nla_put_u32(skb, ATTR(name), value)
#define U64(name, value)	nla_put_u64_64bit(skb, ATTR(name), value, ATTR(PAD))
#define STRING(name, value)	nla_put_string(skb, ATTR(name), value)
#define FLAG(name, value)	((value) && nla_put_flag(skb, ATTR(name)))

#define ATTR(name)	IB_FABRIC_A_##name

static int put_passes(struct sk_buff *skb, const struct ibf_summary *s)
{
	return U64(GENERATION, s->sweep.generation) ||
	       U32(SWEEP_INTERVAL_MS, ibf_param(sweep_interval_ms)) ||
	       (s->sweep.ended_ms && U64(SWEEP_TIME_MS, s->sweep.ended_ms)) ||
	       U64(SWEEP_DURATION_US, s->sweep.duration_us) ||
	       U32(SWEEP_FAILURES, s->sweep.failures) ||
	       U32(SWEEP_TIMEOUTS, s->sweep.timeouts) ||
	       U64(COUNTER_GENERATION, s->round.generation) ||
	       U32(COUNTER_INTERVAL_MS, ibf_param(counter_interval_ms)) ||
	       (s->round.ended_ms && U64(COUNTER_TIME_MS, s->round.ended_ms)) ||
	       U64(COUNTER_DURATION_US, s->round.duration_us) ||
	       U32(COUNTER_FAILURES, s->round.failures) ||
	       U32(COUNTER_TIMEOUTS, s->round.timeouts);
}

static int put_traffic(struct sk_buff *skb, struct ibf_fabric *fabric)
{
	struct ibf_stat smp = ibf_stats_total(&fabric->stats, false);
	struct ibf_stat pma = ibf_stats_total(&fabric->stats, true);

	return U64(SMP_SENT, smp.sent) || U64(SMP_RETRIED, smp.retried) ||
	       U64(SMP_TIMED_OUT, smp.timed_out) || U64(SMP_REFUSED, smp.refused) ||
	       U64(PMA_SENT, pma.sent) || U64(PMA_RETRIED, pma.retried) ||
	       U64(PMA_TIMED_OUT, pma.timed_out) || U64(PMA_REFUSED, pma.refused) ||
	       U8(TRAPS, READ_ONCE(fabric->trap.status)) ||
	       U64(TRAP_REPORTS, atomic64_read(&fabric->trap.reports));
}

int ibf_put_fabric(struct sk_buff *skb, struct ibf_fabric *fabric)
{
	struct ibf_summary s;
	u32 topology_seq;
	u64 event_seq;

	down_read(&fabric->topo.lock);
	s = fabric->summary;
	topology_seq = fabric->topo.seq;
	up_read(&fabric->topo.lock);
	mutex_lock(&fabric->events.lock);
	event_seq = fabric->events.last;
	mutex_unlock(&fabric->events.lock);

	return U32(INDEX, fabric->index) || U8(STATUS, s.status) ||
	       STRING(IBDEV, s.lanes[IBF_LANE_PMA].ibdev) ||
	       U32(IBPORT, s.lanes[IBF_LANE_PMA].port) ||
	       STRING(SMI_IBDEV, s.lanes[IBF_LANE_SMP].ibdev) ||
	       U32(SMI_IBPORT, s.lanes[IBF_LANE_SMP].port) ||
	       U64(NODE_GUID, s.node_guid) || U64(PORT_GUID, s.port_guid) ||
	       U32(STANDBY_PORTS, s.standby_ports) ||
	       U32(TOPOLOGY_SEQ, topology_seq) || U64(EVENT_SEQ, event_seq) ||
	       U32(SWITCH_COUNT, s.tally.nodes[IB_FABRIC_NODE_SWITCH]) ||
	       U32(CA_COUNT, s.tally.nodes[IB_FABRIC_NODE_CA]) ||
	       U32(ROUTER_COUNT, s.tally.nodes[IB_FABRIC_NODE_ROUTER]) ||
	       U32(LINK_COUNT, s.tally.links) || U64(START_TIME_MS, fabric->started_ms) ||
	       put_passes(skb, &s) || put_traffic(skb, fabric);
}

#undef ATTR
#define ATTR(name)	IB_FABRIC_NODE_A_##name

static int put_switch_info(struct sk_buff *skb, const struct ibf_switch_info *info)
{
	return FLAG(ENHANCED_PORT0, info->enhanced_port0) || U8(LIFETIME, info->lifetime) ||
	       U16(LINEAR_FDB_CAP, info->linear_cap) || U16(LINEAR_FDB_TOP, info->linear_top) ||
	       U16(RANDOM_FDB_CAP, info->random_cap) ||
	       U16(MCAST_FDB_CAP, info->mcast_cap) || U16(MCAST_FDB_TOP, info->mcast_top) ||
	       U16(PARTITION_ENFORCEMENT_CAP, info->partition_enforcement_cap);
}

int ibf_put_node(struct sk_buff *skb, const struct ibf_topology *topo, const struct ibf_node *node)
{
	const struct ibf_node_view *view = &node->view;
	const struct ibf_node_info *info = &view->info;

	return U64(GUID, info->guid) || U64(SYS_IMAGE_GUID, info->sys_image_guid) ||
	       U8(TYPE, info->type) || STRING(DESC, view->desc) ||
	       U32(VENDOR_ID, info->vendor_id) || U16(DEVICE_ID, info->device_id) ||
	       U8(NUM_PORTS, info->num_ports) || U16(PARTITION_CAP, info->partition_cap) ||
	       FLAG(REACHABLE, view->reachable) || FLAG(CONFLICT, view->conflict) ||
	       U64(LAST_SEEN, ibf_node_last_seen(topo, node)) ||
	       nla_put(skb, ATTR(ROUTE), view->route.hops, view->route.path) ||
	       U8(ENTRY_PORT, info->port) ||
	       (view->has_switch_info && put_switch_info(skb, &view->switch_info));
}

#undef ATTR
#define ATTR(name)	IB_FABRIC_PORT_A_##name

/* A CA does not forward, so each of its ports has a route of its own. */
static int put_port_route(struct sk_buff *skb, const struct ibf_port *port)
{
	const struct ibf_node_view *node = &port->node->view;
	const struct ibf_port *peer = port->view.peer;
	struct ibf_route route = node->route;
	u8 entry = node->info.port;

	if (!ibf_is_switch(port->node) && entry != port->num) {
		if (!port->view.reached || !peer || peer->node->view.route.hops == IBF_MAX_HOPS)
			return 0;
		route = peer->node->view.route;
		route.path[route.hops++] = peer->num;
		entry = port->num;
	}
	return nla_put(skb, ATTR(ROUTE), route.hops, route.path) || U8(ENTRY_PORT, entry);
}

static int put_link(struct sk_buff *skb, const struct ibf_port_view *view)
{
	const struct ibf_link *link = &view->link;

	return U8(STATE, view->state) || U8(PHYS_STATE, view->phys_state) ||
	       U8(WIDTH, link->width.active) || U16(WIDTH_ENABLED, link->width.enabled) ||
	       U16(WIDTH_SUPPORTED, link->width.supported) ||
	       U8(SPEED, link->speed.active) || U16(SPEED_ENABLED, link->speed.enabled) ||
	       U16(SPEED_SUPPORTED, link->speed.supported) || U8(DEGRADED, view->degraded) ||
	       (view->last_width &&
		(U8(LAST_WIDTH, view->last_width) || U8(LAST_SPEED, view->last_speed))) ||
	       (view->peer &&
		(U64(PEER_GUID, view->peer->node->info.guid) || U8(PEER_PORT, view->peer->num))) ||
	       FLAG(PEER_SILENT, view->peer_silent) ||
	       (view->twin_guid && U64(CONFLICT_GUID, view->twin_guid)) ||
	       U32(LINK_DOWN_COUNT, view->link_down_count) || U64(LAST_CHANGE, view->last_change);
}

static int put_address(struct sk_buff *skb, const struct ibf_port_view *view)
{
	return U16(LID, view->lid) || U8(LMC, view->lmc) || U16(SM_LID, view->sm_lid) ||
	       U32(CAP_MASK, view->cap_mask) || U16(CAP_MASK2, view->cap_mask2) ||
	       U64(GID_PREFIX, view->gid_prefix);
}

static int put_settings(struct sk_buff *skb, const struct ibf_port_view *view)
{
	return U8(MTU, view->mtu) || U8(MTU_CAP, view->mtu_cap) || U8(VL_CAP, view->vl_cap) ||
	       U8(HOQ_LIFE, view->hoq_life) || U8(VL_STALL_COUNT, view->vl_stall_count);
}

static int put_values(struct sk_buff *skb, int type, const u64 *values, u32 mask, bool zeros)
{
	struct nlattr *nest = nla_nest_start(skb, type);
	unsigned int id;

	if (!nest)
		return -EMSGSIZE;
	ibf_for_each_counter(id)
		if ((mask & BIT(id)) && (zeros || values[id]) &&
		    nla_put_u64_64bit(skb, id, values[id], IB_FABRIC_COUNTER_PAD))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_counters(struct sk_buff *skb, const struct ibf_counters *counters)
{
	u32 mask = ibf_counters_mask(counters);

	if (!mask)
		return 0;
	return put_values(skb, ATTR(COUNTERS), counters->reading.value, mask, true) ||
	       U32(COUNTERS_SATURATED, counters->reading.saturated) ||
	       U64(COUNTERS_AGE_MS, ktime_ms_delta(ktime_get(), counters->read_at)) ||
	       (counters->gain_span_us &&
		(put_values(skb, ATTR(GAINS), counters->gain, mask, false) ||
		 U64(GAINS_SPAN_US, counters->gain_span_us)));
}

int ibf_put_port(struct sk_buff *skb, const struct ibf_port *port, bool with_counters)
{
	const struct ibf_port_view *view = &port->view;

	return U64(NODE_GUID, port->node->info.guid) || U8(NUM, port->num) ||
	       U64(GUID, view->guid) || put_link(skb, view) || put_port_route(skb, port) ||
	       (view->has_address && put_address(skb, view)) ||
	       (view->has_info && put_settings(skb, view)) ||
	       U8(PMA_STATUS, port->counters.status) ||
	       (with_counters && put_counters(skb, &port->counters));
}

#undef ATTR
#define ATTR(name)	IB_FABRIC_EVENT_A_##name

static int put_link_event(struct sk_buff *skb, const struct ibf_event *event)
{
	const struct ibf_event_end *peer = &event->peer;

	return U8(PORT, event->node.port) ||
	       (peer->guid && (U64(PEER_GUID, peer->guid) || U8(PEER_TYPE, peer->type) ||
			       STRING(PEER_DESC, peer->desc) || U8(PEER_PORT, peer->port))) ||
	       U8(STATE, event->state) || U8(OLD_STATE, event->old_state) ||
	       U8(WIDTH, event->width) || U8(SPEED, event->speed) ||
	       (event->old_width &&
		(U8(OLD_WIDTH, event->old_width) || U8(OLD_SPEED, event->old_speed))) ||
	       U8(DEGRADED, event->degraded) || FLAG(SWITCH_LOST, event->switch_lost) ||
	       (event->type == IB_FABRIC_EVENT_LINK_FLAP && U32(FLAPS, event->count));
}

int ibf_put_event(struct sk_buff *skb, u32 index, const struct ibf_event *event)
{
	const struct ibf_event_end *node = &event->node;

	return U32(FABRIC, index) || U64(SEQ, event->seq) || U64(TIME_MS, event->time_ms) ||
	       U8(TYPE, event->type) || U64(GENERATION, event->generation) ||
	       U32(NODES_LOST, event->nodes_lost) || FLAG(HELD_BACK, event->held_back) ||
	       (event->type == IB_FABRIC_EVENT_OVERFLOW && U32(DROPPED, event->count)) ||
	       (node->guid && (U64(NODE_GUID, node->guid) || U8(NODE_TYPE, node->type) ||
			       STRING(NODE_DESC, node->desc))) ||
	       (ibf_event_is_link(event) && put_link_event(skb, event));
}
