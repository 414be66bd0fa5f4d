// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/route.h"

static bool leads_to(const struct ibf_port *port, const struct ibf_node *node)
{
	return ibf_port_leads_on(port) && port->peer->node == node;
}

/* Returns false if a link on the way is gone. */
bool ibf_route_build(const struct ibf_node *node, struct ibf_route *route)
{
	memset(route, 0, sizeof(*route));
	route->hops = node->route.hops;
	for (; node->route.via; node = node->route.via->node) {
		if (!leads_to(node->route.via, node))
			return false;
		route->path[node->route.hops - 1] = node->route.via->num;
	}
	return true;
}

/* The port by which an intact route enters @node. */
u8 ibf_route_entry(const struct ibf_topology *topo, const struct ibf_node *node)
{
	return node->route.via ? node->route.via->peer->num : topo->root->num;
}

/* Does the route to @node leave by @port? */
bool ibf_route_passes(const struct ibf_node *node, const struct ibf_port *port)
{
	while (node->route.via && node->route.via != port)
		node = node->route.via->node;
	return node->route.via;
}

static bool is_behind(const struct ibf_node *node, const struct ibf_node *gate)
{
	while (node != gate && node->route.via)
		node = node->route.via->node;
	return node == gate;
}

/* Looks through several cables of one switch may be failing at the same time. */
static bool is_a_way(const struct ibf_port *port)
{
	return ibf_port_leads_on(port) && !(port->work.busy && port->work.unanswered);
}

/* Would a switch, or a host's port, be lost if @port fell silent? */
bool ibf_route_is_only_way(const struct ibf_topology *topo, const struct ibf_port *port)
{
	const struct ibf_node *far;
	struct ibf_node *node;
	struct ibf_port *in;

	if (!ibf_port_leads_on(port))
		return false;
	if (!ibf_port_is_visited(port->peer))
		return true;
	far = port->peer->node;
	if (is_behind(port->node, far))
		return false;
	list_for_each_entry(node, &topo->routed, route.entry) {
		if (!is_behind(node, far))
			continue;
		ibf_for_each_port(in, node)
			if (in->linked && in->peer != port && is_a_way(in->peer) &&
			    !is_behind(in->peer->node, far))
				return false;
	}
	return true;
}

/* A switch, or the local node, has come within reach. Nothing about it is trusted. */
void ibf_route_attach(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via)
{
	struct ibf_port *port;

	node->route.routed = true;
	node->route.via = via;
	node->route.hops = via ? via->node->route.hops + 1 : 0;
	list_add_tail(&node->route.entry, &sweep->topo->routed);
	sweep->attached_in = sweep->topo->epoch;
	ibf_topology_touch(sweep->topo, node);

	ibf_for_each_port(port, node) {
		ibf_queue_port(sweep, port, IBF_WANT_REFRESH, true);
		/* Neighbours that gave up on it need not sit out their back-off. */
		if (port->peer && port->peer->silent && port->peer->peer == port)
			ibf_queue_port(sweep, port->peer, IBF_WANT_LOOK, false);
	}
}

/* @port no longer leads to its peer. */
void ibf_route_break(struct ibf_sweep *sweep, struct ibf_port *port)
{
	if (port->peer->node->route.via != port)
		return;
	sweep->routes_stale = true;
	sweep->route_broken = true;
}

/* Moves @node from the old tree to the end of the new one. */
static void graft(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via)
{
	bool was_at_limit = node->route.hops == IBF_MAX_HOPS;
	struct ibf_port *port;

	/* A parent that changed has perhaps changed its route, and so ours. */
	if (node->route.via != via || (via && via->node->commit.changed))
		ibf_topology_touch(sweep->topo, node);
	if (node->route.via != via) {
		node->work.horizon = sweep->clock;
		node->work.doubts = 0;
	}
	node->route.routed = true;
	node->route.via = via;
	node->route.hops = via ? via->node->route.hops + 1 : 0;
	list_move_tail(&node->route.entry, &sweep->topo->routed);
	ibf_queue_node(sweep, node);

	if (was_at_limit && node->route.hops < IBF_MAX_HOPS)
		ibf_for_each_port(port, node)
			ibf_queue_port(sweep, port, IBF_WANT_READ, true);
}

/*
 * Breadth-first, in port order: routes are short, and the same graph gives the
 * same ones. Nodes that no route reaches any more are moved to @unreached.
 */
void ibf_route_rebuild(struct ibf_sweep *sweep, struct list_head *unreached)
{
	struct ibf_topology *topo = sweep->topo;
	struct ibf_node *node;
	struct ibf_port *port;

	list_splice_init(&topo->routed, unreached);
	list_for_each_entry(node, unreached, route.entry)
		node->route.routed = false;
	if (topo->root)
		graft(sweep, topo->root->node, NULL);

	list_for_each_entry(node, &topo->routed, route.entry) {
		ibf_for_each_port(port, node) {
			struct ibf_node *far;

			if (!ibf_port_leads_on(port))
				continue;
			far = port->peer->node;
			if (!far->route.routed && !list_empty(&far->route.entry))
				graft(sweep, far, port);
		}
		cond_resched();
	}
}
