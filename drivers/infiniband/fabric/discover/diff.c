// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "discover/diff.h"
#include "discover/name.h"
#include "discover/outage.h"
#include "discover/pace.h"
#include "wire/text.h"

#define UNKNOWN	IB_FABRIC_PORT_UNKNOWN
#define DOWN	IB_FABRIC_PORT_DOWN
#define ACTIVE	IB_FABRIC_PORT_ACTIVE

/* When there are too many events, the earlier ranks are told. */
enum rank {
	RANK_SWITCH,
	RANK_SWITCH_LINK,
	RANK_OTHER,
	RANKS,
};

struct diff {
	struct ibf_topology *topo;
	struct ibf_commit *commit;
	struct list_head events[RANKS];
};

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
	memcpy(end->desc, ibf_node_name(node), sizeof(end->desc));
}

static struct ibf_event *add_event(struct diff *d, u8 type, enum rank rank,
				   const struct ibf_node *node)
{
	struct ibf_event *event;

	if (d->commit->kind == IBF_COMMIT_FIRST)
		return NULL;
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event) {
		d->commit->news.unrecorded++;
		return NULL;
	}
	event->type = type;
	copy_end(&event->node, node);
	list_add_tail(&event->entry, &d->events[rank]);
	return event;
}

/* Is a switch at either end lost, or back only with this commit? */
static bool has_absent_switch(const struct cable *cable)
{
	const struct ibf_port *port;
	int i;

	for_each_end(port, cable, i)
		if (ibf_is_switch(port->node) &&
		    !(port->node->history.was_reachable && port->node->commit.reachable))
			return true;
	return false;
}

/*
 * A link that comes back into sight is no news while it is on its way up, nor
 * while its far end is known to be lost: a rack's switch boots before its hosts.
 */
static bool is_reappearing(const struct cable *cable)
{
	const struct ibf_port *port;
	bool end_lost = false;
	int i;

	for_each_end(port, cable, i) {
		if (port->view.facts.state != UNKNOWN)
			return false;
		end_lost |= !port->node->history.was_reachable && !port->node->commit.reachable;
	}
	return end_lost || cable->state != DOWN;
}

/* The end that best shows the link's new state. */
static const struct ibf_port_facts *witness(const struct cable *cable)
{
	const struct ibf_port_facts *a = &cable->end[0]->staged;
	const struct ibf_port_facts *b = cable->end[1] ? &cable->end[1]->staged : NULL;

	return b && a->state != cable->state && b->state == cable->state ? b : a;
}

static struct ibf_event *add_link_event(struct diff *d, u8 type,
					const struct cable *cable)
{
	const struct ibf_port *a = cable->end[0], *b = cable->end[1];
	const struct ibf_port_facts *facts = witness(cable);
	struct ibf_event *event;

	event = add_event(d, type, b && ibf_is_switch(b->node) ?
			  RANK_SWITCH_LINK : RANK_OTHER, a->node);
	if (!event)
		return NULL;

	event->node.port = a->num;
	if (b) {
		copy_end(&event->peer, b->node);
		event->peer.port = b->num;
	}
	event->state = cable->state;
	event->old_state = cable->old_state;
	event->width = facts->link.width.active;
	event->speed = facts->link.speed.active;
	event->old_width = facts->last_width;
	event->old_speed = facts->last_speed;
	event->degraded = facts->degraded;
	event->switch_lost = type == IB_FABRIC_EVENT_LINK_DOWN && has_absent_switch(cable);
	return event;
}

static void note_change(const struct diff *d, const struct cable *cable)
{
	struct ibf_port *port;
	int i;

	if (d->commit->kind != IBF_COMMIT_FIRST)
		for_each_end(port, cable, i)
			port->staged.last_change = d->commit->unix_s;
}

static void count_outages(const struct diff *d, const struct cable *cable, u32 count,
			  bool with_switch)
{
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i) {
		struct ibf_port_facts *facts = &port->staged;
		u32 room = min(count, U32_MAX - facts->link_down_count);

		facts->link_down_count += room;
		facts->switch_down_count += with_switch ? room : 0;
		ibf_outages_told(&port->history.outages, count, d->topo->epoch);
	}
}

