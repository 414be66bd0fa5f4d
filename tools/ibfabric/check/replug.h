/* SPDX-License-Identifier: GPL-2.0 */
/* Cables whose upper end is in the wrong switch, and the swaps that mend two at once. */
#ifndef IBFABRIC_CHECK_REPLUG_H
#define IBFABRIC_CHECK_REPLUG_H

#include "model/fabric.h"

/* In an array by the port_index() of the cable's lower end. */
struct replug {
	const struct node *to;		/* NULL: the cable is right */
	const void *owner;		/* cables of one owner are swapped with each other first */
	const struct port *partner;	/* the lower end of the cable to swap with; or NULL */
};

struct replug *replugs_new(const struct fabric *f);
void replugs_pair(struct replug *replugs, const struct fabric *f);
/* "gpu1 mlx5_0 is on leaf1:7: swap that end with leaf2:7" */
const char *replug_str(const struct replug *replugs, const struct port *lower);

#endif
