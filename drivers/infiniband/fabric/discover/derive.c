// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/derive.h"
#include "discover/name.h"
#include "discover/route.h"

static bool speaks_for_itself(const struct ibf_port *port)
{
	return port->fresh && ibf_port_is_reached(port);
}

static struct ibf_port *mutual_peer(const struct ibf_port *port)
{
	return port->peer && port->peer->peer == port ? port->peer : NULL;
}

/* A lost node still shows the LID and the abilities that it last had. */
static bool was_read(const struct ibf_port *port)
{
	return port->valid || port->staged.has_info;
}

static void decode_link(struct ibf_port *port, struct ibf_link *link)
{
	struct ibf_port *end = ibf_end_port(port);

	ibf_link_decode(&port->info, was_read(end) ? &end->info : NULL, link);
}

static void derive_link(struct ibf_port *port, struct ibf_port_facts *facts)
{
	struct ibf_port *peer = mutual_peer(port);
	struct ibf_link far;

	decode_link(port, &facts->link);
	if (speaks_for_itself(port)) {
		facts->state = port->info.state;
		facts->phys_state = port->info.phys_state;
	} else if (peer && speaks_for_itself(peer) && !ibf_state_is_up(peer->info.state)) {
		facts->state = IB_FABRIC_PORT_DOWN;
	}

	if (facts->state == IB_FABRIC_PORT_UNKNOWN) {
		facts->link.width.active = IB_FABRIC_WIDTH_UNKNOWN;
		facts->link.speed.active = IB_FABRIC_SPEED_UNKNOWN;
		facts->degraded = IB_FABRIC_DEGRADED_UNKNOWN;
	} else if (facts->state == IB_FABRIC_PORT_DOWN ||
		   (!port->num && !port->node->extra.switch_info.enhanced_port0)) {
		facts->link.width.active = IB_FABRIC_WIDTH_NONE;
		facts->link.speed.active = IB_FABRIC_SPEED_NONE;
	} else if (port->linked && speaks_for_itself(peer)) {
		decode_link(peer, &far);
		facts->degraded = ibf_link_degraded(&facts->link, &far);
	} else if (port->num) {
		facts->degraded = IB_FABRIC_DEGRADED_UNKNOWN;
	}

	/* A link that is up does not lead to a port which was seen elsewhere since. */
	if (!ibf_state_is_up(facts->state))
		peer = port->peer;
	facts->peer = peer ? &peer->view : NULL;
}

static void derive_port(struct ibf_port *port)
{
	struct ibf_port *end = ibf_end_port(port);
	struct ibf_port_facts facts;

	memset(&facts, 0, sizeof(facts));
	facts.last_change = port->staged.last_change;
	facts.link_down_count = port->staged.link_down_count;
	facts.switch_down_count = port->staged.switch_down_count;
	facts.last_width = port->staged.last_width;
	facts.last_speed = port->staged.last_speed;

	facts.reached = ibf_port_is_reached(port);
	facts.peer_silent = port->silent;
	facts.twin_guid = port->twin ? port->twin->info.guid : 0;
	derive_link(port, &facts);

	facts.guid = end->guid;
	facts.has_address = was_read(end);
	facts.gid_prefix = end->info.gid_prefix;
	facts.cap_mask = end->info.cap_mask;
	facts.cap_mask2 = end->info.cap_mask2;
	facts.lid = end->info.lid;
	facts.sm_lid = end->info.sm_lid;
	facts.lmc = end->info.lmc;

	facts.has_info = was_read(port);
	facts.settings = port->info.settings;
	memcpy(&facts.extra, &port->info.extra, sizeof(facts.extra));
	memcpy(&port->staged, &facts, sizeof(facts));
}

