// SPDX-License-Identifier: GPL-2.0
#include "store/match.h"

struct candidate {
	struct match *stored;
	struct fabric *live;
	size_t members, shared;		/* of @stored; those of them in @live */
	bool running;
};

/* Members are switches, and the ports of other nodes: an adapter may be on two fabrics. */
static bool is_member(const struct port *p)
{
	return node_is_switch(p->node) ? !p->num : p->peer || port_up(p);
}

/* They share nothing unless it is half of the smaller one: a few hosts may have moved. */
static struct candidate compare(struct match *stored, struct fabric *f)
{
	sqlite3_stmt *q = store_query("SELECT guid, num, port_guid FROM port JOIN node "
				      "USING (fabric, guid) WHERE fabric = ? AND NOT forgotten AND "
				      "CASE type WHEN ? THEN num = 0 ELSE slot END",
				      stored->row.id, IB_FABRIC_NODE_SWITCH);
	struct candidate pair = { .stored = stored, .live = f, .running = stored->live == f };
	size_t live = 0;

	for_each_fabric_port(p, f)
		live += is_member(p);
	for (; store_row(q); pair.members++) {
		const struct node *n = fabric_node(f, store_u64(q, 0));
		const struct port *p = n ? node_port(n, store_u64(q, 1)) : NULL;

		/* A fabric that is starting has only the port that watches it. */
		pair.shared += live ? p && is_member(p) : f->port_guid == store_u64(q, 2);
	}
	if (2 * pair.shared < MIN(live, pair.members))
		pair.shared = 0;
	return pair;
}

static int best_first(const void *pa, const void *pb)
{
	const struct candidate *a = pa, *b = pb;

	return cmp_u64(b->shared, a->shared) ?: b->running - a->running ?:
	       cmp_u64(a->stored->row.id, b->stored->row.id) ?:
	       cmp_u64(a->live->index, b->live->index);
}

static bool is_taken(const struct match *all, size_t count, const struct fabric *f)
{
	while (count--) {
		if (all[count].live == f)
			return true;
	}
	return false;
}

/* Two fabrics may have begun in one millisecond. */
static struct fabric *running_on(struct fabric *list, const struct fabric_row *row)
{
	for_each_fabric(f, list) {
		if (f->start_time_ms == row->run_ms && f->index == row->run_index)
			return f;
	}
	return NULL;
}

/*
 * Even a running fabric goes to the stored one that knows most of it. One that came
 * up in pieces may have begun a history of its own, and must return to the old one.
 */
static void match_by_members(struct match *all, size_t count, struct fabric *list)
{
	struct candidate *pairs = NULL;
	size_t num_pairs = 0;

	for (size_t i = 0; i < count; i++) {
		for_each_fabric(f, list) {
			struct candidate pair = compare(&all[i], f);

			*array_push(pairs, num_pairs) = pair;
		}
		all[i].live = NULL;
	}
	sort(pairs, num_pairs, sizeof(*pairs), best_first);
	for (size_t i = 0; i < num_pairs; i++) {
		const struct candidate *pair = &pairs[i];
		struct match *stored = pair->stored;

		if (stored->live || !(pair->shared || pair->running))
			continue;
		if (!is_taken(all, count, pair->live))
			stored->live = pair->live;
		/* For good, so not on the evidence of a few ports. */
		stored->joined = !stored->live &&
				 (stored->joined || 2 * pair->shared > pair->members);
	}
	free(pairs);
}

struct match *fabrics_match(struct fabric *list, size_t *count)
{
	sqlite3_stmt *q = store_query(rows_sql(&fabric_table, "WHERE NOT retired"));
	struct match *all = NULL;
	struct fabric_row row;
	bool all_running = true;

	for (*count = 0; rows_next(q, &fabric_table, &row);) {
		struct fabric *live = running_on(list, &row);

		*array_push(all, *count) = (struct match){ row, live, false };
		all_running &= !!live;
	}
	if (!all_running)
		match_by_members(all, *count, list);
	return all;
}
