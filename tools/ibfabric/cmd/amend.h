/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share that write to the history on an operator's word. */
#ifndef IBFABRIC_CMD_AMEND_H
#define IBFABRIC_CMD_AMEND_H

#include "model/lookup.h"

#define AMEND_HELP "It writes to the history, so as a rule it needs root.\n"

/*
 * Opens the store for writing, records, and returns the fabrics, with the nodes that
 * the arguments name in @set. Nothing is kept unless store_close() follows.
 */
struct fabric *amend_begin(int argc, char **argv, struct node_set *set);

#endif
