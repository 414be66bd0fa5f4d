/* SPDX-License-Identifier: GPL-2.0 */
/* Each of these fills a zeroed object from one message of a dump. */
#ifndef IBFABRIC_SOURCE_DECODE_H
#define IBFABRIC_SOURCE_DECODE_H

#include <libmnl/libmnl.h>

#include "model/fabric.h"

/* What a port keeps in memory of its own, and so gets only on request. */
struct port_parts {
	bool route, counters, gains;
};

void decode_fabric(const struct nlmsghdr *nlh, struct fabric *f);
void decode_node(const struct nlmsghdr *nlh, struct node *n);
/* False, with nothing allocated, if @f does not have the port's node. */
bool decode_port(const struct nlmsghdr *nlh, const struct fabric *f, struct port_parts parts,
		 struct port *p);
/* Returns its IB_FABRIC_EVENT_A_VARIABLES, or NULL. */
const struct nlattr *decode_event(const struct nlmsghdr *nlh, struct event *e);

#endif
