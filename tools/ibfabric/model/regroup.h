/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the nodes of a fabric of which only the port GUIDs are known. */
#ifndef IBFABRIC_MODEL_REGROUP_H
#define IBFABRIC_MODEL_REGROUP_H

#include "model/fabric.h"

/* Both move the nodes and ports, so they come before any other use of the fabric. */

/* Joins the ports that have one name, and GUIDs that count up with their numbers. */
void regroup_adapters(struct fabric *f);
/* Before two lists are compared: each takes the node GUIDs that it lacks from the other. */
void regroup_alike(struct fabric *a, struct fabric *b);

#endif
