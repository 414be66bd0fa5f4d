// SPDX-License-Identifier: GPL-2.0
/*
 * Events compare what is known now with what was last known, so nothing is
 * ever concluded from silence. Ports hold the old picture in view, and the new
 * one in next.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "diff.h"

#define UNKNOWN	IB_FABRIC_PORT_UNKNOWN
#define ACTIVE	IB_FABRIC_PORT_ACTIVE

/* A link, named by its first end. The second is NULL if it never answered. */
struct cable {
	struct ibf_port *end[2];
	u8 old_state, state;
};

#define for_each_end(port, cable, i) for (i = 0; i < 2 && (port = (cable)->end[i]); i++)

static struct cable make_cable(struct ibf_port *a, struct ibf_port *b)
{
	struct cable cable = { .end = { a, b } };

	if (b && !ibf_port_names_link(a, b))
		swap(cable.end[0], cable.end[1]);
	return cable;
}

/* The lower of two states, of which either may be unknown. */
static u8 lower_state(u8 a, u8 b)
{
	return min_not_zero(a, b);
}

static void copy_end(struct ibf_event_end *end, const struct ibf_node *node)
{
	end->guid = node->info.guid;
	end->type = node->info.type;
	memcpy(end->desc, node->desc, sizeof(end->desc));
}

static struct ibf_event *add_event(struct ibf_commit *commit, u8 type, enum ibf_rank rank,
				   const struct ibf_node *node)
{
	struct ibf_event *event;

	if (commit->kind == IBF_COMMIT_FIRST)
		return NULL;
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event) {
		commit->unrecorded++;
		return NULL;
	}
	event->type = type;
	copy_end(&event->node, node);
	list_add_tail(&event->entry, &commit->events[rank]);
	return event;
}

static bool is_lost_switch(const struct ibf_node *node)
{
	return ibf_is_switch(node) && node->was_reachable && !node->reachable;
}

/* The end that best shows the link's new state. */
static const struct ibf_port_view *witness(const struct cable *cable)
{
	const struct ibf_port *a = cable->end[0], *b = cable->end[1];

	return b && a->next.state != cable->state && b->next.state == cable->state ?
	       &b->next : &a->next;
}

static struct ibf_event *add_link_event(struct ibf_commit *commit, u8 type,
					const struct cable *cable)
{
	const struct ibf_port *a = cable->end[0], *b = cable->end[1];
	const struct ibf_port_view *view = witness(cable);
	struct ibf_event *event;

	event = add_event(commit, type, b && ibf_is_switch(b->node) ?
			  IBF_RANK_SWITCH_LINK : IBF_RANK_OTHER, a->node);
	if (!event)
		return NULL;

	event->node.port = a->num;
	if (b) {
		copy_end(&event->peer, b->node);
		event->peer.port = b->num;
	}
	event->state = cable->state;
	event->old_state = cable->old_state;
	event->width = view->link.width.active;
	event->speed = view->link.speed.active;
	event->old_width = view->last_width;
	event->old_speed = view->last_speed;
	event->degraded = view->degraded;
	event->switch_lost = type == IB_FABRIC_EVENT_LINK_DOWN &&
			     (is_lost_switch(a->node) || (b && is_lost_switch(b->node)));
	return event;
}

static void note_change(const struct ibf_commit *commit, const struct cable *cable, u32 downs)
{
	struct ibf_port *port;
	int i;

	if (commit->kind == IBF_COMMIT_FIRST)
		return;
	for_each_end(port, cable, i) {
		port->next.last_change = commit->now;
		port->next.link_down_count += min(downs, U32_MAX - port->next.link_down_count);
	}
}

static void diff_state(struct ibf_commit *commit, const struct cable *cable)
{
	bool went_down = cable->old_state == ACTIVE;
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i)
		port->link_state = cable->state;
	if (cable->old_state == UNKNOWN || cable->old_state == cable->state)
		return;

	note_change(commit, cable, went_down);
	if (went_down)
		add_link_event(commit, IB_FABRIC_EVENT_LINK_DOWN, cable);
	else if (cable->state == ACTIVE)
		add_link_event(commit, IB_FABRIC_EVENT_LINK_UP, cable);
}

static struct ibf_port *old_peer(const struct ibf_port *port)
{
	return port->view.peer && !port->view.peer->node->forgotten ? port->view.peer : NULL;
}

/* A link whose ends went separate ways is down, under its old name, if one of them is. */
static void diff_parted_link(struct ibf_commit *commit, struct ibf_port *port)
{
	struct ibf_port *old = old_peer(port);
	struct cable cable;

	if (!old || old->view.peer != port || port->link_state != ACTIVE ||
	    (port->next.peer == old && old->next.peer == port))
		return;

	cable = make_cable(port, old);
	cable.old_state = ACTIVE;
	cable.state = lower_state(port->next.state, old->next.state);
	if (cable.state != UNKNOWN)
		diff_state(commit, &cable);
}

