// SPDX-License-Identifier: GPL-2.0
/*
 * A trap or a counter only says where to look. Hints wait in lists, where
 * repeats merge, until the scheduler admits them; otherwise a steady stream of
 * them would keep the sweep from ever settling.
 */
#include "visit.h"

#define SETTLING_DELAY_MS	100
#define MAX_RECHECKS		8	/* the delay doubles: 25 s in all */
#define ROUTE_COST		8	/* roughly, the MADs that check the way there */
#define PORTS_PER_COST		2048	/* the search for a GUID is charged too */

void ibf_hint_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent)
{
	if (!ibf_port_is_visited(port)) {
		if (!port->linked || !ibf_port_is_visited(port->peer))
			return;
		port = port->peer;
	}
	if (urgent || !port->hint)
		list_move_tail(&port->hinted, &sweep->hints[urgent]);
	port->hint |= want;
}

/* A switch's first visit reads its ports before the LID that it gave is believed. */
static bool has_lid(const struct ibf_node *node, u16 lid)
{
	const struct ibf_port *port0 = node->ports[0];

	return port0->info.lid == lid || (port0->busy && node->visit->findings[0].info.lid == lid);
}

static unsigned int hint_switch(struct ibf_sweep *sweep, u16 lid)
{
	unsigned int cost = 0;
	struct ibf_node *node;
	struct ibf_port *port;

	list_for_each_entry(node, &sweep->topo->routed, routed_entry) {
		if (!ibf_is_switch(node) || !has_lid(node, lid))
			continue;
		ibf_for_each_port(port, node) {
			cost += !port->hint;
			ibf_hint_port(sweep, port, IBF_WANT_READ, true);
		}
	}
	return cost;
}

static void hint_end_port(struct ibf_sweep *sweep, u64 guid)
{
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, sweep->topo, 0) {
		port = ibf_next_port(node, 0);
		while (port && port->guid != guid)
			port = ibf_is_switch(node) ? NULL : ibf_next_port(node, port->num + 1);
		if (!port)
			continue;

		if (!ibf_is_switch(node) && port->peer)
			port = port->peer;
		ibf_hint_port(sweep, port, IBF_WANT_READ | IBF_WANT_ROUTINE, true);
		return;
	}
}

/* Returns about how many MADs the Report is going to cost. */
unsigned int ibf_hint_trap(struct ibf_sweep *sweep, const struct ibf_sa_message *msg)
{
	if (msg->lid)
		return hint_switch(sweep, msg->lid) + ROUTE_COST;
	if (msg->port_guid)
		hint_end_port(sweep, msg->port_guid);
	return ROUTE_COST + sweep->topo->nr_ports / PORTS_PER_COST;
}

void ibf_hint_admit(struct ibf_sweep *sweep, bool urgent)
{
	struct ibf_port *port, *tmp;

	/* Whatever happened may have happened to the way there too. */
	sweep->clock++;
	list_for_each_entry_safe(port, tmp, &sweep->hints[urgent], hinted) {
		ibf_sweep_want(sweep, port, port->hint, urgent);
		port->hint = 0;
		list_del_init(&port->hinted);
	}
}

/* Milliseconds until ibf_hint_settling() is due; 0 if no link is on its way up. */
unsigned int ibf_hint_settling_delay(const struct ibf_sweep *sweep)
{
	if (list_empty(&sweep->settling))
		return 0;
	return SETTLING_DELAY_MS <<
	       list_last_entry(&sweep->settling, struct ibf_port, settling)->rechecks;
}

void ibf_hint_settling(struct ibf_sweep *sweep)
{
	struct ibf_port *port, *tmp;

	list_for_each_entry_safe(port, tmp, &sweep->settling, settling) {
		ibf_hint_port(sweep, port, IBF_WANT_READ, true);
		if (++port->rechecks == MAX_RECHECKS)
			list_del_init(&port->settling);
	}
}
