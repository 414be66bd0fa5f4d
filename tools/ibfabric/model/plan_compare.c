// SPDX-License-Identifier: GPL-2.0
#include "model/extras.h"
#include "model/moves.h"
#include "model/plan_compare.h"
#include "model/roster.h"

static void doubt(struct survey *s, const struct plan_row *row)
{
	for (int i = 0; i < 2; i++) {
		if (row->end[i].port)
			socket_of(s, row->end[i].port)->doubtful = true;
	}
	survey_settle(s, row);
}

static bool same_end(const struct plan_end *a, const struct plan_end *b)
{
	return a->port && b->port && a->node == b->node && a->port->num == b->port->num;
}

static bool same_cable(const struct plan_row *a, const struct plan_row *b)
{
	return (same_end(&a->end[0], &b->end[0]) && same_end(&a->end[1], &b->end[1])) ||
	       (same_end(&a->end[0], &b->end[1]) && same_end(&a->end[1], &b->end[0]));
}

/* The row that has one of this row's ports already. A second use of it is a mismatch. */
static const struct plan_row *earlier_row(struct survey *s, const struct plan_row *row)
{
	for (const struct plan_end *end = row->end; end < row->end + 2 && end->port; end++) {
		const struct plan_row *other = socket_of(s, end->port)->row;

		if (other && !same_cable(row, other)) {
			struct mismatch *m = mismatch_add(s->found, PLAN_CONFLICT, other, NULL);

			mismatch_add_row(m, row);
			m->end = end;
			doubt(s, row);
		}
		if (other)
			return other;
	}
	return NULL;
}

static void enter(struct survey *s, const struct plan_row *row)
{
	const struct port *a = row->end[0].port, *b = row->end[1].port;
	const struct plan_row *earlier;

	if (row->end[0].fault || row->end[1].fault) {
		doubt(s, row);
		return;
	}
	earlier = earlier_row(s, row);
	if (!earlier && row_is_spare(row)) {
		socket_of(s, a)->spare = row;
	} else if (!earlier) {
		socket_of(s, a)->row = row;
		socket_of(s, b)->row = row;
	}
	if (earlier || row_is_spare(row) || row_is_cabled(row))
		survey_settle(s, row);
	if (!row_is_cabled(row))
		return;
	survey_explain(s, a);
	/* Many sheets list each cable from both ends. */
	if (!plan_rate_met(row->rate, link_rate(a)) &&
	    (!earlier || plan_rate_met(earlier->rate, link_rate(a))))
		mismatch_add(s->found, PLAN_LINK_RATE, row, a);
}

struct doubt {
	const struct plan_row *row;
	const struct plan_end *end;
	char *key;
};

static int same_cause(const struct doubt *a, const struct doubt *b)
{
	return cmp_u64(a->end->fault, b->end->fault) ?: strcmp(a->key, b->key);
}

static int doubt_cmp(const void *pa, const void *pb)
{
	const struct doubt *a = pa, *b = pb;

	return same_cause(a, b) ?: cmp_u64((uintptr_t)a->end, (uintptr_t)b->end);
}

static bool has_old_cable(const struct node *n)
{
	for_each_port(p, n) {
		if (port_cabled(p))
			return true;
	}
	return false;
}

/* A device is not just missing if one that the plan lacks is on its cable. */
static void look_in_its_place(const struct survey *s, struct mismatch *m, const struct doubt *d)
{
	const struct port *far = d->row->end[d->end == d->row->end].port;

	if (m->kind == PLAN_NODE_MISSING && far && port_linked(far) &&
	    !socket_of(s, far->peer)->row) {
		m->kind = PLAN_NAME_UNKNOWN;
		m->cable = far;
		m->seen_to_go = false;
	}
}

/* One mismatch for a name, however many rows have it. */
static void report_doubts(struct survey *s)
{
	static const enum mismatch_kind kinds[] = {
		[END_ABSENT] = PLAN_NODE_MISSING,
		[END_AMBIGUOUS] = PLAN_NAME_AMBIGUOUS,
		[END_BAD_PORT] = PLAN_PORT_UNKNOWN,
	};
	struct mismatch *m = NULL;
	struct doubt *all = NULL;
	size_t count = 0;

	for_each_row(row, s->plan) {
		for (const struct plan_end *end = row->end; end < row->end + 2; end++) {
			if (end->fault && row->fabric == s->fabric)
				*array_push(all, count) =
					(struct doubt){ row, end, roster_key(end->subject) };
		}
	}
	sort(all, count, sizeof(*all), doubt_cmp);
	for (size_t i = 0; i < count; i++) {
		const struct plan_end *end = all[i].end;

		if (!i || end->fault == END_BAD_PORT || same_cause(&all[i - 1], &all[i])) {
			m = mismatch_add(s->found, kinds[end->fault], NULL, NULL);
			m->end = end;
			m->seen_to_go = end->fault == END_ABSENT && end->node &&
					has_old_cable(end->node);
		}
		mismatch_add_row(m, all[i].row);
		look_in_its_place(s, m, &all[i]);
	}
	while (count)
		free(all[--count].key);
	free(all);
}

struct mismatches plan_compare(const struct plan *plan, const struct fabric *f)
{
	struct mismatches found = {};
	struct survey s = {
		.plan = plan,
		.fabric = f,
		.sockets = xcalloc(f->num_ports + 1, sizeof(*s.sockets)),
		.settled = xcalloc(plan->count, sizeof(*s.settled)),
		.found = &found,
	};
	bool any = false;

	/* Of two rows with one port, the one that is cabled keeps it. Spare ports come last. */
	for (int turn = 0; turn < 3; turn++) {
		for_each_row(row, plan) {
			if (row->fabric != f)
				continue;
			if (turn == (row_is_cabled(row) ? 0 : row_is_spare(row) ? 2 : 1))
				enter(&s, row);
			any = true;
		}
	}
	if (any) {
		report_doubts(&s);
		find_moves(&s);
		find_extras(&s);
	}
	mismatches_sort(&found);
	free(s.sockets);
	free(s.settled);
	return found;
}
