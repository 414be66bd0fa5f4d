// SPDX-License-Identifier: GPL-2.0
#include "model/design.h"
#include "model/link.h"
#include "model/names.h"
#include "util/sets.h"

#define MIN_CABLES 8	/* between switches */

struct census {
	size_t hosts, on_leaves;
	size_t leaves, with_twins;	/* that have uplinks */
	size_t cables, uplinks, in_pods;	/* between switches; each is a part of the last */
};

static struct census take_census(const struct design *d)
{
	const struct tiers *t = &d->tiers;
	struct census c = {};

	for_each_node(n, t->fabric) {
		const struct pod *pod = d->pods.above[node_index(n)];

		if (pod && pod->tier == LEAF_TIER) {
			c.leaves++;
			c.with_twins += d->pods.has_twin[node_index(n)];
		}
		c.hosts += rank_of(t, n)->hosts;
		c.on_leaves += tier_of(t, n) == LEAF_TIER ? rank_of(t, n)->hosts : 0;
		c.uplinks += count_uplinks(t, n);
		for_each_neighbour(up, t, n) {
			if (pod && d->pods.below[node_index(up->node)] == pod)
				c.in_pods += up->cables;
		}
		for_each_port(p, n)
			c.cables += node_is_switch(n) && to_switch(p) && port_leads(p);
	}
	return c;
}

/* As in a dragonfly+, whose groups are trees. */
static bool joined_sideways(const struct design *d)
{
	const struct tiers *t = &d->tiers;
	size_t *trees = sets_new(t->fabric->num_nodes);
	bool joined = false;

	for_each_node(n, t->fabric) {
		for_each_neighbour(nb, t, n) {
			if (tier_of(t, nb->node) != tier_of(t, n))
				sets_join(trees, node_index(n), node_index(nb->node));
		}
	}
	for_each_node(n, t->fabric) {
		for_each_neighbour(nb, t, n)
			joined |= tier_of(t, n) > LEAF_TIER && sets_find(trees, node_index(n)) !=
				  sets_find(trees, node_index(nb->node));
	}
	free(trees);
	return joined;
}

static bool nearly_all(size_t part, size_t whole)
{
	return part * 8 >= whole * 7;
}

static const char *why_no_tree(const struct design *d)
{
	struct census c = take_census(d);

	if (c.cables >= MIN_CABLES && !nearly_all(c.uplinks, c.cables))
		return "many cables do not lead from one tier to the next";
	if (c.uplinks < MIN_CABLES || c.leaves <= d->tiers.count)
		return "too few switches are cabled as leaves and spines";
	if (d->tiers.count > MAX_TREE_TIERS || c.with_twins * 3 < c.leaves * 2 ||
	    !nearly_all(c.in_pods, c.uplinks))
		return "the switches with hosts do not share their spines";
	if (!nearly_all(c.on_leaves, c.hosts))
		return "many hosts are not on leaves";
	if (joined_sideways(d))
		return "its parts are joined only by cables within a tier";
	return NULL;
}

struct design *design_find(struct fabric *f)
{
	struct design *d = xcalloc(1, sizeof(*d));
	struct fabric *next = f->next;

	f->next = NULL;
	d->nodes = nodes_sorted(f);
	f->next = next;
	d->tiers = tiers_find(f);
	d->pods = pods_find(&d->tiers, &d->nodes);
	d->hosts = hosts_find(f);
	d->rails = rails_find(&d->tiers, &d->hosts);
	d->no_tree = why_no_tree(d);
	return d;
}

void design_free(struct design *d)
{
	rails_free(&d->rails);
	hosts_free(&d->hosts);
	pods_free(&d->pods);
	tiers_free(&d->tiers);
	node_set_free(&d->nodes);
	free(d);
}

struct leaf_load leaf_load(const struct design *d, const struct node *leaf)
{
	struct leaf_load load = {};

	for_each_port(p, leaf) {
		struct rate rate;

		if (!port_linked(p))
			continue;
		rate = link_rate(p);
		if (to_host(p))
			load.down += data_rate(rate.width, rate.speed);
		else if (tier_of(&d->tiers, p->peer->node) > LEAF_TIER)
			load.up += data_rate(rate.width, rate.speed);
	}
	if (load.up && tier_of(&d->tiers, leaf) == LEAF_TIER)
		load.ratio = load.down / load.up;
	return load;
}
