// SPDX-License-Identifier: GPL-2.0
#include "store/match.h"

struct candidate {
	struct match *stored;
	struct fabric *live;
	size_t shared;
};

/* Members are switches, and the ports of other nodes: an adapter may be on two fabrics. */
static bool is_member(const struct port *p)
{
	return node_is_switch(p->node) ? !p->num : p->peer || port_up(p);
}

/* 0 unless it is half of the smaller one: a few hosts may have moved. */
static size_t count_shared(const struct fabric_row *row, const struct fabric *f)
{
	sqlite3_stmt *q = store_query("SELECT guid, num, port_guid FROM port JOIN node "
				      "USING (fabric, guid) WHERE fabric = ? AND NOT forgotten AND "
				      "CASE type WHEN ? THEN num = 0 ELSE slot END",
				      row->id, IB_FABRIC_NODE_SWITCH);
	size_t live = 0, stored = 0, shared = 0;

	for_each_fabric_port(p, f)
		live += is_member(p);
	for (; store_row(q); stored++) {
		const struct node *n = fabric_node(f, store_u64(q, 0));
		const struct port *p = n ? node_port(n, store_u64(q, 1)) : NULL;

		/* A fabric that is starting has only the port that watches it. */
		shared += live ? p && is_member(p) : f->port_guid == store_u64(q, 2);
	}
	return 2 * shared >= MIN(live, stored) ? shared : 0;
}

static int best_first(const void *pa, const void *pb)
{
	const struct candidate *a = pa, *b = pb;

	return cmp_u64(b->shared, a->shared) ?: cmp_u64(a->stored->row.id, b->stored->row.id) ?:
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

struct match *fabrics_match(struct fabric *list, size_t *count)
{
	sqlite3_stmt *q = store_query(rows_sql(&fabric_table, "WHERE NOT retired"));
	struct candidate *pairs = NULL;
	struct match *all = NULL;
	struct fabric_row row;
	size_t num_pairs = 0;

	for (*count = 0; rows_next(q, &fabric_table, &row);)
		*array_push(all, *count) = (struct match){ row, running_on(list, &row), false };

	for (size_t i = 0; i < *count; i++) {
		for_each_fabric(f, all[i].live ? NULL : list) {
			struct candidate pair = { &all[i], f, count_shared(&all[i].row, f) };

			*array_push(pairs, num_pairs) = pair;
		}
	}
	sort(pairs, num_pairs, sizeof(*pairs), best_first);
	for (size_t i = 0; i < num_pairs && pairs[i].shared; i++) {
		struct match *stored = pairs[i].stored;

		if (!stored->live && !is_taken(all, *count, pairs[i].live))
			stored->live = pairs[i].live;
		stored->joined = !stored->live;
	}
	free(pairs);
	return all;
}
