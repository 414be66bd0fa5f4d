/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of nodes, and from what a person types to the nodes that they mean. */
#ifndef IBFABRIC_MODEL_LOOKUP_H
#define IBFABRIC_MODEL_LOOKUP_H

#include "model/fabric.h"

/* By GUID, LID, mapped name, description or host name; lost nodes too. */
struct node_set {
	struct node **nodes;		/* malloc()ed, by name */
	size_t count;
	int port;			/* from NODE:PORT, a port GUID or a CA's LID; else -1 */
};

/* One node, a host's HCAs or a box's chips. Dies if @name[:PORT] is unknown or ambiguous. */
struct node_set nodes_lookup(struct fabric *list, const char *name);
/* Every node: switches first, then by name. */
struct node_set nodes_sorted(struct fabric *list);
bool node_set_has(const struct node_set *set, const struct port *p);
/* Either end of its link is in the set, or the set is empty. */
bool node_set_touches(const struct node_set *set, const struct port *p);
/* The first word of its name or description, or a managed switch's host name. */
const char *host_str(const char *clean);
/* False for a description that the factory gave to many adapters. */
bool node_has_host(const struct node *n);

#endif
