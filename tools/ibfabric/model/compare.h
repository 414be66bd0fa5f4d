/* SPDX-License-Identifier: GPL-2.0 */
/* How a fabric differs from a saved topology. */
#ifndef IBFABRIC_MODEL_COMPARE_H
#define IBFABRIC_MODEL_COMPARE_H

#include "model/fabric.h"

/* In the order of reports. */
enum change_kind {
	NODE_MISSING,
	NODE_REPLACED,	/* by a new node on its cables */
	NODE_NEW,
	LINK_MISSING,
	LINK_MOVED,	/* an end node's port leads somewhere else */
	LINK_NEW,
	LINK_RATE,
	NUM_CHANGE_KINDS
};

/* The cables of a missing or new node are part of that change, not changes of their own. */
struct change {
	enum change_kind kind;
	const struct node *old_node, *new_node;
	const struct port *old_port, *new_port;
};

struct changes {
	struct change *list;	/* malloc()ed */
	size_t count;
};

struct changes compare(const struct fabric *old, const struct fabric *now);
/* The fabric in @list that @old is most likely a picture of. */
struct fabric *closest_fabric(struct fabric *list, const struct fabric *old);
const char *change_name(enum change_kind kind);
const char *change_str(const struct change *change);

#endif
