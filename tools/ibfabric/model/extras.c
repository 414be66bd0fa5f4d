// SPDX-License-Identifier: GPL-2.0
/*
 * A plan does not say what it covers: the fabric, a rack, or only the cables between
 * switches. It is taken to cover what it has three quarters of.
 */
#include "model/extras.h"
#include "model/place.h"

enum sort { TO_END_NODE, BETWEEN_SWITCHES, NUM_SORTS };

struct tally {
	size_t listed[NUM_SORTS], unlisted[NUM_SORTS];
};

struct coverage {
	struct tally fabric;
	struct tally *nodes;		/* by node_index() */
};

static enum sort sort_of(const struct node *a, const struct node *b)
{
	return a && b && node_is_switch(a) && node_is_switch(b) ? BETWEEN_SWITCHES : TO_END_NODE;
}

static bool is_cable(const struct port *p)
{
	return port_linked(p) && port_leads(p) && !node_is_aggregation(p->node) &&
	       !node_is_aggregation(p->peer->node) && !link_on_backplane(p);
}

static void count_rows(const struct survey *s, struct coverage *c)
{
	for_each_row(row, s->plan) {
		const struct port *a = row->end[0].port, *b = row->end[1].port;
		const struct port *known = a ?: b;
		enum sort sort;

		if (row->fabric != s->fabric)
			continue;
		if (a && b) {
			/* A cable that is listed from both ends counts once. */
			if (socket_of(s, a)->row != row && socket_of(s, b)->row != row)
				continue;
			sort = sort_of(a->node, b->node);
		} else if (known && !row_is_spare(row) && port_linked(known)) {
			sort = sort_of(known->node, known->peer->node);
		} else {
			continue;
		}
		c->fabric.listed[sort]++;
		c->nodes[node_index(known->node)].listed[sort]++;
		if (a && b)
			c->nodes[node_index(b->node)].listed[sort]++;
	}
}

static void count_unlisted(const struct survey *s, struct coverage *c)
{
	for_each_fabric_port(p, s->fabric) {
		enum sort sort;

		if (!is_cable(p) || socket_of(s, p)->explained || socket_of(s, p)->doubtful ||
		    socket_of(s, p->peer)->doubtful)
			continue;
		sort = sort_of(p->node, p->peer->node);
		c->fabric.unlisted[sort]++;
		c->nodes[node_index(p->node)].unlisted[sort]++;
		c->nodes[node_index(p->peer->node)].unlisted[sort]++;
	}
}

static bool mostly_listed(const struct tally *t, enum sort sort)
{
	return t->listed[sort] >= 3 * t->unlisted[sort] ||
	       t->listed[0] + t->listed[1] >= 3 * (t->unlisted[0] + t->unlisted[1]);
}

static bool covered(const struct coverage *c, const struct port *p)
{
	enum sort sort = sort_of(p->node, p->peer->node);

	return c->fabric.listed[sort] &&
	       (mostly_listed(&c->fabric, sort) ||
		mostly_listed(&c->nodes[node_index(p->node)], sort) ||
		mostly_listed(&c->nodes[node_index(p->peer->node)], sort));
}

void find_extras(struct survey *s)
{
	struct coverage c = { .nodes = xcalloc(s->fabric->num_nodes, sizeof(*c.nodes)) };

	count_rows(s, &c);
	count_unlisted(s, &c);
	for_each_fabric_port(p, s->fabric) {
		const struct socket *here = socket_of(s, p), *there;
		bool in_the_way;

		if (!is_cable(p) || here->explained)
			continue;
		there = socket_of(s, p->peer);
		in_the_way = here->row || there->row || here->spare || there->spare;
		if (!in_the_way && (here->doubtful || there->doubtful))
			continue;
		if (in_the_way || covered(&c, p))
			mismatch_add(s->found, PLAN_LINK_NEW, here->spare ?: there->spare, p);
		else
			*array_push(s->found->outside, s->found->num_outside) = p;
	}
	free(c.nodes);
}
