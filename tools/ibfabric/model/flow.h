/* SPDX-License-Identifier: GPL-2.0 */
/* Traffic on a link, between the last two rounds of counters, or in a period of the history. */
#ifndef IBFABRIC_MODEL_FLOW_H
#define IBFABRIC_MODEL_FLOW_H

#include "model/fabric.h"

/* One direction of a link: what @port sends. Rates are negative if not known. */
struct flow {
	const struct port *port;
	double bits, share, packets, wait;
	double peak_share, peak_wait;		/* only of a period */
	u64 span_us;
	bool load_saturated, wait_saturated;	/* not known, because the counter is full */
};

/* An estimate of what waiting costs, in percent of the link's rate, with ticks of @tick bytes. */
double flow_wait_share(const struct flow *flow, unsigned int tick);

/* Of a linked port, with gains. */
struct flow port_flow(const struct port *p);
/* Of a port with a peer and a log of traffic. */
struct flow port_past_flow(const struct port *p);

#endif