static void find_states(struct cable *cable)
{
	bool all_known = cable->end[1], moved = false;
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i) {
		cable->old_state = lower_state(cable->old_state, port->link_state);
		cable->state = lower_state(cable->state, port->next.state);
		all_known &= port->next.state != UNKNOWN;
		if (port->next.state != UNKNOWN) {
			moved |= port->next.state != port->known_state;
			port->known_state = port->next.state;
		}
	}

	/* The end that fell silent may be the one that held the link back. */
	if (!all_known && !moved && cable->state != UNKNOWN && cable->old_state != UNKNOWN)
		cable->state = lower_state(cable->state, cable->old_state);
}

static bool is_new_link(const struct cable *cable)
{
	struct ibf_port *a = cable->end[0], *b = cable->end[1];

	return b && ((old_peer(a) && old_peer(a) != b) || (old_peer(b) && old_peer(b) != a));
}

static bool has_active_rate(const struct ibf_port *port)
{
	return port->next.state == ACTIVE && ibf_link_is_known(&port->next.link);
}

static void diff_rate(struct ibf_commit *commit, const struct cable *cable, bool is_new)
{
	bool changed = false;
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i)
		changed |= !is_new && has_active_rate(port) && port->next.last_width &&
			   (port->next.link.width.active != port->next.last_width ||
			    port->next.link.speed.active != port->next.last_speed);
	changed &= cable->state == ACTIVE;
	if (changed) {
		note_change(commit, cable, 0);
		add_link_event(commit, IB_FABRIC_EVENT_LINK_RATE, cable);
	}

	for_each_end(port, cable, i) {
		if (cable->state == ACTIVE && has_active_rate(port)) {
			port->next.last_width = port->next.link.width.active;
			port->next.last_speed = port->next.link.speed.active;
		} else if (changed || is_new) {
			/* This end must not tell the same news when it answers again. */
			port->next.last_width = IB_FABRIC_WIDTH_NONE;
			port->next.last_speed = IB_FABRIC_SPEED_NONE;
		}
	}
}

static void diff_flaps(struct ibf_topology *topo, struct ibf_commit *commit,
		       const struct cable *cable, bool steady)
{
	struct ibf_event *event;
	struct ibf_port *port;
	u32 flaps = 0;
	int i;

	for_each_end(port, cable, i) {
		/* The link may well be down: it has not been read since the counter was. */
		if (steady && (port->hint || port->want || port->busy))
			return;
		flaps = max(flaps, port->flaps);
	}

	for_each_end(port, cable, i) {
		/* An end that has not shown all of this outage yet is going to. */
		if (!steady || port->flaps < flaps)
			port->explained = topo->epoch;
		port->flaps = 0;
	}
	if (!steady || !flaps)
		return;

	note_change(commit, cable, flaps);
	event = add_link_event(commit, IB_FABRIC_EVENT_LINK_FLAP, cable);
	if (event)
		event->count = flaps;
}

static void diff_link(struct ibf_topology *topo, struct ibf_commit *commit, struct ibf_port *port)
{
	struct ibf_port *peer = port->next.peer;
	struct cable cable;
	bool is_new;

	if (!port->num || port->diffed == topo->epoch)
		return;
	if (peer && peer->next.peer != port)
		peer = NULL;
	if (peer)
		peer->diffed = topo->epoch;

	cable = make_cable(port, peer);
	find_states(&cable);
	is_new = is_new_link(&cable);
	if (is_new) {
		note_change(commit, &cable, 0);
		add_link_event(commit, IB_FABRIC_EVENT_PEER_CHANGED, &cable);
		/* If an end was active, that was another link: this one has not gone down. */
		if (cable.old_state == ACTIVE && cable.state != UNKNOWN)
			cable.old_state = cable.state;
	}
	if (cable.state != UNKNOWN)
		diff_state(commit, &cable);
	diff_rate(commit, &cable, is_new);
	diff_flaps(topo, commit, &cable,
		   !is_new && cable.state == ACTIVE && cable.old_state == ACTIVE);
}

static void diff_loss(struct ibf_topology *topo, struct ibf_commit *commit, struct ibf_node *node)
{
	if (node->was_reachable && !node->reachable) {
		commit->nodes_lost++;
		add_event(commit, IB_FABRIC_EVENT_NODE_LOST,
			  ibf_is_switch(node) ? IBF_RANK_LOST_SWITCH : IBF_RANK_OTHER, node);
	}
	node->was_reachable = node->reachable;
	if (node->reachable)
		ibf_topology_unremember(topo, node);
	else
		ibf_topology_remember(topo, node);
}

/* Within a rank: nodes that came, links that parted, all other links, nodes that went. */
void ibf_diff(struct ibf_topology *topo, struct ibf_commit *commit)
{
	struct ibf_node *node;
	struct ibf_port *port;

	list_for_each_entry(node, &topo->dirty, dirty) {
		if (node->reachable && !node->was_reachable)
			add_event(commit, IB_FABRIC_EVENT_NODE_FOUND, IBF_RANK_OTHER, node);
		if (node->changed)
			ibf_for_each_port(port, node)
				diff_parted_link(commit, port);
		cond_resched();
	}
	list_for_each_entry(node, &topo->dirty, dirty) {
		if (node->changed)
			ibf_for_each_port(port, node)
				diff_link(topo, commit, port);
		cond_resched();
	}
	list_for_each_entry(node, &topo->dirty, dirty)
		diff_loss(topo, commit, node);
}
