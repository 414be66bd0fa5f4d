/* SPDX-License-Identifier: GPL-2.0 */
/* What a picture of a fabric shows, and where. */
#ifndef IBFABRIC_OUT_PICTURE_H
#define IBFABRIC_OUT_PICTURE_H

#include "model/link.h"
#include "model/lookup.h"
#include "model/tiers.h"

enum dot_hosts { DOT_HOSTS_AUTO, DOT_HOSTS_ALL, DOT_HOSTS_FOLDED };

enum health { HEALTHY, SLOW, BROKEN };

struct spot {
	int tier;		/* 0 for an end node */
	unsigned int folded;	/* host ports in its box of hosts */
	bool drawn;
	/* Points from the top left, if the picture is placed; 0 until then. */
	double y, folded_y;
};

/* All links between two nodes. */
struct bundle {
	const struct node *from, *to;
	const struct port *port;	/* one of its links, from the upper end */
	unsigned int links, count[BROKEN + 1];
	struct rate rate, slowest;	/* of a healthy link, and of a slow one */
};

struct picture {
	struct fabric *fabric;
	struct node_set nodes;
	struct spot *spots;
	struct bundle *bundles;
	size_t num_bundles;
	int tiers;
	bool fold;
	bool turned;		/* tiers are columns, not rows */
	bool placed;		/* by us, not by Graphviz */
};

static inline struct spot *spot(const struct picture *pic, const struct node *n)
{
	return &pic->spots[node_index(n)];
}

enum health link_health(const struct port *p);
void picture_init(struct picture *pic, struct fabric *f, enum dot_hosts hosts);
void picture_free(struct picture *pic);

#endif
