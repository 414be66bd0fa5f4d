// SPDX-License-Identifier: GPL-2.0
#include "model/compare.h"
#include "model/link.h"
#include "model/names.h"
#include "model/place.h"

struct comparison {
	const struct fabric *old, *now;
	/* By node_index(): the same device in the other fabric, or the one in its place. */
	const struct node **successor, **predecessor;
	struct changes changes;
};

static const struct node *present(const struct fabric *f, const struct node *n)
{
	const struct node *found = fabric_node(f, n->guid);

	return found && found->reachable ? found : NULL;
}

static const struct node *counterpart(const struct comparison *c, const struct node *n)
{
	return (n->fabric == c->old ? c->successor : c->predecessor)[node_index(n)];
}

/* The same port in the other fabric, if it has a cable there. */
static const struct port *linked_counterpart(const struct comparison *c, const struct port *p)
{
	const struct node *n = counterpart(c, p->node);
	const struct port *q = n ? node_port(n, p->num) : NULL;

	return q && port_linked(q) ? q : NULL;
}

static bool same_cable(const struct comparison *c, const struct port *p)
{
	const struct port *q = linked_counterpart(c, p);

	return q && q->peer == linked_counterpart(c, p->peer);
}

static void add(struct comparison *c, struct change change)
{
	*array_push(c->changes.list, c->changes.count) = change;
}

/* The new node of its type that has most of its cables to nodes that stayed. */
static const struct node *find_replacement(const struct comparison *c, const struct node *n)
{
	const struct node *candidate = NULL;
	unsigned int lead = 0;

	for_each_port(p, n) {
		const struct port *far = port_linked(p) ? linked_counterpart(c, p->peer) : NULL;
		const struct node *now = far ? far->peer->node : NULL;

		if (!now || counterpart(c, now) || now->type != n->type)
			continue;
		/* Boyer and Moore's majority vote. */
		if (!lead)
			candidate = now;
		lead += now == candidate ? 1 : -1;
	}
	return candidate;
}

static void pair(struct comparison *c, const struct node *old, const struct node *now)
{
	c->successor[node_index(old)] = now;
	c->predecessor[node_index(now)] = old;
}

static void compare_nodes(struct comparison *c)
{
	for_each_node(n, c->old) {
		if (present(c->now, n))
			pair(c, n, present(c->now, n));
	}
	for_each_node(n, c->old) {
		const struct node *now;

		if (counterpart(c, n))
			continue;
		now = find_replacement(c, n);
		if (now)
			pair(c, n, now);
		add(c, (struct change){ now ? NODE_REPLACED : NODE_MISSING, n, now, NULL, NULL });
	}
	for_each_node(n, c->now) {
		if (n->reachable && !counterpart(c, n))
			add(c, (struct change){ NODE_NEW, NULL, n, NULL, NULL });
	}
}

/* The end node's port, if the link has one that is now cabled elsewhere. */
static const struct port *moved_end(const struct comparison *c, const struct port *p)
{
	const struct port *end = p->peer;

	return !node_is_switch(end->node) && linked_counterpart(c, end) ? end : NULL;
}

static bool rate_changed(const struct port *old, const struct port *now)
{
	struct rate a = link_rate(old), b = link_rate(now);

	/* An old ibnetdiscover writes ??? for a speed that it does not know. */
	return (a.width != b.width && width_lanes(a.width) && width_lanes(b.width)) ||
	       (a.speed != b.speed && data_rate(IB_FABRIC_WIDTH_1X, a.speed) &&
		data_rate(IB_FABRIC_WIDTH_1X, b.speed));
}

static void add_link(struct comparison *c, enum change_kind kind, const struct port *old,
		     const struct port *now)
{
	add(c, (struct change){ kind, old ? old->node : NULL, now ? now->node : NULL, old, now });
}

static bool both_ends_stay(const struct comparison *c, const struct port *p)
{
	return counterpart(c, p->node) && counterpart(c, p->peer->node);
}

