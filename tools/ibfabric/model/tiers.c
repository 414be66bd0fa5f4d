// SPDX-License-Identifier: GPL-2.0
#include "model/tiers.h"

/* Where a leaf with no hosts lands, and where a core with one belongs. */
#define CORE_TIER	3
#define MAX_STUB_FEET	2

struct switches {
	const struct node **nodes;
	size_t count;
};

static void add_neighbour(struct rank *r, const struct node *far)
{
	size_t i = 0;

	while (i < r->num_neighbours && r->neighbours[i].node != far)
		i++;
	if (i == r->num_neighbours)
		array_push(r->neighbours, r->num_neighbours)->node = far;
	r->neighbours[i].cables++;
}

unsigned int cables_between(const struct tiers *t, const struct node *a, const struct node *b)
{
	for_each_neighbour(nb, t, a) {
		if (nb->node == b)
			return nb->cables;
	}
	return 0;
}

unsigned int cables_to_tier(const struct tiers *t, const struct node *n, unsigned int tier)
{
	unsigned int cables = 0;

	for_each_neighbour(nb, t, n)
		cables += tier_of(t, nb->node) == tier ? nb->cables : 0;
	return cables;
}

/* As a spine is, with a management host or two, by its leaves. */
static bool outdone(const struct tiers *t, const struct node *n, const unsigned int *downlinks)
{
	unsigned int busier = 0, to_busier = 0, cables = 0;

	for_each_neighbour(nb, t, n) {
		cables += nb->cables;
		if (downlinks[node_index(nb->node)] > 2 * downlinks[node_index(n)]) {
			busier++;
			to_busier += nb->cables;
		}
	}
	/* Half of a spine's cables may lead up to cores. */
	return to_busier * (busier > 1 ? 4 : 2) > cables;
}

/* Make a tier of @row, which has @downlinks to the last. They then become those of the next. */
static void add_tier(struct tiers *t, struct switches *row, unsigned int *downlinks)
{
	struct switches next = {};

	t->count++;
	for (size_t i = 0; i < row->count; i++) {
		if (!outdone(t, row->nodes[i], downlinks))
			rank_of(t, row->nodes[i])->tier = t->count;
	}
	for (size_t i = 0; i < row->count; i++)
		downlinks[node_index(row->nodes[i])] = 0;
	for (size_t i = 0; i < row->count; i++) {
		for_each_neighbour(nb, t, row->nodes[i]) {
			if (!tier_of(t, row->nodes[i]) || tier_of(t, nb->node))
				continue;
			if (!downlinks[node_index(nb->node)])
				*array_push(next.nodes, next.count) = nb->node;
			downlinks[node_index(nb->node)] += nb->cables;
		}
	}
	free(row->nodes);
	*row = next;
}

static void climb(struct tiers *t)
{
	unsigned int *downlinks = xcalloc(t->fabric->num_nodes, sizeof(*downlinks));
	struct switches row = {};

	for_each_node(n, t->fabric) {
		downlinks[node_index(n)] = rank_of(t, n)->hosts;
		if (downlinks[node_index(n)])
			*array_push(row.nodes, row.count) = n;
	}
	while (row.count)
		add_tier(t, &row, downlinks);
	free(downlinks);
}

/*
 * With few hosts or none, a leaf and a core both stand one step from the spines.
 * Each is known by its twins: the switches that have most of its neighbours too.
 * @shared is scratch, by node_index(), and is left all 0.
 */
static unsigned int tier_by_twins(const struct tiers *t, const struct node *n, unsigned int *shared)
{
	const struct rank *own = rank_of(t, n);
	size_t busy_near = 0, busy_twins = 0;
	bool like_core = false;

	for_each_neighbour(spine, t, n) {
		for_each_neighbour(nb, t, spine->node) {
			const struct rank *other = rank_of(t, nb->node);
			bool busy = other->tier == LEAF_TIER && other->hosts > 2 * own->hosts;
			unsigned int count = ++shared[node_index(nb->node)];
			bool twin = count == own->num_neighbours / 2 + 1;

			busy_near += busy && count == 1;
			busy_twins += busy && twin;
			like_core |= twin && other->tier == CORE_TIER;
		}
	}
	for_each_neighbour(spine, t, n) {
		for_each_neighbour(nb, t, spine->node)
			shared[node_index(nb->node)] = 0;
	}
	if (busy_twins * 2 > busy_near)
		return LEAF_TIER;
	return busy_near && like_core ? CORE_TIER : own->tier;
}

/* Cores come first, so that none with a host is taken for the leaf that others are like. */
static void follow_twins(struct tiers *t, unsigned int from)
{
	unsigned int *shared = xcalloc(t->fabric->num_nodes, sizeof(*shared));
	unsigned int *tier = xcalloc(t->fabric->num_nodes, sizeof(*tier));

	for_each_node(n, t->fabric) {
		if (tier_of(t, n) == from)
			tier[node_index(n)] = tier_by_twins(t, n, shared);
	}
	for_each_node(n, t->fabric)
		rank_of(t, n)->tier = tier[node_index(n)] ?: tier_of(t, n);
	free(tier);
	free(shared);
}

/* A switch for a few service nodes, or a spare, that hangs on a leaf or two is no spine. */
static void lower_stubs(struct tiers *t)
{
	size_t widest = 0;

	for_each_node(n, t->fabric) {
		if (tier_of(t, n) == LEAF_TIER + 1)
			widest = MAX(widest, rank_of(t, n)->num_neighbours);
	}
	for_each_node(n, t->fabric) {
		struct rank *r = rank_of(t, n);

		if (r->tier == LEAF_TIER + 1 && r->num_neighbours + 1 < widest &&
		    r->num_neighbours <= (r->hosts ? MAX_STUB_FEET : 1))
			r->tier = LEAF_TIER;
	}
}

struct tiers tiers_find(const struct fabric *f)
{
	struct tiers t = { .fabric = f, .ranks = xcalloc(f->num_nodes, sizeof(*t.ranks)) };

	for_each_fabric_port(p, f) {
		if (!node_is_switch(p->node))
			continue;
		rank_of(&t, p->node)->hosts += to_host(p);
		if (to_switch(p) && p->peer->node != p->node)
			add_neighbour(rank_of(&t, p->node), p->peer->node);
	}
	climb(&t);
	follow_twins(&t, LEAF_TIER);
	follow_twins(&t, CORE_TIER);
	lower_stubs(&t);

	t.count = 0;
	for_each_node(n, f) {
		if (node_is_switch(n) && !tier_of(&t, n))
			rank_of(&t, n)->tier = LEAF_TIER;
		t.count = MAX(t.count, tier_of(&t, n));
	}
	return t;
}

void tiers_free(struct tiers *t)
{
	for_each_node(n, t->fabric)
		free(rank_of(t, n)->neighbours);
	free(t->ranks);
}
