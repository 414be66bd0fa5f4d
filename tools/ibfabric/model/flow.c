// SPDX-License-Identifier: GPL-2.0
#include "model/flow.h"
#include "model/link.h"
#include "model/names.h"

/* A counter that is stuck at its maximum gains nothing, however busy the link. */
static double per_second(const struct port *p, unsigned int counter)
{
	if (!p->gains || !port_has_counter(p, counter) || !port_counters_fresh(p) ||
	    counter_set_has(&p->counters->saturated, counter))
		return -1;
	return p->gains->value[counter] * 1e6 / p->gains->span_us;
}

static double sent(const struct port *p, unsigned int xmit, unsigned int rcv)
{
	double rate = per_second(p, xmit);

	return rate >= 0 ? rate : per_second(p->peer, rcv);
}

struct flow port_flow(const struct port *p)
{
	struct rate rate = link_rate(p);
	double capacity = data_rate(rate.width, rate.speed);
	struct flow flow = {
		.port = p,
		.bits = 32 * sent(p, IB_FABRIC_COUNTER_XMIT_DATA, IB_FABRIC_COUNTER_RCV_DATA),
		.packets = sent(p, IB_FABRIC_COUNTER_XMIT_PACKETS, IB_FABRIC_COUNTER_RCV_PACKETS),
		.wait = per_second(p, IB_FABRIC_COUNTER_XMIT_WAIT),
	};

	flow.share = capacity && flow.bits >= 0 ? 100 * flow.bits / capacity : -1;
	return flow;
}