static void diff_state(struct diff *d, const struct cable *cable)
{
	struct ibf_port *port;
	bool quiet;
	int i;

	for_each_end(port, cable, i)
		port->history.link_state = cable->state;
	if (cable->old_state == UNKNOWN || cable->old_state == cable->state)
		return;

	note_change(d, cable);
	if (cable->state == ACTIVE)
		add_link_event(d, IB_FABRIC_EVENT_LINK_UP, cable);
	if (cable->old_state != ACTIVE)
		return;
	quiet = is_reappearing(cable);
	count_outages(d, cable, 1, quiet || has_absent_switch(cable));
	if (!quiet)
		add_link_event(d, IB_FABRIC_EVENT_LINK_DOWN, cable);
}

static struct ibf_port *old_peer(const struct ibf_port *port)
{
	struct ibf_port *peer = ibf_facts_peer(&port->view.facts);

	return peer && !peer->node->forgotten ? peer : NULL;
}

static struct ibf_port *new_peer(const struct ibf_port *port)
{
	return ibf_facts_peer(&port->staged);
}

/* A link whose ends went separate ways is down, under its old name, if one of them is. */
static void diff_parted_link(struct diff *d, struct ibf_port *port)
{
	struct ibf_port *old = old_peer(port);
	struct cable cable;

	if (!old || old->view.facts.peer != &port->view || port->history.link_state != ACTIVE ||
	    (new_peer(port) == old && new_peer(old) == port))
		return;

	cable = make_cable(port, old);
	cable.old_state = ACTIVE;
	cable.state = lower_state(port->staged.state, old->staged.state);
	if (cable.state != UNKNOWN)
		diff_state(d, &cable);
}

