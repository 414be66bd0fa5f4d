// SPDX-License-Identifier: GPL-2.0
#include <net/netlink.h>

#include "export/message.h"
#include "export/node_columns.h"
#include "export/port_columns.h"
#include "wire/keys.h"

/* Each function below defines ATTR() to spell its own set of attributes. */
#define U8(name, value)		nla_put_u8(skb, ATTR(name), value)
#define U32(name, value)	nla_put_u32(skb, ATTR(name), value)
#define U64(name, value)	nla_put_u64_64bit(skb, ATTR(name), value, ATTR(PAD))
#define STRING(name, value)	nla_put_string(skb, ATTR(name), value)
#define FLAG(name, value)	((value) && nla_put_flag(skb, ATTR(name)))

#define ATTR(name)	IB_FABRIC_A_##name

static int put_passes(struct sk_buff *skb, const struct ibf_summary *s)
{
	return U64(GENERATION, s->sweep.generation) ||
	       (s->sweep.ended_ms && U64(SWEEP_TIME_MS, s->sweep.ended_ms)) ||
	       U64(SWEEP_DURATION_US, s->sweep.duration_us) ||
	       U32(SWEEP_FAILURES, s->sweep.failures) ||
	       U32(SWEEP_TIMEOUTS, s->sweep.timeouts) ||
	       U64(COUNTER_GENERATION, s->round.generation) ||
	       (s->round.ended_ms && U64(COUNTER_TIME_MS, s->round.ended_ms)) ||
	       U64(COUNTER_DURATION_US, s->round.duration_us) ||
	       U32(COUNTER_FAILURES, s->round.failures) ||
	       U32(COUNTER_TIMEOUTS, s->round.timeouts);
}

static int put_traffic(struct sk_buff *skb, struct ibf_stats *stats)
{
	struct ibf_stat smp = ibf_stats_total(stats, IBF_LANE_SMP);
	struct ibf_stat pma = ibf_stats_total(stats, IBF_LANE_PMA);

	return U64(SMP_SENT, smp.sent) || U64(SMP_RETRIED, smp.retried) ||
	       U64(SMP_TIMED_OUT, smp.timed_out) || U64(SMP_REFUSED, smp.refused) ||
	       U64(PMA_SENT, pma.sent) || U64(PMA_RETRIED, pma.retried) ||
	       U64(PMA_TIMED_OUT, pma.timed_out) || U64(PMA_REFUSED, pma.refused) ||
	       U8(TRAPS, READ_ONCE(stats->traps)) ||
	       U64(TRAP_REPORTS, atomic64_read(&stats->reports));
}

static int put_view(struct sk_buff *skb, const struct ibf_view *view)
{
	const struct ibf_observer *observer = &view->observer;
	const struct ibf_tally *tally = &view->summary.tally;

	return U8(STATUS, view->summary.status) || U32(TOPOLOGY_SEQ, view->seq) ||
	       STRING(IBDEV, observer->lanes[IBF_LANE_PMA].ibdev) ||
	       U32(IBPORT, observer->lanes[IBF_LANE_PMA].port) ||
	       STRING(SMI_IBDEV, observer->lanes[IBF_LANE_SMP].ibdev) ||
	       U32(SMI_IBPORT, observer->lanes[IBF_LANE_SMP].port) ||
	       U64(NODE_GUID, observer->node_guid) || U64(PORT_GUID, observer->port_guid) ||
	       U32(SWITCH_COUNT, tally->nodes[IB_FABRIC_NODE_SWITCH]) ||
	       U32(CA_COUNT, tally->nodes[IB_FABRIC_NODE_CA]) ||
	       U32(ROUTER_COUNT, tally->nodes[IB_FABRIC_NODE_ROUTER]) ||
	       U32(LINK_COUNT, tally->links) || put_passes(skb, &view->summary);
}

static int put_key_source(struct sk_buff *skb)
{
	char dir[IB_FABRIC_KEY_DIR_SIZE];
	u32 count = ibf_keys_describe(dir);

	return count && (U32(KEY_COUNT, count) || STRING(KEY_DIR, dir));
}

