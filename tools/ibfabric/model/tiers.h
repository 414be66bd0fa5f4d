/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How high each switch stands, from the cables alone. Those that are down count
 * too, and a few wrong ones move no switch.
 */
#ifndef IBFABRIC_MODEL_TIERS_H
#define IBFABRIC_MODEL_TIERS_H

#include "model/fabric.h"

#define LEAF_TIER 1

/* Another switch, and how many cables lead to it. */
struct neighbour {
	const struct node *node;
	unsigned int cables;
};

/* All 0 for an end node. */
struct rank {
	unsigned int tier;
	unsigned int hosts;		/* ports that are to_host() */
	struct neighbour *neighbours;
	size_t num_neighbours;
};

struct tiers {
	const struct fabric *fabric;
	struct rank *ranks;		/* by node_index() */
	unsigned int count;
};

#define for_each_neighbour(nb, t, n) \
	for (const struct neighbour *nb = rank_of(t, n)->neighbours; \
	     nb && nb < rank_of(t, n)->neighbours + rank_of(t, n)->num_neighbours; nb++)

static inline struct rank *rank_of(const struct tiers *t, const struct node *n)
{
	return &t->ranks[node_index(n)];
}

static inline unsigned int tier_of(const struct tiers *t, const struct node *n)
{
	return rank_of(t, n)->tier;
}

static inline bool right_above(const struct tiers *t, const struct node *a, const struct node *b)
{
	return tier_of(t, a) == tier_of(t, b) + 1;
}

static inline bool to_switch(const struct port *p)
{
	return port_cabled(p) && node_is_switch(p->peer->node);
}

static inline bool to_host(const struct port *p)
{
	return port_cabled(p) && !node_is_switch(p->peer->node) &&
	       !node_is_aggregation(p->peer->node);
}

struct tiers tiers_find(const struct fabric *f);
void tiers_free(struct tiers *t);

unsigned int cables_between(const struct tiers *t, const struct node *a, const struct node *b);
/* From a switch to the other switches of @tier. */
unsigned int cables_to_tier(const struct tiers *t, const struct node *n, unsigned int tier);

static inline unsigned int count_uplinks(const struct tiers *t, const struct node *n)
{
	return cables_to_tier(t, n, tier_of(t, n) + 1);
}

#endif
