/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of nodes, and from what a person types to the nodes that they mean. */
#ifndef IBFABRIC_MODEL_LOOKUP_H
#define IBFABRIC_MODEL_LOOKUP_H

#include "model/fabric.h"

#define WHOLE_NODE	(-1)

struct pick {
	struct node *node;
	int port;		/* from NODE:PORT, a port GUID or a CA's LID; or WHOLE_NODE */
};

struct node_set {
	struct node **nodes;		/* by name */
	size_t count;
	struct pick *picks;		/* by GUID; only of nodes_select() */
	size_t num_picks;
	size_t missed;			/* names in hostlists that matched nothing */
};

/* What to do with a plain name that fits several hosts or switches. */
enum ambiguity {
	TAKE_ALL,
	REFUSE_AMBIGUOUS,
	WHOLE_NAMES,		/* take all, but none that it is only a part of the name of */
};

/*
 * The nodes that the arguments name; lost ones too. Each is a GUID, LID, mapped name,
 * description, host name or glob, with or without :PORT, or a hostlist of those. Dies
 * of an argument that matches nothing, and warns of the gaps in a hostlist.
 */
struct node_set nodes_select(struct fabric *list, int argc, char * const *argv,
			     enum ambiguity ambiguity);
/* Every node: switches first, then by name. */
struct node_set nodes_sorted(struct fabric *list);
void node_set_free(struct node_set *set);

bool node_set_has(const struct node_set *set, const struct port *p);
/* Either end of its link is in the set, or the set is empty. */
bool node_set_touches(const struct node_set *set, const struct port *p);
/* Of each cable that the set touches, exactly one end in it. */
bool node_set_stands_for(const struct node_set *set, const struct port *p);
/* Named with no port. */
bool node_set_has_whole(const struct node_set *set, const struct node *n);
/* As events name ports: 0 stands for any. */
bool node_set_has_guid(const struct node_set *set, u64 guid, u8 port);

/* A managed switch calls itself MF0;host:model/U1. */
bool is_managed(const char *name);
/* The first word of its name or description, or a managed switch's host name. */
const char *host_str(const char *clean);
/* As tables show it: leaf3 for the switch MF0;leaf3:MQM9701/U1, core/L01/U1 for a chip. */
const char *short_name_str(u8 type, const char *clean);
/* None, or what firmware says by itself. */
bool desc_is_firmwares(const char *desc);
/* The same, or that of a host that has no name yet; as the module has it. */
bool desc_is_factory(const char *desc);
/* False for a description that the factory gave to many adapters. */
bool node_has_host(const struct node *n);
/* One node, adapters of one host, or chips of one box. */
bool nodes_one_unit(const struct node *a, const struct node *b);

#endif