static void compare_links(struct comparison *c)
{
	for_each_fabric_port(p, c->old) {
		if (!port_linked(p) || !port_leads(p))
			continue;
		if (same_cable(c, p)) {
			if (rate_changed(p, linked_counterpart(c, p)))
				add_link(c, LINK_RATE, p, linked_counterpart(c, p));
		} else if (moved_end(c, p)) {
			add_link(c, LINK_MOVED, p->peer, linked_counterpart(c, p->peer));
		} else if (both_ends_stay(c, p)) {
			add_link(c, LINK_MISSING, p, NULL);
		}
	}
	for_each_fabric_port(p, c->now) {
		if (port_linked(p) && port_leads(p) && !same_cable(c, p) && !moved_end(c, p) &&
		    both_ends_stay(c, p))
			add_link(c, LINK_NEW, NULL, p);
	}
}

static int change_order(const void *pa, const void *pb)
{
	const struct change *a = pa, *b = pb;
	const struct node *x = a->old_node ?: a->new_node, *y = b->old_node ?: b->new_node;

	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	if (a->old_port || a->new_port)
		return port_cmp(a->old_port ?: a->new_port, b->old_port ?: b->new_port);
	return node_is_switch(y) - node_is_switch(x) ?: node_cmp(x, y);
}

struct changes compare(const struct fabric *old, const struct fabric *now)
{
	struct comparison c = {
		.old = old,
		.now = now,
		.successor = xcalloc(old->num_nodes, sizeof(*c.successor)),
		.predecessor = xcalloc(now->num_nodes, sizeof(*c.predecessor)),
	};

	compare_nodes(&c);
	compare_links(&c);
	sort(c.changes.list, c.changes.count, sizeof(*c.changes.list), change_order);
	free(c.successor);
	free(c.predecessor);
	return c.changes;
}

struct fabric *closest_fabric(struct fabric *list, const struct fabric *old)
{
	struct fabric *closest = list;
	size_t most = 0;

	for_each_fabric(f, list) {
		size_t shared = 0;

		/* Dual-port hosts may be in every fabric; switches tell them apart. */
		for_each_node(n, old)
			shared += !fabric_node(f, n->guid) ? 0 : node_is_switch(n) ? MAX_PORT : 1;
		if (shared > most) {
			most = shared;
			closest = f;
		}
	}
	return closest;
}

const char *change_name(enum change_kind kind)
{
	static const char * const names[] = {
		[NODE_MISSING] = "node_missing",
		[NODE_REPLACED] = "node_replaced",
		[NODE_NEW] = "node_new",
		[LINK_MISSING] = "link_missing",
		[LINK_MOVED] = "link_moved",
		[LINK_NEW] = "link_new",
		[LINK_RATE] = "link_rate",
	};

	static_assert(ARRAY_SIZE(names) == NUM_CHANGE_KINDS, "a name is missing");
	return names[kind];
}

static const char *node_str(const struct node *n)
{
	return strf("%s %s (" GUID_FMT ")", node_type_name(n->type), n->name, n->guid);
}

static const char *cables_str(const struct node *n)
{
	const struct port *last = NULL;
	unsigned int count = 0;

	for_each_port(p, n) {
		if (port_linked(p)) {
			last = p;
			count++;
		}
	}
	return count == 1 ? strf("on %s", port_str(last->peer)) :
			    strf("with %s", count_str(count, "link"));
}

static const char *link_rate_str(const struct port *p)
{
	return rate_str(link_rate(p).width, link_rate(p).speed);
}

const char *change_str(const struct change *c)
{
	switch (c->kind) {
	case NODE_MISSING:
		return strf("missing %s %s", node_str(c->old_node), cables_str(c->old_node));
	case NODE_REPLACED:
		return strf("replaced %s by %s (" GUID_FMT ")", node_str(c->old_node),
			    c->new_node->name, c->new_node->guid);
	case NODE_NEW:
		return strf("new %s %s", node_str(c->new_node), cables_str(c->new_node));
	case LINK_MISSING:
		return strf("missing link %s", link_str(c->old_port));
	case LINK_MOVED:
		return strf("moved %s from %s to %s%s", port_str(c->new_port),
			    port_str(c->old_port->peer), port_str(c->new_port->peer),
			    !rate_changed(c->old_port, c->new_port) ? "" :
			    strf("; was %s, now %s", link_rate_str(c->old_port),
				 link_rate_str(c->new_port)));
	case LINK_NEW:
		return strf("new link %s", link_str(c->new_port));
	case LINK_RATE:
		return strf("rate of %s was %s, now %s", link_str(c->new_port),
			    link_rate_str(c->old_port), link_rate_str(c->new_port));
	case NUM_CHANGE_KINDS:
		break;
	}
	return "unknown";
}