int ibf_put_fabric(struct sk_buff *skb, struct ibf_export *ex)
{
	u64 event_seq;
	int full;

	ibf_view_lock(ex->view);
	full = U32(INDEX, ex->index) || put_view(skb, ex->view);
	ibf_view_unlock(ex->view);
	mutex_lock(&ex->ring.lock);
	event_seq = ex->ring.last;
	mutex_unlock(&ex->ring.lock);

	return full || U64(EVENT_SEQ, event_seq) || U64(START_TIME_MS, ex->started_ms) ||
	       U32(STANDBY_PORTS, READ_ONCE(ex->standby_ports)) ||
	       U32(SWEEP_INTERVAL_MS, ibf_config(ex->config, sweep_interval_ms)) ||
	       U32(COUNTER_INTERVAL_MS, ibf_config(ex->config, counter_interval_ms)) ||
	       put_key_source(skb) || put_traffic(skb, ex->stats);
}

int ibf_put_node(struct sk_buff *skb, const struct ibf_node_view *node)
{
	return ibf_columns_put(skb, &ibf_node_columns, node);
}

#undef ATTR
#define ATTR(name)	IB_FABRIC_PORT_A_##name

static int put_value(struct sk_buff *skb, unsigned int id, u64 value)
{
	return nla_put_u64_64bit(skb, id, value, IB_FABRIC_COUNTER_PAD);
}

static int put_values(struct sk_buff *skb, const struct ibf_counters *counters)
{
	struct nlattr *nest = nla_nest_start(skb, ATTR(COUNTERS));
	unsigned int id;

	if (!nest)
		return -EMSGSIZE;
	ibf_for_each_any_counter(id)
		if (ibf_has_counter(counters, id) &&
		    put_value(skb, id, ibf_counter_value(counters, id)))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_gains(struct sk_buff *skb, const struct ibf_counters *counters)
{
	struct nlattr *nest = nla_nest_start(skb, ATTR(GAINS));
	unsigned int id;

	if (!nest)
		return -EMSGSIZE;
	ibf_for_each_counter(id)
		if (ibf_has_counter(counters, id) && ibf_counter_gain(counters, id) &&
		    put_value(skb, id, ibf_counter_gain(counters, id)))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return U64(GAINS_SPAN_US, counters->gain_span_us);
}

static int put_saturated(struct sk_buff *skb, const struct ibf_counters *counters)
{
	DECLARE_BITMAP(saturated, IBF_ALL_COUNTERS);
	struct nlattr *nest;
	unsigned int id;

	if (U32(COUNTERS_SATURATED, lower_32_bits(counters->reading.saturated[0])))
		return -EMSGSIZE;
	ibf_counters_saturated(counters, saturated);
	if (bitmap_empty(saturated, IBF_ALL_COUNTERS))
		return 0;

	nest = nla_nest_start(skb, ATTR(SATURATED));
	if (!nest)
		return -EMSGSIZE;
	for_each_set_bit(id, saturated, IBF_ALL_COUNTERS)
		if (nla_put_flag(skb, id))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_counters(struct sk_buff *skb, const struct ibf_counters *counters)
{
	if (!counters->read_at)
		return 0;
	return put_values(skb, counters) || put_saturated(skb, counters) ||
	       U64(COUNTERS_AGE_MS, ktime_ms_delta(ktime_get(), counters->read_at)) ||
	       (counters->gain_span_us && put_gains(skb, counters));
}

int ibf_put_port(struct sk_buff *skb, const struct ibf_port_view *port, bool with_counters)
{
	return ibf_columns_put(skb, &ibf_port_columns, port) ||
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
	       (event->type == IB_FABRIC_EVENT_NODE_RENAMED &&
		STRING(OLD_DESC, event->peer.desc)) ||
	       (ibf_event_is_link(event) && put_link_event(skb, event));
}

int ibf_put_uevent(struct sk_buff *skb, const struct kobj_uevent_env *env)
{
	return nla_put(skb, ATTR(VARIABLES), env->buflen, env->buf);
}