static void tally_port(const struct ibf_port *port, struct ibf_tally *tally)
{
	bool joined = port->linked && ibf_port_is_reached(port->peer);
	bool dead_end = port->num && !joined && ibf_state_is_up(port->staged.state);

	if (!port->staged.reached)
		return;
	if (joined && ibf_port_names_link(port, port->peer))
		tally->links++;

	if (port->no_room || (dead_end && port->node->route.hops == IBF_MAX_HOPS)) {
		tally->truncated++;
	} else if (dead_end || !port->fresh || port->incomplete || port->silent) {
		tally->failures++;
		tally->timeouts += port->timed_out;
	}
}

static void tally_add(struct ibf_tally *sum, const struct ibf_tally *part, int sign)
{
	unsigned int type;

	for (type = 0; type < ARRAY_SIZE(sum->nodes); type++)
		sum->nodes[type] += sign * part->nodes[type];
	sum->links += sign * part->links;
	sum->failures += sign * part->failures;
	sum->timeouts += sign * part->timeouts;
	sum->truncated += sign * part->truncated;
}

static void derive_node(struct ibf_topology *topo, struct ibf_node *node)
{
	struct ibf_port *port;

	tally_add(&topo->tally, &node->commit.tally, -1);
	memset(&node->commit.tally, 0, sizeof(node->commit.tally));
	node->commit.reachable = ibf_node_is_reached(node);
	node->commit.tally.nodes[node->info.type] = node->commit.reachable;
	ibf_for_each_port(port, node) {
		if (node->commit.changed || (port->peer && port->peer->node->commit.changed))
			derive_port(port);
		tally_port(port, &node->commit.tally);
	}
	tally_add(&topo->tally, &node->commit.tally, 1);
}

/* A CA or router is reached by its nearest port. Returns where the route enters. */
static u8 derive_route(struct ibf_topology *topo, struct ibf_node *node, struct ibf_route *route)
{
	struct ibf_port *port, *best = NULL;

	if (node->route.routed) {
		ibf_route_build(node, route);
		return ibf_route_entry(topo, node);
	}

	ibf_for_each_port(port, node)
		if (port->staged.reached &&
		    (!best || port->peer->node->route.hops < best->peer->node->route.hops))
			best = port;
	ibf_route_build(best->peer->node, route);
	route->path[route->hops++] = best->peer->num;
	return best->num;
}

/* After ibf_derive(). A lost node keeps its last route. */
void ibf_derive_node_facts(struct ibf_topology *topo, struct ibf_node *node, time64_t unix_s,
			   struct ibf_node_facts *facts)
{
	const struct ibf_node_facts *old = &node->view.facts;

	memcpy(facts, old, sizeof(*facts));
	memcpy(&facts->info, &node->info, sizeof(facts->info));
	memcpy(&facts->extra, &node->extra, sizeof(facts->extra));
	strscpy_pad(facts->kept_desc, ibf_kept_desc(node) ?: "", sizeof(facts->kept_desc));
	facts->reachable = node->commit.reachable;
	facts->conflict = node->twins;
	facts->info.port = facts->reachable ? derive_route(topo, node, &facts->route) :
					      old->info.port;
	if (facts->reachable != old->reachable)
		facts->last_seen = facts->reachable ? unix_s : ibf_view_last_seen(&node->view);
}

/* A port's view also depends on its peer. */
static void add_neighbours(struct ibf_topology *topo)
{
	struct ibf_node *node;
	struct ibf_port *port;

	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		if (!node->commit.changed)
			continue;
		ibf_for_each_port(port, node)
			if (port->peer && list_empty(&port->peer->node->commit.dirty))
				list_add_tail(&port->peer->node->commit.dirty, &topo->dirty);
		cond_resched();
	}
}

/* Stages the facts of ports, and the tally. The sweep must have settled, or be stopped. */
void ibf_derive(struct ibf_topology *topo)
{
	struct ibf_node *node;

	/* A node that changed its shape was forgotten with its share still in the sum. */
	list_for_each_entry(node, &topo->forgotten, remembered)
		tally_add(&topo->tally, &node->commit.tally, -1);

	add_neighbours(topo);
	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		derive_node(topo, node);
		cond_resched();
	}
}
