/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter that was put in the place of another. */
#ifndef IBFABRIC_MODEL_SUCCESSOR_H
#define IBFABRIC_MODEL_SUCCESSOR_H

#include "model/fabric.h"

/* The reachable adapter that has every cable of the lost one @n; or NULL. */
struct node *node_heir(const struct node *n);
/* The same, if it has its name too. With @booting, a factory description will do for that. */
struct node *node_successor(const struct node *n, bool booting);

#endif
