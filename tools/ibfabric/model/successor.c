// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/successor.h"

struct node *node_heir(const struct node *n)
{
	struct node *next = NULL;

	if (n->reachable || n->type != IB_FABRIC_NODE_CA)
		return NULL;
	for_each_port(p, n) {
		if (!p->peer)
			continue;
		if (!port_linked(p->peer) || (next && p->peer->peer->node != next))
			return NULL;
		next = p->peer->peer->node;
	}
	return next && next->type == n->type ? next : NULL;
}

struct node *node_successor(const struct node *n, bool booting)
{
	struct node *next = node_heir(n);

	if (!next)
		return NULL;
	if (booting && !next->mapped && desc_is_factory(next->desc))
		return next;
	/* A name map knows the old adapter only, unless it says that the new one is another. */
	return !strcmp(n->name, next->name) || (!next->mapped && !strcmp(n->desc, next->desc)) ?
	       next : NULL;
}
