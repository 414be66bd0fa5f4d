// SPDX-License-Identifier: GPL-2.0
#include "model/flow.h"
#include "model/link.h"
#include "model/names.h"
#include "model/traffic_log.h"

/* The least that a link carries for one count. A packet has LRH, BTH and two CRCs. */
#define WORD_BITS	32
#define PACKET_BITS	(26 * 8)
#define TICK_BITS	1

static bool is_saturated(const struct port *p, unsigned int counter)
{
	return port_gains_current(p) && counter_set_has(&p->counters->saturated, counter);
}

/* The module takes any fall for a reset, and gives the whole value as the gain. */
static bool may_have_fallen(const struct port *p, unsigned int counter)
{
	return gain_value(p->gains, counter) == counter_value(p->counters, counter);
}

static double capacity(const struct port *p)
{
	struct rate rate = link_rate(p);

	return data_rate(rate.width, rate.speed);
}

/* A counter that is stuck at its maximum gains nothing, however busy the link. */
static double per_second(const struct port *p, unsigned int counter, unsigned int bits)
{
	double most = capacity(p) ?: data_rate(IB_FABRIC_WIDTH_12X, IB_FABRIC_SPEED_XDR), rate;

	if (!port_gains_current(p) || !port_has_counter(p, counter) || is_saturated(p, counter))
		return -1;
	rate = gain_value(p->gains, counter) * 1e6 / p->gains->span_us;
	/* A span is timed by replies, so a full link may seem more than full. */
	if (!may_have_fallen(p, counter))
		most *= 2;
	return rate * bits <= most ? rate : -1;
}

/* By the sender's count, unless the receiver's is the better. */
static double sent(const struct port *p, unsigned int xmit, unsigned int rcv, unsigned int bits)
{
	double here = per_second(p, xmit, bits), there = per_second(p->peer, rcv, bits);

	if (here < 0 || (there >= 0 && may_have_fallen(p, xmit) && !may_have_fallen(p->peer, rcv)))
		return there;
	return here;
}

struct flow port_flow(const struct port *p)
{
	const struct gains *gains = p->gains ?: p->peer->gains;
	struct flow flow = {
		.port = p,
		.bits = WORD_BITS * sent(p, IB_FABRIC_COUNTER_XMIT_DATA, IB_FABRIC_COUNTER_RCV_DATA,
					 WORD_BITS),
		.packets = sent(p, IB_FABRIC_COUNTER_XMIT_PACKETS, IB_FABRIC_COUNTER_RCV_PACKETS,
				PACKET_BITS),
		.wait = per_second(p, IB_FABRIC_COUNTER_XMIT_WAIT, TICK_BITS),
		.wait_saturated = is_saturated(p, IB_FABRIC_COUNTER_XMIT_WAIT),
		.peak_share = -1,
		.peak_wait = -1,
		.span_us = gains ? gains->span_us : 0,
	};

	flow.share = capacity(p) && flow.bits >= 0 ? 100 * flow.bits / capacity(p) : -1;
	flow.load_saturated = flow.bits < 0 && is_saturated(p, IB_FABRIC_COUNTER_XMIT_DATA);
	return flow;
}

double flow_wait_share(const struct flow *flow, unsigned int tick)
{
	const struct port *p = flow->port;
	double rate = capacity(p) ?: data_rate(p->last_width, p->last_speed);

	return tick && rate && flow->wait >= 0 ? 100 * flow->wait * tick * 8 / rate : -1;
}

struct flow port_past_flow(const struct port *p)
{
	const struct traffic_log *log = p->traffic;

	return (struct flow){
		.port = p,
		.bits = traffic_mean(log, MEASURE_BITS),
		.share = traffic_mean(log, MEASURE_SHARE),
		.packets = traffic_mean(log, MEASURE_PACKETS),
		.wait = traffic_mean(log, MEASURE_WAIT),
		.peak_share = traffic_peak(log, MEASURE_SHARE),
		.peak_wait = traffic_peak(log, MEASURE_WAIT),
		.span_us = log->mean[MEASURE_BITS].known_ms * 1000,
		.wait_saturated = log->wait_saturated,
	};
}
