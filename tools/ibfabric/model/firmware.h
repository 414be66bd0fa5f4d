/* SPDX-License-Identifier: GPL-2.0 */
/* Which firmware runs where. Versions compare only within a PSID, which names the board. */
#ifndef IBFABRIC_MODEL_FIRMWARE_H
#define IBFABRIC_MODEL_FIRMWARE_H

#include "model/lookup.h"

/* The nodes of one PSID and version. Either may be empty, for those that do not tell. */
struct firmware_group {
	struct node **nodes;		/* by name */
	size_t count;
	const char *usual;		/* the version of most on this board, if it is another */
};

struct firmware_groups {
	struct firmware_group *list;	/* by PSID, then the usual one first */
	size_t count;
	struct node **nodes;
};

/*
 * The reachable nodes of @all say what is usual. The groups are of them; or of @named,
 * unless that is NULL, with its lost nodes in groups of their own.
 */
struct firmware_groups firmware_group(const struct node_set *all, const struct node_set *named);
void firmware_groups_free(struct firmware_groups *groups);

#endif
