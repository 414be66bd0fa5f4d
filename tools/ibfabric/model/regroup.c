// SPDX-License-Identifier: GPL-2.0
#include "model/regroup.h"

struct member {
	u64 key;
	const struct port *port;
};

static int by_key(const void *a, const void *b)
{
	return cmp_u64(((const struct member *)a)->key, ((const struct member *)b)->key);
}

static int by_key_and_number(const void *pa, const void *pb)
{
	const struct member *a = pa, *b = pb;

	return by_key(a, b) ?: a->port->num - b->port->num;
}

static bool clash(const struct member *a, const struct member *b)
{
	const struct node *x = a->port->node, *y = b->port->node;

	return a->key == b->key && x != y &&
	       (a->port->num == b->port->num || node_is_switch(x) || node_is_switch(y));
}

/* Gives each port to the node with the GUID at its port_index(), unless two would clash. */
static void regroup(struct fabric *f, const u64 *guids)
{
	struct member *members = xcalloc(f->num_ports, sizeof(*members));
	struct fabric *old;
	struct node *n = NULL;

	for_each_fabric_port(p, f)
		members[port_index(p)] = (struct member){ guids[port_index(p)], p };
	sort(members, f->num_ports, sizeof(*members), by_key_and_number);
	for (size_t i = 1; i < f->num_ports; i++) {
		if (clash(&members[i - 1], &members[i]))
			goto out;
	}

	old = xcalloc(1, sizeof(*old));
	*old = (struct fabric){ .nodes = f->nodes, .num_nodes = f->num_nodes, .ports = f->ports };
	f->nodes = xcalloc(f->num_ports, sizeof(*f->nodes));
	f->ports = xcalloc(f->num_ports, sizeof(*f->ports));
	f->num_nodes = 0;
	for (size_t i = 0; i < f->num_ports; i++) {
		const struct port *p = members[i].port;

		if (!n || n->guid != members[i].key) {
			n = &f->nodes[f->num_nodes++];
			*n = *p->node;
			n->guid = members[i].key;
			n->desc = xstrdup(n->desc);
			n->name = NULL;
			n->port_count = 0;
		}
		n->num_ports = MAX(n->num_ports, p->node->num_ports);
		f->ports[i] = *p;
		f->ports[i].node = n;
		f->ports[i].peer_guid = p->peer ? guids[p->peer - old->ports] : 0;
	}
	fabrics_free(old);
	fabric_connect(f);
	fabric_count(f);
out:
	free(members);
}

void regroup_adapters(struct fabric *f)
{
	struct member *ends = xcalloc(f->num_ports, sizeof(*ends));
	u64 *guids = xcalloc(f->num_ports, sizeof(*guids));
	size_t count = 0;

	for_each_fabric_port(p, f) {
		guids[port_index(p)] = p->node->guid;
		if (!node_is_switch(p->node) && p->node->port_count == 1)
			ends[count++] = (struct member){ p->guid - p->num, p };
	}
	sort(ends, count, sizeof(*ends), by_key_and_number);
	for (size_t i = 1; i < count; i++) {
		const struct port *p = ends[i].port, *before = ends[i - 1].port;

		if (ends[i].key == ends[i - 1].key && !strcmp(p->node->desc, before->node->desc))
			guids[port_index(p)] = guids[port_index(before)];
	}
	regroup(f, guids);
	free(guids);
	free(ends);
}

static u64 known_guid(const struct port *p, const struct member *known, size_t count)
{
	const struct member key = { .key = p->guid };
	const struct member *found = search(&key, known, count, sizeof(key), by_key);

	return found && found->port->node->type == p->node->type ? found->port->node->guid : 0;
}

static void adopt_guids(struct fabric *f, struct fabric *list)
{
	u64 *guids = xcalloc(f->num_ports, sizeof(*guids));
	struct member *known = NULL;
	size_t count = 0;

	for_each_fabric(other, list) {
		for (size_t i = 0; i < other->num_ports; i++)
			*array_push(known, count) =
				(struct member){ other->ports[i].guid, &other->ports[i] };
	}
	sort(known, count, sizeof(*known), by_key);
	for_each_node(n, f) {
		u64 any = 0;

		/* A port that has lost its cable stays with the rest of its adapter. */
		for_each_port(p, n)
			any = any ?: known_guid(p, known, count);
		for_each_port(p, n)
			guids[port_index(p)] = known_guid(p, known, count) ?: any ?: n->guid;
	}
	regroup(f, guids);
	free(known);
	free(guids);
}

void regroup_alike(struct fabric *a, struct fabric *b)
{
	for_each_fabric(f, a) {
		if (f->guids_guessed)
			adopt_guids(f, b);
	}
	for_each_fabric(f, b) {
		if (f->guids_guessed)
			adopt_guids(f, a);
	}
}
