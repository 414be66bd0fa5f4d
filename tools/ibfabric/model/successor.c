// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/successor.h"

static struct node *taker_of_cables(const struct node *n)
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

static bool is_nameless(const struct node *n)
{
	return !n->mapped && desc_is_factory(n->desc);
}

/* A name map knows the old adapter only, unless it says that the new one is another. */
static bool has_name_of(const struct node *next, const struct node *n)
{
	return !strcmp(n->name, next->name) || (!next->mapped && !strcmp(n->desc, next->desc));
}

static bool were_recorded_together(const struct node *next, const struct node *n)
{
	const struct history *h = &n->fabric->history;

	if (next->added)
		return next->added < n->last_seen;
	return h->id && h->first_ms / 1000 <= n->last_seen;
}

/* An adapter that was there beside @n has only moved, unless it took a real name along. */
static bool has_only_moved(const struct node *next, const struct node *n)
{
	return were_recorded_together(next, n) && (is_nameless(next) || !has_name_of(next, n));
}

bool node_is_displaced(const struct node *n)
{
	const struct node *next = taker_of_cables(n);

	return next && has_only_moved(next, n);
}

struct node *node_heir(const struct node *n)
{
	struct node *next = taker_of_cables(n);

	return next && !has_only_moved(next, n) ? next : NULL;
}

struct node *node_successor(const struct node *n, bool booting)
{
	struct node *next = node_heir(n);

	return next && ((booting && is_nameless(next)) || has_name_of(next, n)) ? next : NULL;
}
