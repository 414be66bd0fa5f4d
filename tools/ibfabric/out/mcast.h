/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `mcast`. */
#ifndef IBFABRIC_OUT_MCAST_H
#define IBFABRIC_OUT_MCAST_H

#include "routing/fdb.h"
#include "routing/mtree.h"

/* Returns whether any of them has a fault. */
bool print_groups(const struct fdbs *set);
void print_mtree(const struct mtree *tree);
void print_mtree_dot(const struct mtree *tree, bool complete);

#endif
