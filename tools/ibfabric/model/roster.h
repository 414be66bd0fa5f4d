/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fabric's nodes by the names that a document may give them. Unlike nodes_lookup(),
 * it takes no part of a name for the whole, and a search costs O(log n).
 */
#ifndef IBFABRIC_MODEL_ROSTER_H
#define IBFABRIC_MODEL_ROSTER_H

#include "model/fabric.h"

struct roster {
	const struct fabric *fabric;
	struct roster_entry *entries;
	size_t count;
};

struct roster_match {
	const struct node *node;	/* NULL: none. A lost one only for want of another. */
	const struct node *rival;	/* another that fits as well, or NULL */
	bool by_host;			/* the name is its host's or its box's */
};

struct roster roster_new(const struct fabric *f);
void roster_free(struct roster *r);
/* By GUID, name, description or host name, with or without a domain. */
struct roster_match roster_find(const struct roster *r, const char *name);
/* A short-lived name that finds @n alone; its GUID if it has none. */
const char *roster_name_str(const struct roster *r, const struct node *n);
/* A plan's rows with such a name are passed over, so it finds no other node. */
bool names_aggregation_node(const char *text);
/* A malloc()ed form in which case, apostrophes and the length of spaces do not count. */
char *roster_key(const char *name);

#endif
