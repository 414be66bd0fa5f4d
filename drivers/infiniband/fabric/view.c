// SPDX-License-Identifier: GPL-2.0
/* What readers are shown, derived from the beliefs of the nodes that changed. */
#include <linux/sched.h>

#include "diff.h"
#include "sweep.h"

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
	return port->valid || port->next.has_info;
}

static void decode_link(struct ibf_port *port, struct ibf_link *link)
{
	struct ibf_port *end = ibf_end_port(port);

	ibf_link_decode(&port->info, was_read(end) ? &end->info : NULL, link);
}

static void derive_link(struct ibf_port *port, struct ibf_port_view *view)
{
	struct ibf_port *peer = mutual_peer(port);
	struct ibf_link far;

	decode_link(port, &view->link);
	if (speaks_for_itself(port)) {
		view->state = port->info.state;
		view->phys_state = port->info.phys_state;
	} else if (peer && speaks_for_itself(peer) && !ibf_state_is_up(peer->info.state)) {
		view->state = IB_FABRIC_PORT_DOWN;
	}

	if (view->state == IB_FABRIC_PORT_UNKNOWN) {
		view->link.width.active = IB_FABRIC_WIDTH_UNKNOWN;
		view->link.speed.active = IB_FABRIC_SPEED_UNKNOWN;
		view->degraded = IB_FABRIC_DEGRADED_UNKNOWN;
	} else if (view->state == IB_FABRIC_PORT_DOWN ||
		   (!port->num && !port->node->switch_info.enhanced_port0)) {
		view->link.width.active = IB_FABRIC_WIDTH_NONE;
		view->link.speed.active = IB_FABRIC_SPEED_NONE;
	} else if (port->linked && speaks_for_itself(peer)) {
		decode_link(peer, &far);
		view->degraded = ibf_link_degraded(&view->link, &far);
	} else if (port->num) {
		view->degraded = IB_FABRIC_DEGRADED_UNKNOWN;
	}

	/* A link that is up does not lead to a port which was seen elsewhere since. */
	view->peer = ibf_state_is_up(view->state) ? peer : port->peer;
}

static void derive_port(struct ibf_port *port)
{
	struct ibf_port *end = ibf_end_port(port);
	struct ibf_port_view view;

	memset(&view, 0, sizeof(view));
	view.last_change = port->next.last_change;
	view.link_down_count = port->next.link_down_count;
	view.last_width = port->next.last_width;
	view.last_speed = port->next.last_speed;

	view.listed = true;
	view.reached = ibf_port_is_reached(port);
	view.peer_silent = port->silent;
	view.twin_guid = port->twin ? port->twin->info.guid : 0;
	derive_link(port, &view);

	view.guid = end->guid;
	view.has_address = was_read(end);
	view.gid_prefix = end->info.gid_prefix;
	view.cap_mask = end->info.cap_mask;
	view.cap_mask2 = end->info.cap_mask2;
	view.lid = end->info.lid;
	view.sm_lid = end->info.sm_lid;
	view.lmc = end->info.lmc;

	view.has_info = was_read(port);
	view.mtu = port->info.mtu;
	view.mtu_cap = port->info.mtu_cap;
	view.vl_cap = port->info.vl_cap;
	view.hoq_life = port->info.hoq_life;
	view.vl_stall_count = port->info.vl_stall_count;
	memcpy(&port->next, &view, sizeof(view));
}

