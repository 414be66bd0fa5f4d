// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/name.h"
#include "discover/pace.h"
#include "discover/trigger.h"
#include "discover/visit.h"

#define SETTLING_DELAY_MS	100
#define MAX_RECHECKS		8	/* the delay doubles: 25 s in all */
#define ROUTE_COST		8	/* roughly, the MADs that check the way there */
#define PORTS_PER_COST		2048	/* the search for a GUID is charged too */

/* A name is asked for at each tick of half a minute, then each half minute, for two in all. */
#define EAGER_TICKS		6
#define LAST_TICK		24

void ibf_trigger_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent)
{
	if (!ibf_port_is_visited(port)) {
		if (!port->linked || !ibf_port_is_visited(port->peer))
			return;
		port = port->peer;
	}
	/* Routine triggers wait for a pause, so Reports cannot keep a slow node's visit going. */
	urgent &= !ibf_node_is_slow(port->node);
	if (urgent || !port->work.triggered)
		list_move_tail(&port->work.trigger, &sweep->triggers[urgent]);
	port->work.triggered |= want;
}

/* A switch's first visit reads its ports before the LID that it gave is believed. */
static bool has_lid(const struct ibf_node *node, u16 lid)
{
	const struct ibf_port *port0 = node->ports[0];

	return port0->info.lid == lid ||
	       (port0->work.busy && node->work.visit->probes[0].near.info.lid == lid);
}

static unsigned int trigger_switch(struct ibf_sweep *sweep, u16 lid)
{
	unsigned int cost = 0;
	struct ibf_node *node;
	struct ibf_port *port;

	list_for_each_entry(node, &sweep->topo->routed, route.entry) {
		if (!ibf_is_switch(node) || !has_lid(node, lid))
			continue;
		ibf_for_each_port(port, node) {
			cost += !port->work.triggered;
			ibf_trigger_port(sweep, port, IBF_WANT_READ, true);
		}
	}
	return cost;
}

static void trigger_end_port(struct ibf_sweep *sweep, u64 guid)
{
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, sweep->topo, 0) {
		/* The planes of an XDR port all have its GUID. */
		ibf_for_each_port(port, node) {
			if (port->guid == guid)
				ibf_trigger_port(sweep, port->peer ?: port,
						 IBF_WANT_READ | IBF_WANT_ROUTINE, true);
			if (ibf_is_switch(node))
				break;
		}
	}
}

/* @port is one that has a LID. No commit waits for a host that is still booting. */
static void trigger_desc(struct ibf_sweep *sweep, struct ibf_port *port)
{
	ibf_trigger_port(sweep, port, ibf_port_is_visited(port) ?
			 IBF_WANT_READ | IBF_WANT_REFRESH : IBF_WANT_LOOK, false);
}

static struct ibf_port *reached_port(const struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (ibf_port_is_reached(port))
			return port;
	return NULL;
}

/* Each IBF_NAME_TICK_MS, while some node is watched for its name. */
void ibf_trigger_names(struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	sweep->awaits_names = false;
	ibf_for_each_node_from(node, sweep->topo, 0) {
		u8 tick = node->work.name_tick;
		struct ibf_port *port = tick && ibf_awaits_name(node) ? reached_port(node) : NULL;

		if (port && (tick <= EAGER_TICKS || !(tick % EAGER_TICKS)))
			trigger_desc(sweep, port);
		node->work.name_tick = port && tick < LAST_TICK ? tick + 1 : 0;
		sweep->awaits_names |= node->work.name_tick != 0;
		cond_resched();
	}
}

static void trigger_renamed(struct ibf_sweep *sweep, u16 lid)
{
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, sweep->topo, 0) {
		port = ibf_next_port(node, 0);
		while (port && !(port->info.lid == lid && ibf_port_is_reached(port)))
			port = ibf_is_switch(node) ? NULL : ibf_next_port(node, port->num + 1);
		if (port)
			trigger_desc(sweep, port);
	}
}

/* Returns about how many MADs the Report is going to cost. */
unsigned int ibf_trigger_trap(struct ibf_sweep *sweep, const struct ibf_sa_message *msg)
{
	if (msg->lid)
		return trigger_switch(sweep, msg->lid) + ROUTE_COST;
	if (msg->port_guid)
		trigger_end_port(sweep, msg->port_guid);
	else if (msg->renamed_lid)
		trigger_renamed(sweep, msg->renamed_lid);
	else
		return 0;
	return ROUTE_COST + sweep->topo->nr_ports / PORTS_PER_COST;
}

void ibf_trigger_admit(struct ibf_sweep *sweep, bool urgent)
{
	struct ibf_port *port, *tmp;

	/* Whatever happened may have happened to the way there too. */
	sweep->clock++;
	list_for_each_entry_safe(port, tmp, &sweep->triggers[urgent], work.trigger) {
		/* No port is pressing: if the node proves slow, only its own news waits. */
		ibf_queue_port(sweep, port, port->work.triggered, false);
		if (urgent && ibf_port_is_visited(port))
			ibf_queue_set_urgent(sweep, port->node, true);
		port->work.triggered = 0;
		list_del_init(&port->work.trigger);
	}
}

/* Milliseconds until ibf_trigger_settling() is due; 0 if no link is on its way up. */
unsigned int ibf_trigger_settling_delay(const struct ibf_sweep *sweep)
{
	if (list_empty(&sweep->settling))
		return 0;
	return SETTLING_DELAY_MS <<
	       list_last_entry(&sweep->settling, struct ibf_port, work.settling)->work.rechecks;
}

void ibf_trigger_settling(struct ibf_sweep *sweep)
{
	struct ibf_port *port, *tmp;

	list_for_each_entry_safe(port, tmp, &sweep->settling, work.settling) {
		ibf_trigger_port(sweep, port, IBF_WANT_READ, true);
		if (++port->work.rechecks == MAX_RECHECKS)
			list_del_init(&port->work.settling);
	}
}
