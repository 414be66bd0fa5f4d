/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which hosts are near each other, as the strict tree that a scheduler wants: a leaf
 * group is one branch, the spines above some groups another, and so on to the top.
 */
#ifndef IBFABRIC_MODEL_LOCALITY_H
#define IBFABRIC_MODEL_LOCALITY_H

#include "model/design.h"

struct branch {
	char *name;			/* letters, digits, '-' and '_' */
	const struct node *node;	/* the first of its switches; NULL for the top */
	const char **members;		/* names of hosts at level 0, else of branches */
	size_t count;
	unsigned int level;
};

struct locality {
	struct branch **branches;	/* each after its members */
	size_t count;
	/* Their names are none that a scheduler could know them by. */
	const struct host **left_out;
	size_t num_left_out;
};

struct locality locality_find(const struct design *d);
void locality_free(struct locality *l);

#endif