static void tally_port(const struct ibf_port *port, struct ibf_tally *tally)
{
	bool joined = port->linked && ibf_port_is_reached(port->peer);
	bool dead_end = port->num && !joined && ibf_state_is_up(port->next.state);

	if (!port->next.reached)
		return;
	if (joined && ibf_port_names_link(port, port->peer))
		tally->links++;

	if (port->no_room || (dead_end && port->node->hops == IBF_MAX_HOPS)) {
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

	tally_add(&topo->tally, &node->tally, -1);
	memset(&node->tally, 0, sizeof(node->tally));
	node->reachable = ibf_node_is_reached(node);
	node->tally.nodes[node->info.type] = node->reachable;
	ibf_for_each_port(port, node) {
		derive_port(port);
		tally_port(port, &node->tally);
	}
	tally_add(&topo->tally, &node->tally, 1);
}

/* A CA or router is reached by its nearest port. Returns where the route enters. */
static u8 derive_route(struct ibf_topology *topo, struct ibf_node *node, struct ibf_route *route)
{
	struct ibf_port *port, *best = NULL;

	if (node->routed) {
		ibf_route_build(node, route);
		return ibf_route_entry(topo, node);
	}

	ibf_for_each_port(port, node)
		if (port->next.reached &&
		    (!best || port->peer->node->hops < best->peer->node->hops))
			best = port;
	ibf_route_build(best->peer->node, route);
	route->path[route->hops++] = best->peer->num;
	return best->num;
}

static void publish_port(struct ibf_topology *topo, struct ibf_port *port,
			 struct ibf_commit *commit)
{
	bool moved = !port->view.listed || port->view.peer != port->next.peer;

	if (!memcmp(&port->view, &port->next, sizeof(port->view)))
		return;
	if (moved)
		ibf_topology_mark_unsynced(topo, port->node);
	if (moved || port->view.state != port->next.state) {
		/* Whatever link_downed shows for this time has been told, or cannot be. */
		port->explained = topo->epoch;
		topo->seq++;
	}
	memcpy(&port->view, &port->next, sizeof(port->view));
	commit->changed = true;
}

static void publish_node(struct ibf_topology *topo, struct ibf_node *node,
			 struct ibf_commit *commit)
{
	struct ibf_node_view view;
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		publish_port(topo, port, commit);

	memcpy(&view, &node->view, sizeof(view));
	memcpy(&view.info, &node->info, sizeof(view.info));
	view.info.port = node->reachable ? derive_route(topo, node, &view.route) :
					   node->view.info.port;
	view.switch_info = node->switch_info;
	view.has_switch_info = node->has_switch_info;
	memcpy(view.desc, node->desc, sizeof(view.desc));
	view.listed = true;
	view.reachable = node->reachable;
	view.conflict = node->twins;
	if (view.reachable != node->view.reachable) {
		view.last_seen = view.reachable ? commit->now : ibf_node_last_seen(topo, node);
		topo->seq++;
	}

	commit->changed |= memcmp(&node->view, &view, sizeof(view)) != 0;
	memcpy(&node->view, &view, sizeof(view));
}

/* A port's view also depends on its peer. */
static void add_neighbours(struct ibf_topology *topo)
{
	struct ibf_node *node;
	struct ibf_port *port;

	list_for_each_entry(node, &topo->dirty, dirty) {
		if (!node->changed)
			continue;
		ibf_for_each_port(port, node)
			if (port->peer && list_empty(&port->peer->node->dirty))
				list_add_tail(&port->peer->node->dirty, &topo->dirty);
		cond_resched();
	}
}

/*
 * The sweep must have settled, or be stopped. All the work but the copying is
 * done before readers are locked out, and all of it is in proportion to the change.
 */
void ibf_view_commit(struct ibf_topology *topo, struct ibf_commit *commit)
{
	struct ibf_node *node, *tmp;
	unsigned int rank;

	for (rank = 0; rank < IBF_RANKS; rank++)
		INIT_LIST_HEAD(&commit->events[rank]);
	topo->epoch++;

	ibf_topology_expire(topo, commit->now - commit->retain_s, commit->max_ports);
	add_neighbours(topo);
	list_for_each_entry(node, &topo->dirty, dirty) {
		derive_node(topo, node);
		cond_resched();
	}
	if (commit->kind != IBF_COMMIT_OFFLINE)
		ibf_diff(topo, commit);

	down_write(&topo->lock);
	list_for_each_entry_safe(node, tmp, &topo->dirty, dirty) {
		if (node->reachable || node->view.listed)
			publish_node(topo, node, commit);
		/* What could not be compared offline must be when we are back. */
		if (commit->kind != IBF_COMMIT_OFFLINE) {
			node->changed = false;
			list_del_init(&node->dirty);
		}
		/* The first commit is the longest, and has no old picture to keep whole. */
		if (commit->kind == IBF_COMMIT_FIRST && rwsem_is_contended(&topo->lock)) {
			up_write(&topo->lock);
			down_write(&topo->lock);
		}
		cond_resched();
	}
	if (commit->kind == IBF_COMMIT_FIRST || commit->kind == IBF_COMMIT_WHOLE)
		topo->swept_at = commit->now;
	up_write(&topo->lock);

	/* A node that changed its shape was forgotten with its share still in the sum. */
	list_for_each_entry(node, &topo->forgotten, remembered) {
		tally_add(&topo->tally, &node->tally, -1);
		memset(&node->tally, 0, sizeof(node->tally));
		commit->changed |= node->view.listed;
	}
}
