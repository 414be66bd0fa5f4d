// SPDX-License-Identifier: GPL-2.0
/*
 * A port has at most one row and one cable. So rows that are not met and cables that
 * are not planned take turns along trails, which are open or closed. A row and a cable
 * next to it share a port: moving the cable's other plug meets the row.
 */
#include "model/lookup.h"
#include "model/moves.h"

struct edge {
	const struct port *a, *b;	/* @b is the next edge's @a */
	const struct plan_row *row;	/* NULL: a cable */
};

struct trail {
	struct edge *edges;
	size_t count;
};

/* Go on from a row at its end. Returns true if that leads back to its start. */
static bool extend(const struct survey *s, struct trail *t)
{
	for (const struct port *p = t->edges[t->count - 1].b; port_linked(p);) {
		const struct port *far = p->peer;
		const struct plan_row *row = socket_of(s, far)->row;

		*array_push(t->edges, t->count) = (struct edge){ p, far, NULL };
		if (far == p || !row)
			break;
		if (far == t->edges->a && t->edges->row)
			return true;
		if (survey_settled(s, row))
			break;
		p = row->end[row->end[0].port == far].port;
		*array_push(t->edges, t->count) = (struct edge){ far, p, row };
	}
	return false;
}

static void reverse(struct trail *t)
{
	for (size_t i = 0; 2 * i < t->count; i++) {
		struct edge x = t->edges[i], y = t->edges[t->count - 1 - i];

		t->edges[i] = (struct edge){ y.b, y.a, y.row };
		t->edges[t->count - 1 - i] = (struct edge){ x.b, x.a, x.row };
	}
}

/* What joins the edge @i and the next. */
static struct move move_at(const struct trail *t, size_t i, const struct plan_row **row)
{
	const struct edge *x = &t->edges[i], *y = &t->edges[(i + 1) % t->count];

	*row = x->row ?: y->row;
	return x->row ? (struct move){ y->b, x->a } : (struct move){ x->a, y->b };
}

/* The fabric cannot tell which end was misplugged. The likelier slip is the shorter one. */
static long distance(const struct trail *t, size_t i)
{
	const struct plan_row *row;
	struct move move = move_at(t, i, &row);
	const struct node *a = move.from->node, *b = move.to->node;

	if (a == b)
		return 0;
	if (node_has_host(a) && node_has_host(b) && !strcmp(host_str(a->name), host_str(b->name)))
		return 1;
	if (node_is_switch(a) != node_is_switch(b))
		return 4;
	return node_is_switch(a) ? 2 : 3;
}

static void add_move(struct survey *s, struct mismatch *m, const struct trail *t, size_t i)
{
	const struct plan_row *row;
	struct move move = move_at(t, i, &row);

	m->cable = m->cable ?: move.from;
	*array_push(m->moves, m->num_moves) = move;
	mismatch_add_row(m, row);
	survey_explain(s, move.from);
	survey_settle(s, row);
}

static void add_swap(struct survey *s, const struct trail *t)
{
	struct mismatch *m = mismatch_add(s->found, PLAN_LINK_SWAPPED, NULL, NULL);
	long lead = 0;

	for (size_t i = 0; i < t->count; i += 2)
		lead += distance(t, i) - distance(t, i + 1);
	for (size_t i = lead > 0; i < t->count; i += 2)
		add_move(s, m, t, i);
}

/* A cable that the plan lacks, between the two devices of @row. */
static const struct port *stray_between(const struct survey *s, const struct plan_row *row)
{
	for_each_port(p, row->end[0].node) {
		if (port_linked(p) && p->peer->node == row->end[1].node &&
		    !socket_of(s, p)->explained && !socket_in_plan(s, p) &&
		    !socket_in_plan(s, p->peer))
			return p;
	}
	return NULL;
}

static void add_unmet(struct survey *s, const struct plan_row *row)
{
	const struct port *a = row->end[0].port, *b = row->end[1].port;
	const struct port *stray = stray_between(s, row);
	struct mismatch *m = mismatch_add(s->found, stray ? PLAN_LINK_MOVED : PLAN_LINK_MISSING,
					  row, stray);

	survey_settle(s, row);
	if (!stray) {
		m->seen_to_go = port_cabled(a) && a->peer == b;
		return;
	}
	*array_push(m->moves, m->num_moves) = (struct move){ stray, a };
	*array_push(m->moves, m->num_moves) = (struct move){ stray->peer, b };
	survey_explain(s, stray);
}

/* Of an odd number of edges, the one to leave out so that the others' moves are shortest. */
static size_t odd_one_out(const struct trail *t)
{
	long total = 0, least = 0;
	size_t best = 0;

	for (size_t i = 2; i < t->count; i += 2) {
		total += distance(t, i - 2) - distance(t, i - 1);
		if (total < least) {
			least = total;
			best = i;
		}
	}
	return best;
}

/* A cable that is left out stays unexplained, and so is extra. */
static void add_moves(struct survey *s, const struct trail *t)
{
	size_t odd = t->count % 2 ? odd_one_out(t) : t->count;

	for (size_t i = 0; i < t->count; i += i == odd ? 1 : 2) {
		if (i != odd)
			add_move(s, mismatch_add(s->found, PLAN_LINK_MOVED, NULL, NULL), t, i);
		else if (t->edges[i].row)
			add_unmet(s, t->edges[i].row);
	}
}

static void follow(struct survey *s, const struct plan_row *row)
{
	const struct port *a = row->end[0].port, *b = row->end[1].port;
	struct trail t = {};

	*array_push(t.edges, t.count) = (struct edge){ a, b, row };
	/* Which end a sheet has first must not change the advice. */
	if (port_cmp(a, b) < 0)
		reverse(&t);
	if (extend(s, &t)) {
		add_swap(s, &t);
	} else {
		reverse(&t);
		extend(s, &t);
		add_moves(s, &t);
	}
	free(t.edges);
}

void find_moves(struct survey *s)
{
	/* A loopback plug has one port, which would turn a trail back on itself. */
	for_each_row(row, s->plan) {
		if (!survey_settled(s, row) && row->end[0].port == row->end[1].port)
			add_unmet(s, row);
	}
	for_each_row(row, s->plan) {
		if (!survey_settled(s, row))
			follow(s, row);
	}
}
