// SPDX-License-Identifier: GPL-2.0
/*
 * A mute must hide no more than the work explains. What can be seen is therefore
 * never "behind" a muted switch, but for its own adapters; else a mute of the
 * observer's leaf, or of all spines, would take in the whole fabric.
 */
#include "model/excuse.h"
#include "model/mute.h"
#include "model/successor.h"

static void mute_named(struct fabric *f, const struct excuse *e)
{
	struct port *p = fabric_port(f, e->guid, e->port);
	struct node *n = fabric_node(f, e->guid), *next;

	if (p) {
		p->muted = true;
		if (port_cabled(p))
			p->peer->muted = true;
	} else if (n && !e->port) {
		n->muted = MUTED_BY_NAME;
		next = node_successor(n, true);
		if (next)
			next->muted = MUTED_BY_NAME;
	}
}

/* The work may cut the way out of @p. Until the end, only links that were named are marked. */
static bool leads_from_work(const struct port *p)
{
	return p->muted || (node_is_switch(p->node) && p->node->muted == MUTED_BY_NAME);
}

static bool forwards(const struct node *n)
{
	return node_is_switch(n) || n->guid == n->fabric->node_guid;
}

static void mute_end_node(struct node *n)
{
	bool cabled = false;

	if (n->muted || forwards(n))
		return;
	for_each_port(p, n) {
		if (port_cabled(p) && !leads_from_work(p->peer))
			return;
		cabled |= port_cabled(p);
	}
	n->muted = cabled ? MUTED_BEHIND : UNMUTED;
}

enum side { UNDECIDED, EXPOSED, BEHIND };

/* Gives @side to the lost node at the far end of @from, and to all that are lost beyond it. */
static void spread(const struct port *from, enum side side, u8 *sides)
{
	const struct port **stack = NULL;
	size_t count = 0;

	*array_push(stack, count) = from;
	while (count) {
		const struct port *p = stack[--count];
		const struct node *n = port_cabled(p) ? p->peer->node : NULL;

		if (!n || n->reachable || n->muted || sides[node_index(n)])
			continue;
		sides[node_index(n)] = side;
		for_each_port(q, n) {
			if (node_is_switch(n) && (side == BEHIND || !q->muted))
				*array_push(stack, count) = q;
		}
	}
	free(stack);
}

/* A lost node is behind the work if every way to it, from what can be seen, leads through that. */
static void mute_lost(struct fabric *f)
{
	u8 *sides = xcalloc(f->num_nodes, sizeof(*sides));

	for_each_fabric_port(p, f) {
		if (p->node->reachable && forwards(p->node) && !leads_from_work(p))
			spread(p, EXPOSED, sides);
	}
	for_each_fabric_port(p, f) {
		if (leads_from_work(p))
			spread(p, BEHIND, sides);
	}
	for_each_node(n, f) {
		if (sides[node_index(n)] == BEHIND)
			n->muted = MUTED_BEHIND;
	}
	free(sides);
}

static bool sees_a_switch(const struct fabric *f)
{
	for_each_node(n, f) {
		if (n->reachable && node_is_switch(n))
			return true;
	}
	return false;
}

/* The present mutes, and those that ended after @since_ms. */
static void apply_mutes(struct fabric *f, u64 since_ms)
{
	bool any = false;

	for_each_excuse(e, f) {
		if (excuse_mutes_now(e) || (e->kind == EXCUSE_MUTE && e->period.to_ms > since_ms &&
					    e->period.from_ms <= now_ms())) {
			mute_named(f, e);
			any = true;
		}
	}
	if (!any)
		return;
	for_each_node(n, f)
		mute_end_node(n);
	/* Without its own switch the observer is blind, and that is never quiet. */
	if (sees_a_switch(f))
		mute_lost(f);
	for_each_fabric_port(p, f)
		p->muted |= p->node->muted || (port_cabled(p) && p->peer->node->muted);
}

void fabric_apply_mutes(struct fabric *f)
{
	apply_mutes(f, NEVER_MS);
}

static void reapply_mutes(struct fabric *f, u64 since_ms)
{
	for_each_node(n, f)
		n->muted = UNMUTED;
	for_each_fabric_port(p, f)
		p->muted = false;
	apply_mutes(f, since_ms);
}

bool *fabric_unmuted_since(struct fabric *f, u64 since_ms)
{
	bool *unmuted = xcalloc(f->num_nodes, sizeof(*unmuted));

	reapply_mutes(f, since_ms);
	for_each_node(n, f)
		unmuted[node_index(n)] = n->muted;
	reapply_mutes(f, NEVER_MS);
	for_each_node(n, f)
		unmuted[node_index(n)] &= !n->muted;
	return unmuted;
}

void mute_counts_add(struct mute_counts *counts, const struct fabric *f)
{
	for_each_excuse(e, f)
		counts->links += e->port && excuse_mutes_now(e) && fabric_port(f, e->guid, e->port);
	for_each_node(n, f) {
		counts->nodes += n->muted == MUTED_BY_NAME;
		counts->behind += n->muted == MUTED_BEHIND;
		counts->lost_behind += n->muted == MUTED_BEHIND && !n->reachable;
	}
}

const char *mute_counts_str(const struct mute_counts *counts)
{
	const char *text;

	if (!counts->nodes && !counts->links)
		return NULL;
	text = strf("%s%s%s muted", counts->nodes ? count_str(counts->nodes, "node") : "",
		    counts->nodes && counts->links ? " and " : "",
		    counts->links ? count_str(counts->links, "link") : "");
	if (counts->behind)
		text = strf("%s, with %s behind", text, count_str(counts->behind, "node"));
	return counts->lost_behind ? strf("%s (%zu lost)", text, counts->lost_behind) : text;
}
