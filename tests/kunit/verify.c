// SPDX-License-Identifier: GPL-2.0
/* What must hold of the graph whatever was answered, and of the views if the truth was. */
#include "discover/route.h"
#include "rig.h"

#define CHECK_NODE(rig, node, condition) \
	CHECK(rig, condition, "node %llx \"%s\"", (node)->info.guid, (node)->extra.desc)
#define CHECK_PORT(rig, port, condition) \
	CHECK(rig, condition, "port %u of %llx \"%s\"", (port)->num, (port)->node->info.guid, \
	      (port)->node->extra.desc)

static void verify_port(struct rig *rig, const struct ibf_port *port)
{
	const struct ibf_port *peer = port->peer, *shown = ibf_facts_peer(&port->view.facts);

	CHECK_PORT(rig, port, !peer || (peer != port && !peer->node->forgotten));
	CHECK_PORT(rig, port, !shown || (!shown->node->forgotten && shown->shown));
	CHECK_PORT(rig, port, !port->twin || !port->twin->forgotten);
	CHECK_PORT(rig, port, !port->linked || (peer && peer->linked && peer->peer == port));
	CHECK_PORT(rig, port, !ibf_state_is_up(port->view.facts.state) || !shown ||
		   shown->view.facts.peer == &port->view);
	CHECK_PORT(rig, port, port->view.facts.reached == ibf_port_is_reached(port));
	CHECK_PORT(rig, port, port->view.facts.reached || !ibf_state_is_up(port->view.facts.state));
}

/* Whenever readers can look, the summary is that of the nodes that they see. */
void verify_published(struct rig *rig)
{
	const struct ibf_view *view = &rig->topo->view;
	u32 nodes[IB_FABRIC_NODE_ROUTER + 1] = {}, all = 0;
	const struct ibf_node_view *node;

	if (view->seq == rig->verified_seq || view->summary.status == IB_FABRIC_STATUS_STARTING)
		return;
	rig->verified_seq = view->seq;
	for (node = ibf_view_from(view, 0); node; node = ibf_view_next(node)) {
		nodes[node->facts.info.type] += node->facts.reachable;
		all += node->facts.reachable;
	}
	CHECK(rig, !all == (view->summary.status == IB_FABRIC_STATUS_OFFLINE),
	      "%u nodes are reachable in status %u", all, view->summary.status);
	CHECK(rig, !memcmp(nodes, view->summary.tally.nodes, sizeof(nodes)), "a stale summary");
}

/* Every running sum equals a recount. */
void verify_commit(struct rig *rig)
{
	u32 ports = 0, remembered = 0, twins = 0, ends = 0, failures = 0;
	u32 nodes[IB_FABRIC_NODE_ROUTER + 1] = {};
	struct ibf_topology *topo = rig->topo;
	struct ibf_route route;
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, topo, 0) {
		u32 before = ports;

		ibf_for_each_port(port, node) {
			verify_port(rig, port);
			ports++;
			remembered += !list_empty(&node->remembered);
			twins += !!port->twin;
			ends += port->linked && port->view.facts.reached &&
				port->peer->view.facts.reached;
		}
		twins -= node->twins;
		failures += node->commit.tally.failures;
		nodes[node->info.type] += node->view.facts.reachable;
		CHECK_NODE(rig, node, node->nr_ports == ports - before);
		CHECK_NODE(rig, node, node->view.facts.reachable == ibf_node_is_reached(node));
		CHECK_NODE(rig, node, !node->route.routed || ibf_route_build(node, &route));
		CHECK_NODE(rig, node, !topo->root ||
			   node->view.facts.reachable == list_empty(&node->remembered));
	}

	CHECK(rig, ports == topo->nr_ports, "%u ports, not %u", ports, topo->nr_ports);
	CHECK(rig, remembered == topo->nr_remembered_ports, "%u remembered ports", remembered);
	CHECK(rig, !twins && failures == topo->tally.failures, "%u failures", failures);
	CHECK(rig, ends == 2 * topo->tally.links, "%u ends of %u links", ends, topo->tally.links);
	CHECK(rig, !memcmp(nodes, topo->tally.nodes, sizeof(nodes)), "the nodes are miscounted");
}

/* No work is left, and deriving every view anew changes none. */
void verify_idle(struct rig *rig)
{
	unsigned int events = rig->nr_events;
	struct ibf_sweep *sweep = &rig->schedule.sweep;
	bool changed = rig->changed;
	u32 retain_s = rig->config.retain_s;
	struct ibf_tally tally = rig->topo->tally;
	struct ibf_node *node;
	struct ibf_port *port;

	CHECK(rig, !sweep->nr_due && !sweep->nr_urgent && !sweep->nr_visits &&
	      !rig->schedule.round.nr_jobs && ibf_inspection_is_done(&rig->schedule.inspection),
	      "work is counted");
	CHECK(rig, list_empty(&sweep->ready[0]) && list_empty(&sweep->ready[1]) &&
	      list_empty(&sweep->stranded) && list_empty(&sweep->claims), "work is listed");
	ibf_for_each_node_from(node, rig->topo, 0) {
		CHECK_NODE(rig, node,
			   !node->work.due && !node->work.visit && !node->work.in_flight &&
			   !node->work.pins);
		ibf_for_each_port(port, node)
			CHECK_PORT(rig, port, !port->work.busy && !port->work.want &&
				   !port->work.triggered && list_empty(&port->work.waiters));
		ibf_topology_touch(rig->topo, node);
	}

	rig->changed = false;
	rig->config.retain_s = INT_MAX;
	ibf_schedule_commit(&rig->schedule, IBF_COMMIT_PARTIAL);
	CHECK(rig, !rig->changed && rig->nr_events == events, "a view was out of date");
	CHECK(rig, !memcmp(&tally, &rig->topo->tally, sizeof(tally)), "the tally was out of date");
	rig->changed = changed;
	rig->config.retain_s = retain_s;
}

