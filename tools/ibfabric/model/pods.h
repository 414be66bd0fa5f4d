/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pod is the switches of one tier that share their upper switches, and those:
 * leaves and their spines, or spines and their cores. Each switch is where most
 * of its cables lead, so a wrong one does not join two pods.
 */
#ifndef IBFABRIC_MODEL_PODS_H
#define IBFABRIC_MODEL_PODS_H

#include "model/lookup.h"
#include "model/tiers.h"

struct pod {
	unsigned int tier;			/* of the lower switches */
	const struct node **lower, **upper;	/* by name */
	size_t num_lower, num_upper;
};

struct pods {
	struct pod **list;			/* by the name of the first upper switch */
	size_t count;
	/* By node_index(): the pod of a switch's uplinks, and of its downlinks; or NULL. */
	struct pod **above, **below;
	bool *has_twin;				/* that has most of the same uplinks */
};

struct pods pods_find(const struct tiers *t, const struct node_set *sorted);
void pods_free(struct pods *pods);

#endif
