/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `nodes`. */
#ifndef IBFABRIC_OUT_NODES_H
#define IBFABRIC_OUT_NODES_H

#include "model/lookup.h"

void print_nodes(const struct node_set *set, bool several_fabrics);

#endif
