/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter that was put in the place of another. */
#ifndef IBFABRIC_MODEL_SUCCESSOR_H
#define IBFABRIC_MODEL_SUCCESSOR_H

#include "model/fabric.h"

/* Does the history know that the cables of the lost adapter @n went to one that is not new? */
bool node_is_displaced(const struct node *n);
/* Otherwise, the reachable adapter that has them all; or NULL. */
struct node *node_heir(const struct node *n);
/* The same, if it has its name too. With @booting, a factory description will do for that. */
struct node *node_successor(const struct node *n, bool booting);

#endif