static bool is_same(const struct ibf_port_view *port, const struct fake_port *real)
{
	return port && port->num == real->num && port->node->facts.info.guid == real->node->guid;
}

static void verify_link(struct rig *rig, const struct ibf_port *port, const struct fake_port *real)
{
	const struct ibf_port_facts *view = &port->view.facts;
	bool both = fake_is_reached(&rig->fake, real->peer);
	u8 degraded = (real->width < IB_FABRIC_WIDTH_4X ? IB_FABRIC_DEGRADED_WIDTH : 0) |
		      (real->speed < IB_FABRIC_SPEED_EDR ? IB_FABRIC_DEGRADED_SPEED : 0);

	CHECK_PORT(rig, port, view->link.width.active == real->width);
	CHECK_PORT(rig, port, view->link.speed.active == real->speed);
	CHECK_PORT(rig, port, is_same(view->peer, real->peer) || (!both && !view->peer) ||
		   (real->deaf && real->peer->deaf && !view->peer));
	if (real->deaf && real->peer->deaf)
		return;
	CHECK_PORT(rig, port, view->degraded == (both ? degraded : IB_FABRIC_DEGRADED_UNKNOWN));
}

static void verify_port_view(struct rig *rig, struct ibf_node *node, const struct fake_port *real)
{
	const struct ibf_port *port = node->ports[real->num];
	const struct ibf_port_view *peer = port ? port->view.facts.peer : NULL;

	if (!fake_is_reached(&rig->fake, real)) {
		/* Only a port that is down can be spoken for. */
		if (port)
			CHECK_PORT(rig, port, !port->view.facts.reached &&
				   (port->view.facts.state == UNKNOWN ||
				    (port->view.facts.state == DOWN && peer &&
				     peer->facts.state == DOWN)));
		return;
	}

	port = rig_port(rig, real);
	CHECK_PORT(rig, port, port->view.facts.reached);
	CHECK_PORT(rig, port, port->view.facts.state == real->state);
	CHECK_PORT(rig, port, port->view.facts.guid == fake_port_guid(real));
	CHECK_PORT(rig, port, port->view.facts.lid == fake_end_port(real)->lid);
	if (real->peer) {
		verify_link(rig, port, real);
		return;
	}
	CHECK_PORT(rig, port, !ibf_link_rate(&port->view.facts.link));
	if (peer && peer->facts.peer == &port->view && !peer->facts.reached)
		CHECK_PORT(rig, port, peer->facts.state == DOWN);
}

static void verify_node_view(struct rig *rig, const struct fake_node *real)
{
	struct ibf_node *node = ibf_topology_find(rig->topo, real->guid);
	const struct fake_port *port;

	if (real->hops < 0) {
		if (!node)
			return;
		CHECK_NODE(rig, node, !node->view.facts.reachable);
		if (node->info.num_ports != real->num_ports || node->info.type != real->type)
			return;
	} else {
		node = rig_node(rig, real);
		CHECK_NODE(rig, node, node->view.facts.reachable);
		CHECK_NODE(rig, node, !node->view.facts.conflict);
		CHECK_NODE(rig, node, node->view.facts.info.type == real->type &&
			   node->view.facts.info.num_ports == real->num_ports);
		CHECK_NODE(rig, node, !strcmp(node->view.facts.extra.desc, real->desc));
		port = fake_follow(&rig->fake, node->view.facts.route.path,
				   node->view.facts.route.hops);
		CHECK_NODE(rig, node, port == &real->ports[node->view.facts.info.port]);
		CHECK_NODE(rig, node, node->view.facts.route.hops == real->hops);
	}
	fake_for_each_port(port, real)
		verify_port_view(rig, node, port);
}

/* The views show the fake fabric, as far as it can be reached, and nothing else. */
void verify_views(struct rig *rig)
{
	u32 nodes[IB_FABRIC_NODE_ROUTER + 1] = {};
	struct fake_node *real;
	unsigned int i;

	CHECK(rig, !rig_is_blind(rig), "the local port was given up");
	fake_survey(&rig->fake);
	fake_for_each_node(real, &rig->fake, i) {
		verify_node_view(rig, real);
		nodes[real->type] += real->hops >= 0;
	}
	CHECK(rig, !memcmp(nodes, rig->topo->tally.nodes, sizeof(nodes)), "a node too many");
}

/* The same for a fabric in which all answer, so that its status must be "ok". */
void verify_healthy(struct rig *rig)
{
	const struct ibf_tally *tally = &rig->topo->tally;
	unsigned int i, ends = 0;
	struct fake_node *node;
	struct fake_port *port;

	verify_views(rig);
	fake_for_each_node(node, &rig->fake, i)
		fake_for_each_port(port, node)
			ends += port->peer && fake_is_reached(&rig->fake, port);
	CHECK(rig, 2 * tally->links == ends, "%u links, not %u", tally->links, ends / 2);
	CHECK(rig, !tally->failures && !tally->truncated, "%u failures, %u truncated",
	      tally->failures, tally->truncated);
}

/* The local port and each switch: a NodeInfo, and a PortInfo for all ports but the way in. */
unsigned int quiet_cost(struct rig *rig)
{
	struct fake_node *node;
	unsigned int i, cost = 2;

	fake_survey(&rig->fake);
	fake_for_each_node(node, &rig->fake, i)
		if (fake_is_switch(node) && node->hops >= 0)
			cost += 1 + node->num_ports;
	return cost;
}
