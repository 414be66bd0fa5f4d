// SPDX-License-Identifier: GPL-2.0
#include "model/paths.h"

/* A switch. Searches walk these short lists, and not its ports. */
struct vertex {
	struct edge {
		u32 port, to;		/* by port_index(); by node_index() */
	} *edges;
	size_t num_edges;
	const struct node *host;	/* one of the set that is cabled to it */
	bool several;			/* and another host is too */
	u32 hops;			/* in the present search, plus 1; 0: not reached */
	bool on_path;
};

struct graph {
	struct vertex *vertices;	/* by node_index() */
	u32 *queue;
	bool *used;
};

static void attach(struct graph *g, const struct node *edge_switch, const struct node *host)
{
	struct vertex *v = &g->vertices[node_index(edge_switch)];

	v->several |= v->host && !nodes_one_unit(v->host, host);
	v->host = host;
}

static void add_port(struct graph *g, const struct port *p, const struct node_set *set)
{
	struct vertex *v = &g->vertices[node_index(p->node)];

	g->used[port_index(p)] = node_set_touches(set, p);
	if (node_is_switch(p->node) && node_is_switch(p->peer->node) && !p->node->forgotten &&
	    !p->peer->node->forgotten)
		*array_push(v->edges, v->num_edges) =
			(struct edge){ port_index(p), node_index(p->peer->node) };
	if (set->count && node_set_has(set, p))
		attach(g, node_is_switch(p->node) ? p->node : p->peer->node, p->node);
}

static size_t search_from(struct graph *g, u32 start)
{
	size_t count = 0;

	g->queue[count++] = start;
	g->vertices[start].hops = 1;
	for (size_t i = 0; i < count; i++) {
		const struct vertex *v = &g->vertices[g->queue[i]];

		for (size_t e = 0; e < v->num_edges; e++) {
			struct vertex *next = &g->vertices[v->edges[e].to];

			if (!next->hops) {
				next->hops = v->hops + 1;
				g->queue[count++] = v->edges[e].to;
			}
		}
	}
	return count;
}

/* The adapters of one host do not talk to each other over the fabric. */
static bool talk(const struct vertex *a, const struct vertex *b)
{
	return b->host && (a->several || b->several || !nodes_one_unit(a->host, b->host));
}

/* Each link is marked at one end here, and at the other in the search from the far host. */
static void mark_paths(struct graph *g, u32 start)
{
	size_t count = search_from(g, start);

	for (size_t i = count; i--;) {
		struct vertex *v = &g->vertices[g->queue[i]];

		v->on_path = talk(&g->vertices[start], v);
		for (size_t e = 0; e < v->num_edges; e++) {
			const struct vertex *next = &g->vertices[v->edges[e].to];

			if (next->hops == v->hops + 1 && next->on_path) {
				g->used[v->edges[e].port] = true;
				v->on_path = true;
			}
		}
	}
	while (count--)
		g->vertices[g->queue[count]].hops = 0;
}

bool *links_between(const struct fabric *f, const struct node_set *set)
{
	struct graph g = {
		.vertices = xcalloc(f->num_nodes, sizeof(*g.vertices)),
		.queue = xcalloc(f->num_nodes, sizeof(*g.queue)),
		.used = xcalloc(f->num_ports, sizeof(*g.used)),
	};

	for_each_fabric_port(p, f) {
		if (port_cabled(p))
			add_port(&g, p, set);
		else
			g.used[port_index(p)] = p->num && (!set->count || node_set_has(set, p));
	}
	for (size_t i = 0; i < f->num_nodes; i++) {
		if (g.vertices[i].host)
			mark_paths(&g, i);
	}
	for (size_t i = 0; i < f->num_nodes; i++)
		free(g.vertices[i].edges);
	free(g.vertices);
	free(g.queue);
	return g.used;
}
