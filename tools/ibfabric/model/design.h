/* SPDX-License-Identifier: GPL-2.0 */
/* What a fabric was meant to be, as far as its own cables tell. */
#ifndef IBFABRIC_MODEL_DESIGN_H
#define IBFABRIC_MODEL_DESIGN_H

#include "model/pods.h"
#include "model/rails.h"

#define MAX_TREE_TIERS 4

struct design {
	struct node_set nodes;		/* in the order for people */
	struct tiers tiers;
	struct pods pods;
	struct hosts hosts;
	struct rails rails;
	/* Why it is not clearly a tree; or NULL. Its tiers then only serve to draw it. */
	const char *no_tree;
};

struct leaf_load {
	double down, up;		/* bits a second, of the links that are up */
	double ratio;			/* 0 if either is, or for a switch that is no leaf */
};

struct design *design_find(struct fabric *f);
void design_free(struct design *d);

struct leaf_load leaf_load(const struct design *d, const struct node *leaf);

#endif