static void find_states(struct cable *cable)
{
	bool all_known = cable->end[1], moved = false;
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i) {
		cable->old_state = lower_state(cable->old_state, port->history.link_state);
		cable->state = lower_state(cable->state, port->staged.state);
		all_known &= port->staged.state != UNKNOWN;
		if (port->staged.state != UNKNOWN) {
			moved |= port->staged.state != port->history.known_state;
			port->history.known_state = port->staged.state;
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

/* Among adapters with no name, only a newcomer replaces one: others have merely moved. */
static void note_predecessor(struct ibf_port *port, const struct ibf_port *socket)
{
	const struct ibf_port *old = old_peer(socket);

	if (old && !(port->node->commit.shown && ibf_desc_is_factory(old->node->history.name)))
		port->node->history.predecessor = old->node->info.guid;
}

static bool has_active_rate(const struct ibf_port *port)
{
	return port->staged.state == ACTIVE && ibf_link_is_known(&port->staged.link);
}

static bool has_new_rate(const struct ibf_port_facts *facts)
{
	return facts->last_width && (facts->link.width.active != facts->last_width ||
				     facts->link.speed.active != facts->last_speed);
}

static void diff_rate(struct diff *d, const struct cable *cable, bool is_new)
{
	bool changed = false;
	struct ibf_port *port;
	int i;

	for_each_end(port, cable, i)
		changed |= !is_new && has_active_rate(port) && has_new_rate(&port->staged);
	changed &= cable->state == ACTIVE;
	if (changed) {
		note_change(d, cable);
		add_link_event(d, IB_FABRIC_EVENT_LINK_RATE, cable);
	}

	for_each_end(port, cable, i) {
		if (cable->state == ACTIVE && has_active_rate(port)) {
			port->staged.last_width = port->staged.link.width.active;
			port->staged.last_speed = port->staged.link.speed.active;
		} else if (changed || is_new) {
			/* This end must not tell the same news when it answers again. */
			port->staged.last_width = IB_FABRIC_WIDTH_NONE;
			port->staged.last_speed = IB_FABRIC_SPEED_NONE;
		}
	}
}

/* The outages that only link_downed has seen, whatever the link's state is now. */
static void diff_flaps(struct diff *d, const struct cable *cable, bool is_new)
{
	struct ibf_event *event;
	struct ibf_port *port;
	bool unread = false;
	s32 flaps = 0;
	int i;

	if (is_new || cable->state == UNKNOWN || has_absent_switch(cable)) {
		for_each_end(port, cable, i)
			ibf_outages_excuse(&port->history.outages, d->topo->epoch);
		return;
	}

	for_each_end(port, cable, i) {
		flaps = max(flaps, port->history.outages.untold);
		if (!port->work.triggered && !port->work.want && !port->work.busy)
			continue;
		/* Not read since the counter was, the link may be down, or lead elsewhere. */
		if (!ibf_node_is_slow(port->node))
			return;
		unread = true;
	}
	/* A slow node's Reports may never leave it read. Only the last outage can still last. */
	flaps -= unread;
	if (flaps <= 0)
		return;

	note_change(d, cable);
	count_outages(d, cable, flaps, false);
	event = add_link_event(d, IB_FABRIC_EVENT_LINK_FLAP, cable);
	if (event)
		event->count = flaps;
}

static void diff_link(struct diff *d, struct ibf_port *port)
{
	struct ibf_port *peer = new_peer(port);
	struct cable cable;
	bool is_new;

	if (!port->num || port->history.diffed == d->topo->epoch)
		return;
	if (peer && new_peer(peer) != port)
		peer = NULL;
	if (peer)
		peer->history.diffed = d->topo->epoch;

	cable = make_cable(port, peer);
	find_states(&cable);
	is_new = is_new_link(&cable);
	if (is_new) {
		note_predecessor(port, peer);
		note_predecessor(peer, port);
		note_change(d, &cable);
		add_link_event(d, IB_FABRIC_EVENT_PEER_CHANGED, &cable);
		/* If an end was active, that was another link: this one has not gone down. */
		if (cable.old_state == ACTIVE && cable.state != UNKNOWN)
			cable.old_state = cable.state;
	}
	if (cable.state != UNKNOWN)
		diff_state(d, &cable);
	diff_rate(d, &cable, is_new);
	diff_flaps(d, &cable, is_new);
}

static enum rank rank_of(const struct ibf_node *node)
{
	return ibf_is_switch(node) ? RANK_SWITCH : RANK_OTHER;
}

/* The first reading of a description is no change. */
static void diff_name(struct diff *d, struct ibf_node *node)
{
	struct ibf_node_history *history = &node->history;
	const char *name = ibf_node_name(node);
	struct ibf_event *event = NULL;

	if (strcmp(name, history->name)) {
		if (history->named)
			event = add_event(d, IB_FABRIC_EVENT_NODE_RENAMED, RANK_OTHER, node);
		if (event)
			memcpy(event->peer.desc, history->name, sizeof(history->name));
		memcpy(history->name, name, sizeof(history->name));
	}
	history->named = ibf_desc_was_read(node);
}

static void diff_loss(struct diff *d, struct ibf_node *node)
{
	if (node->history.was_reachable && !node->commit.reachable) {
		d->commit->news.nodes_lost++;
		add_event(d, IB_FABRIC_EVENT_NODE_LOST, rank_of(node), node);
	}
	node->history.was_reachable = node->commit.reachable;
	if (node->commit.reachable)
		ibf_topology_unremember(d->topo, node);
	else
		ibf_topology_remember(d->topo, node, d->commit->now);
}

/* If the node has all the cables of a lost adapter, and its name, the next commit drops that. */
static void retire_predecessor(struct ibf_topology *topo, const struct ibf_node *node)
{
	struct ibf_node *old = ibf_topology_find(topo, node->history.predecessor);
	struct ibf_port *port;

	if (!old || old->info.type != IB_FABRIC_NODE_CA || node->info.type != IB_FABRIC_NODE_CA ||
	    !node->commit.reachable || !node->history.named ||
	    strcmp(node->history.name, old->history.name))
		return;
	ibf_for_each_port(port, old)
		if (port->peer && (!port->peer->linked || port->peer->peer->node != node))
			return;
	ibf_topology_retire(topo, old->info.guid, 0);
}

/* Within a rank: nodes that came, links that parted, all other links, nodes that went. */
void ibf_diff(struct ibf_topology *topo, struct ibf_commit *commit)
{
	struct diff d = { .topo = topo, .commit = commit };
	struct ibf_node *node;
	struct ibf_port *port;
	enum rank rank;

	for (rank = 0; rank < RANKS; rank++)
		INIT_LIST_HEAD(&d.events[rank]);

	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		if (node->commit.reachable && !node->history.was_reachable)
			add_event(&d, IB_FABRIC_EVENT_NODE_FOUND, rank_of(node), node);
		if (node->commit.changed)
			ibf_for_each_port(port, node)
				diff_parted_link(&d, port);
		cond_resched();
	}
	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		if (node->commit.changed)
			ibf_for_each_port(port, node)
				diff_link(&d, port);
		cond_resched();
	}
	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		diff_name(&d, node);
		diff_loss(&d, node);
	}
	list_for_each_entry(node, &topo->dirty, commit.dirty)
		if (node->history.predecessor)
			retire_predecessor(topo, node);

	for (rank = 0; rank < RANKS; rank++)
		list_splice_tail(&d.events[rank], &commit->news.events);
}
