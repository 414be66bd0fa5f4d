// SPDX-License-Identifier: GPL-2.0
/* Routes are computed from the links believed to work, so a detour costs no MAD. */
#include <linux/sched.h>

#include "visit.h"

static bool leads_to(const struct ibf_port *port, const struct ibf_node *node)
{
	return ibf_port_leads_on(port) && port->peer->node == node;
}

/* Returns false if a link on the way is gone. */
bool ibf_route_build(const struct ibf_node *node, struct ibf_route *route)
{
	memset(route, 0, sizeof(*route));
	route->hops = node->hops;
	for (; node->via; node = node->via->node) {
		if (!leads_to(node->via, node))
			return false;
		route->path[node->hops - 1] = node->via->num;
	}
	return true;
}

/* The port by which an intact route enters @node. */
u8 ibf_route_entry(const struct ibf_topology *topo, const struct ibf_node *node)
{
	return node->via ? node->via->peer->num : topo->root->num;
}

/* A switch, or the local node, has come within reach. Nothing about it is trusted. */
void ibf_route_attach(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via)
{
	struct ibf_port *port;

	node->routed = true;
	node->via = via;
	node->hops = via ? via->node->hops + 1 : 0;
	list_add_tail(&node->routed_entry, &sweep->topo->routed);
	ibf_topology_touch(sweep->topo, node);

	ibf_for_each_port(port, node) {
		ibf_sweep_want(sweep, port, IBF_WANT_REFRESH, true);
		/* Neighbours that gave up on it need not sit out their back-off. */
		if (port->peer && port->peer->silent && port->peer->peer == port)
			ibf_sweep_want(sweep, port->peer, IBF_WANT_LOOK, false);
	}
}

static void abandon_detoured_visits(struct ibf_sweep *sweep)
{
	struct ibf_visit *visit, *tmp;
	struct ibf_route route;

	list_for_each_entry_safe(visit, tmp, &sweep->visits, entry)
		if (!visit->node->routed || !ibf_route_build(visit->node, &route) ||
		    memcmp(&route, &visit->route, sizeof(route)) ||
		    ibf_route_entry(sweep->topo, visit->node) != visit->entry_port)
			ibf_visit_abandon(visit);
}

/* @port no longer leads to its peer. */
void ibf_route_break(struct ibf_sweep *sweep, struct ibf_port *port)
{
	if (port->peer->node->via != port)
		return;
	sweep->routes_stale = true;
	abandon_detoured_visits(sweep);
}

/* Moves @node from the old tree to the end of the new one. */
static void graft(struct ibf_sweep *sweep, struct ibf_node *node, struct ibf_port *via)
{
	bool was_at_limit = node->hops == IBF_MAX_HOPS;
	struct ibf_port *port;

	/* A parent that changed has perhaps changed its route, and so ours. */
	if (node->via != via || (via && via->node->changed))
		ibf_topology_touch(sweep->topo, node);
	if (node->via != via) {
		node->horizon = sweep->clock;
		node->doubts = 0;
	}
	node->routed = true;
	node->via = via;
	node->hops = via ? via->node->hops + 1 : 0;
	list_move_tail(&node->routed_entry, &sweep->topo->routed);
	ibf_sweep_requeue(sweep, node);

	if (was_at_limit && node->hops < IBF_MAX_HOPS)
		ibf_for_each_port(port, node)
			ibf_sweep_want(sweep, port, IBF_WANT_READ, true);
}

/* Breadth-first, in port order: routes are short, and the same graph gives the same ones. */
void ibf_route_rebuild(struct ibf_sweep *sweep)
{
	struct ibf_topology *topo = sweep->topo;
	struct ibf_node *node, *tmp;
	struct ibf_port *port;
	LIST_HEAD(unreached);

	list_splice_init(&topo->routed, &unreached);
	list_for_each_entry(node, &unreached, routed_entry)
		node->routed = false;
	if (topo->root)
		graft(sweep, topo->root->node, NULL);

	list_for_each_entry(node, &topo->routed, routed_entry) {
		ibf_for_each_port(port, node) {
			struct ibf_node *far;

			if (!ibf_port_leads_on(port))
				continue;
			far = port->peer->node;
			if (!far->routed && !list_empty(&far->routed_entry))
				graft(sweep, far, port);
		}
		cond_resched();
	}
	abandon_detoured_visits(sweep);

	list_for_each_entry(node, &unreached, routed_entry) {
		ibf_sweep_dismiss(sweep, node);
		node->via = NULL;
	}
	list_for_each_entry_safe(node, tmp, &unreached, routed_entry) {
		list_del_init(&node->routed_entry);
		ibf_learn_loss(sweep, node);
		cond_resched();
	}
	sweep->routes_stale = false;
}
