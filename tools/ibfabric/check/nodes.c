// SPDX-License-Identifier: GPL-2.0
/* Nodes that are lost, and addresses that two nodes claim. */
#include "check/rules.h"
#include "model/link.h"
#include "model/names.h"
#include "model/place.h"
#include "model/successor.h"

/* Lost nodes that are cabled to each other: all that one failure took. */
struct island {
	const struct node **nodes;
	size_t count, switches, cables, shore_links;
};

static bool on_shore(const struct port *p)
{
	return port_cabled(p) && p->peer->node->reachable;
}

static struct island find_island(const struct node *first, bool *seen)
{
	struct island is = {};

	*array_push(is.nodes, is.count) = first;
	seen[node_index(first)] = true;
	for (size_t i = 0; i < is.count; i++) {
		const struct node *n = is.nodes[i];

		is.switches += node_is_switch(n);
		for_each_port(p, n) {
			const struct node *peer = port_cabled(p) ? p->peer->node : NULL;

			is.cables += !!peer;
			is.shore_links += on_shore(p);
			if (peer && !peer->reachable && !peer->muted && !seen[node_index(peer)]) {
				seen[node_index(peer)] = true;
				*array_push(is.nodes, is.count) = peer;
			}
		}
	}
	return is;
}

static unsigned int shore_links(const struct node *n)
{
	unsigned int count = 0;

	for_each_port(p, n)
		count += on_shore(p);
	return count;
}

/* The likely cause first: the switch that most reachable ports lead to. */
static int suspects_first(const void *pa, const void *pb)
{
	const struct node *a = *(struct node * const *)pa, *b = *(struct node * const *)pb;

	if (node_is_switch(a) != node_is_switch(b))
		return node_is_switch(b) - node_is_switch(a);
	return cmp_u64(shore_links(b), shore_links(a)) ?: node_cmp(a, b);
}

static const char *shore_str(const struct port *p)
{
	if (link_silent(p))
		return "is up, but gets no answer";
	return strf("is %s", state_name(link_state(p)));
}

static void report_switches(struct check *c, struct island *is)
{
	const struct node *first;
	struct finding *finding;
	const char *place;

	sort(is->nodes, is->count, sizeof(*is->nodes), suspects_first);
	first = is->nodes[0];
	place = node_place(first);
	finding = finding_add(c->findings, c->fabric, SEV_CRITICAL, "switch_lost",
			      "switch %s%s is lost%s; last seen %s", first->name,
			      place ? strf(" (%s)", place) : "",
			      is->count == 1 ? "" :
			      strf(", and %s with it", count_str(is->count - 1, "node")),
			      since_str(first->last_seen));
	for (size_t i = 0; i < is->count; i++) {
		const struct node *n = is->nodes[i];

		finding_item(finding, n, NULL, "%s %s (" GUID_FMT ") is lost",
			     node_type_name(n->type), n->name, n->guid);
		for_each_port(p, n) {
			if (on_shore(p))
				finding_item(finding, NULL, p->peer, "%s %s", link_str(p->peer),
					     shore_str(p));
		}
	}
}

static void report_end_node(struct finding *finding, const struct node *n)
{
	const struct port *first = NULL;
	const char *where = "";

	for_each_port(p, n) {
		if (!on_shore(p))
			continue;
		first = first && !first->muted ? first : p;
		where = strf("%s; %s %s", where, port_str(p->peer), shore_str(p));
	}
	finding_item(finding, n, first, "%s, last seen %s%s", n->name, since_str(n->last_seen),
		     where);
}

static void check_lost(struct check *c)
{
	struct group lost = GROUP(SEV_WARNING, "node_lost", "end node", "lost");
	struct group gone = GROUP(SEV_OK, "node_replaced", "lost node",
				  "whose cables now lead to other nodes");
	bool *seen = xcalloc(c->fabric->num_nodes, sizeof(*seen));

	for (size_t i = 0; i < c->nodes.count; i++) {
		const struct node *n = c->nodes.nodes[i];
		struct island is;

		if (n->reachable || n->muted || seen[node_index(n)])
			continue;
		is = find_island(n, seen);
		if ((!is.cables && !node_is_displaced(n)) ||
		    (is.switches == 1 && !is.shore_links && is.count == 2 &&
		     node_is_aggregation(is.nodes[1]))) {
			report_end_node(group_finding(c, &gone), n);
		} else if (is.switches) {
			report_switches(c, &is);
		} else {
			for (size_t j = 0; j < is.count; j++)
				report_end_node(group_finding(c, &lost), is.nodes[j]);
		}
		free(is.nodes);
	}
	group_end(&lost);
	group_end(&gone);
	free(seen);
}

static void check_guids(struct check *c)
{
	struct group twins = GROUP(SEV_CRITICAL, "duplicate_guid", "device",
				   "with the GUID of another");
	bool *located = xcalloc(c->fabric->num_nodes, sizeof(*located));

	for_each_checked_port(p, c) {
		const struct node *n = fabric_node(c->fabric, p->conflict_guid);

		if (!p->conflict_guid || !n)
			continue;
		located[node_index(n)] = true;
		finding_item(group_finding(c, &twins), NULL, p,
			     "the device on %s has the GUID of %s, " GUID_FMT, port_str(p), n->name,
			     n->guid);
	}
	for_each_node(n, c->fabric) {
		if (n->conflict && !located[node_index(n)])
			finding_item(group_finding(c, &twins), n, NULL,
				     "a device has the GUID of %s, " GUID_FMT, n->name, n->guid);
	}
	group_end(&twins);
	free(located);
}

static bool follows_active_plane(const struct port *p)
{
	for (const struct port *q = p->node->ports; q < p; q++) {
		if (q->state == IB_FABRIC_PORT_ACTIVE && ports_one_address(p, q))
			return true;
	}
	return false;
}

static void check_lids(struct check *c)
{
	struct group twins = GROUP(SEV_CRITICAL, "duplicate_lid", "LID",
				   "given to more than one port");
	struct group moving = GROUP(SEV_WARNING, "lids_changing", "LID",
				    "seen on two ports while the fabric kept changing");
	struct group *group = c->fabric->torn ? &moving : &twins;
	const struct port **owner = xcalloc(MAX_UNICAST_LID + 1, sizeof(*owner));

	for_each_checked_port(p, c) {
		unsigned int end = MIN(p->lid + BIT(p->lmc & 7), MAX_UNICAST_LID + 1);

		/* A port that the SM has not yet made active may still have its old LID. */
		if (!p->lid || !p->node->reachable ||
		    (node_is_switch(p->node) ? p->num : p->state != IB_FABRIC_PORT_ACTIVE) ||
		    follows_active_plane(p))
			continue;
		for (unsigned int lid = p->lid; lid < end; lid++) {
			if (owner[lid]) {
				finding_item(group_finding(c, group), NULL, p, "LID %u: %s and %s",
					     lid, port_str(owner[lid]), port_str(p));
				break;
			}
			owner[lid] = p;
		}
	}
	group_end(group);
	free(owner);
}

void check_nodes(struct check *c)
{
	check_lost(c);
	check_guids(c);
	check_lids(c);
}
