/* SPDX-License-Identifier: GPL-2.0 */
/* The links that a job on some hosts can have used. */
#ifndef IBFABRIC_MODEL_PATHS_H
#define IBFABRIC_MODEL_PATHS_H

#include "model/lookup.h"

/*
 * A malloc()ed array by port_index(), true at both ends of the links of @set, and of
 * those on any shortest path between two of its hosts. Cables count whatever their
 * state. An empty set has all links.
 */
bool *links_between(const struct fabric *f, const struct node_set *set);

#endif
