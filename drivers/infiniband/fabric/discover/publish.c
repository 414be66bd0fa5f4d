// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/derive.h"
#include "discover/inspect.h"
#include "discover/outage.h"
#include "discover/publish.h"

static bool is_same_link(const struct ibf_port_facts *a, const struct ibf_port_facts *b)
{
	return a->peer == b->peer && a->link_down_count == b->link_down_count &&
	       a->link.width.active == b->link.width.active &&
	       a->link.speed.active == b->link.speed.active;
}

/* Returns whether the port's facts changed. */
static bool publish_port(struct ibf_topology *topo, struct ibf_port *port)
{
	const struct ibf_port_facts *staged = &port->staged;
	struct ibf_port_facts *facts = &port->view.facts;
	bool moved = !port->shown || facts->peer != staged->peer;

	if (!moved && !memcmp(facts, staged, sizeof(*facts)))
		return false;
	if (moved)
		ibf_topology_mark_unsynced(topo, port->node);
	/* Its switch may have been off meanwhile, or its link another. */
	if ((moved && facts->peer) ||
	    (facts->state == IB_FABRIC_PORT_UNKNOWN && staged->state && !ibf_port_faces_root(port)))
		ibf_outages_excuse(&port->history.outages, topo->epoch);
	if (!is_same_link(facts, staged))
		ibf_inspection_link_changed(topo, port, ibf_state_is_up(staged->state));
	memcpy(facts, staged, sizeof(*facts));
	port->shown = true;
	return true;
}

static bool publish_node(struct ibf_topology *topo, struct ibf_node *node, time64_t unix_s)
{
	const struct ibf_port_view **link = &node->view.ports;
	struct ibf_node_facts facts;
	struct ibf_port *port;
	bool changed = false;

	ibf_for_each_port(port, node) {
		changed |= publish_port(topo, port);
		*link = &port->view;
		link = &port->view.next;
	}

	ibf_derive_node_facts(topo, node, unix_s, &facts);
	if (facts.reachable != node->view.facts.reachable ||
	    strcmp(ibf_facts_name(&facts), ibf_facts_name(&node->view.facts)))
		ibf_topology_mark_unsynced(topo, node);
	changed |= memcmp(&node->view.facts, &facts, sizeof(facts)) != 0;
	memcpy(&node->view.facts, &facts, sizeof(facts));

	if (!node->commit.shown)
		ibf_guid_insert(&topo->view.nodes, &node->view.entry, node->info.guid);
	node->commit.shown = true;
	return changed;
}

static void publish_nodes(struct ibf_topology *topo, struct ibf_commit *commit)
{
	struct ibf_view *view = &topo->view;
	struct ibf_node *node, *tmp;

	/* These first: a node that changed its shape has a successor with its GUID. */
	list_for_each_entry(node, &topo->forgotten, remembered) {
		if (!node->commit.shown)
			continue;
		rb_erase(&node->view.entry.rb, &view->nodes);
		commit->changed = true;
	}

	list_for_each_entry_safe(node, tmp, &topo->dirty, commit.dirty) {
		if (node->commit.reachable || node->commit.shown)
			commit->changed |= publish_node(topo, node, commit->unix_s);
		/* What could not be compared offline must be when we are back. */
		if (commit->kind != IBF_COMMIT_OFFLINE) {
			node->commit.changed = false;
			list_del_init(&node->commit.dirty);
		}
		/* The first commit is the longest, and its readers are told "starting". */
		if (commit->kind == IBF_COMMIT_FIRST && rwsem_is_contended(&view->lock)) {
			view->seq++;
			up_write(&view->lock);
			down_write(&view->lock);
		}
		cond_resched();
	}
}

/**
 * ibf_publish() - change what readers see, all in one step
 * @topo: the graph
 * @summary: the new one
 * @commit: one that has just been derived; NULL if the nodes stay as they are
 */
void ibf_publish(struct ibf_topology *topo, const struct ibf_summary *summary,
		 struct ibf_commit *commit)
{
	struct ibf_view *view = &topo->view;
	bool changed, new_routes;

	down_write(&view->lock);
	if (commit)
		publish_nodes(topo, commit);
	changed = (commit && commit->changed) || view->summary.status != summary->status;
	view->summary = *summary;

	/* A route means nothing without the port that it starts from. */
	new_routes = commit && commit->kind != IBF_COMMIT_OFFLINE;
	if (new_routes || RB_EMPTY_ROOT(&view->nodes)) {
		changed |= memcmp(&view->observer, &topo->observer, sizeof(view->observer)) != 0;
		memcpy(&view->observer, &topo->observer, sizeof(view->observer));
	}
	view->seq += changed;
	up_write(&view->lock);
}

/* Readers learn of it together with the first routes that start there. */
void ibf_stage_observer(struct ibf_topology *topo, const struct ibf_observer *observer)
{
	down_write(&topo->view.lock);
	memcpy(&topo->observer, observer, sizeof(*observer));
	up_write(&topo->view.lock);
}

/* Returns whether a name changed. */
static bool rename_lanes(struct ibf_observer *observer, u32 ibdev_index, const char *name)
{
	bool changed = false;
	enum ibf_lane lane;

	for (lane = 0; lane < IBF_LANES; lane++) {
		if (!observer->lanes[lane].port || observer->lanes[lane].ibdev_index != ibdev_index)
			continue;
		changed |= strcmp(observer->lanes[lane].ibdev, name) != 0;
		strscpy_pad(observer->lanes[lane].ibdev, name, IB_DEVICE_NAME_MAX);
	}
	return changed;
}

/* Anyone may call it. It stays the same port, so its routes stay good. */
void ibf_rename_observer(struct ibf_topology *topo, u32 ibdev_index, const char *name)
{
	down_write(&topo->view.lock);
	rename_lanes(&topo->observer, ibdev_index, name);
	topo->view.seq += rename_lanes(&topo->view.observer, ibdev_index, name);
	up_write(&topo->view.lock);
}
