// SPDX-License-Identifier: GPL-2.0
/* The verdict on a few hosts. It may drain them, so only their own faults count. */
#include "check/rules.h"
#include "model/link.h"
#include "model/place.h"
#include "model/planes.h"
#include "model/successor.h"

#define for_each_named(n, c) \
	for (struct node *n, **n_ = (c)->nodes.nodes; \
	     n_ && n_ < (c)->nodes.nodes + (c)->nodes.count && (n = *n_); n_++)

/*
 * Only the cables tell. When an adapter dies, its host numbers the others anew at the
 * next boot, and so one of them takes its name.
 */
static const struct node *replacement(const struct node *n)
{
	const struct node *heir = node_heir(n);

	return heir && nodes_one_unit(n, heir) ? heir : node_successor(n, true);
}

/* Of those that are asked about; a muted one only if all are. */
static const struct port *first_cable(const struct check *c, const struct node *n)
{
	const struct port *first = NULL;

	for_each_port(p, n) {
		if (port_cabled(p) && !node_is_switch(n) && node_set_has(c->named, p) &&
		    (!first || first->muted))
			first = p;
	}
	return first;
}

static bool has_link_down(const struct node *n)
{
	for_each_port(p, n) {
		if (port_cabled(p) && link_state(p) == IB_FABRIC_PORT_DOWN)
			return true;
	}
	return false;
}

/* Then the fault is likely to be at the observer's end, and the hosts to be well. */
static bool most_switches_lost(const struct fabric *f)
{
	size_t switches = 0, lost = 0;

	for_each_node(n, f) {
		switches += node_is_switch(n);
		lost += node_is_switch(n) && !n->reachable;
	}
	return 2 * lost > switches;
}

static void check_lost(struct check *c)
{
	struct group hosts = GROUP(SEV_CRITICAL, "node_lost", "adapter", "lost");
	struct group switches = GROUP(SEV_CRITICAL, "switch_lost", "switch", "lost");
	struct group hidden = GROUP(SEV_UNKNOWN, "out_of_sight", "node",
				    "out of sight, as are most switches");
	struct group beyond = GROUP(SEV_UNKNOWN, "out_of_sight", "node",
				    "out of sight, perhaps past the module's limits");
	struct group gone = GROUP(SEV_OK, "node_replaced", "lost adapter", "replaced");
	struct group nameless = GROUP(SEV_UNKNOWN, "node_replaced", "lost adapter",
				      "replaced by one that goes by another name");
	bool blind = most_switches_lost(c->fabric);

	for_each_named(n, c) {
		const struct port *p = first_cable(c, n);
		const struct node *next = replacement(n);
		struct group *group = node_is_switch(n) ? &switches : &hosts;
		bool cut_off = p && !p->peer->node->reachable;

		if (n->reachable || n->muted || (p && p->muted))
			continue;
		if (next)
			group = node_set_has_guid(c->named, next->guid, 0) ? &gone : &nameless;
		else if (blind && cut_off)
			group = &hidden;
		else if (c->fabric->status == IB_FABRIC_STATUS_TRUNCATED && !has_link_down(n))
			group = &beyond;
		finding_item(group_finding(c, group), n, p, "%s, last seen %s%s", n->name,
			     since_str(n->last_seen),
			     !p ? "" : strf("; it was on %s%s", port_str(p->peer),
					    cut_off ? ", which is lost too" : ""));
	}
	group_end(&hosts);
	group_end(&switches);
	group_end(&hidden);
	group_end(&beyond);
	group_end(&gone);
	group_end(&nameless);
}

/* While another plane is up, the cable is degraded and not down. */
static bool is_down(const struct port *p)
{
	return port_cabled(p) && !port_linked(p) && !p->muted && !link_planes(p).up &&
	       (link_state(p) == IB_FABRIC_PORT_DOWN || !p->peer->node->reachable);
}

/* A switch does without one of its links; a host does not. */
static void check_down(struct check *c)
{
	struct group hosts = GROUP(SEV_CRITICAL, "link_down", "link", "down");
	struct group switches = GROUP(SEV_WARNING, "link_down", "link", "down at a switch");

	for_each_named(n, c) {
		for_each_port(p, n) {
			if (!n->reachable || !node_set_has(c->named, p) || !is_down(p))
				continue;
			/* Its far end tells of it. */
			if (node_is_switch(n) && node_set_has(c->named, p->peer) &&
			    (!node_is_switch(p->peer->node) || !p->peer->node->reachable ||
			     !port_leads(p)))
				continue;
			finding_item(group_finding(c, node_is_switch(n) ? &switches : &hosts), NULL,
				     p, "%s%s", link_str(p), link_changed_str(p));
		}
	}
	group_end(&hosts);
	group_end(&switches);
}

static void check_twins(struct check *c)
{
	struct group twins = GROUP(SEV_CRITICAL, "duplicate_guid", "node",
				   "whose GUID another device has");

	for_each_named(n, c) {
		if (n->conflict)
			finding_item(group_finding(c, &twins), n, NULL, "%s, " GUID_FMT, n->name,
				     n->guid);
	}
	group_end(&twins);
}

static void note_mutes(struct check *c)
{
	struct finding *note = NULL;

	for_each_named(n, c) {
		for_each_port(p, n) {
			if (!p->muted || !node_set_has(c->named, p) ||
			    (node_is_switch(n) && !p->peer))
				continue;
			note = note ?: finding_add(c->findings, c->fabric, SEV_OK, "muted",
						   "muted");
			finding_item(note, NULL, p, "%s", link_str(p));
		}
	}
	finding_count(note, "link");
}

static int by_name(const void *a, const void *b)
{
	return node_cmp(*(struct node * const *)a, *(struct node * const *)b);
}

/* The rules look at a link from either end, so they need the peers too. */
static struct node_set with_peers(const struct check *c)
{
	bool *near = xcalloc(c->fabric->num_nodes, sizeof(*near));
	struct node_set set = {};

	for_each_named(n, c) {
		near[node_index(n)] = true;
		for_each_port(p, n) {
			if (port_cabled(p))
				near[node_index(p->peer->node)] = true;
		}
	}
	for_each_node(n, c->fabric) {
		if (near[node_index(n)])
			*array_push(set.nodes, set.count) = n;
	}
	sort(set.nodes, set.count, sizeof(*set.nodes), by_name);
	free(near);
	return set;
}

static struct node_set named_here(const struct check *c)
{
	struct node_set set = {};

	for (size_t i = 0; i < c->named->count; i++) {
		if (c->named->nodes[i]->fabric == c->fabric)
			*array_push(set.nodes, set.count) = c->named->nodes[i];
	}
	return set;
}

void check_named(struct check *c)
{
	struct node_set named = named_here(c);

	c->nodes = named;
	check_history(c);
	/* A fabric that is starting may yet turn out to have them. */
	if ((named.count || c->fabric->status == IB_FABRIC_STATUS_STARTING) && check_view(c)) {
		check_lost(c);
		check_down(c);
		check_twins(c);
		note_mutes(c);
		c->nodes = with_peers(c);
		check_working_links(c);
		check_counters(c);
		check_cables(c);
		check_unseen(c);
		free(c->nodes.nodes);
	}
	free(named.nodes);
}
