// SPDX-License-Identifier: GPL-2.0
#include "model/fabric.h"
#include "model/namemap.h"

/* With no timer, a pass is stale at this age; with one, after three that were missed. */
#define UNTIMED_STALE_MS	(900 * 1000)
#define STALE_SLACK_MS		30000

static void node_free(struct node *n)
{
	free(n->route);
	free(n->desc);
	free(n->factory_desc);
	free(n->given_name);
	free(n->name);
}

static void port_free(struct port *p)
{
	free(p->counters);
	free(p->gains);
	free(p->errors);
	free(p->traffic);
	free(p->cable_log);
	free(p->route);
}

void fabric_drop_forgotten(struct fabric *f)
{
	size_t nodes = 0, ports = 0;

	for_each_fabric_port(p, f) {
		if (p->peer && p->peer->node->forgotten)
			port_uncable(p);
	}
	for_each_node(n, f) {
		for_each_port(p, n) {
			if (n->forgotten) {
				port_free(p);
				continue;
			}
			p->node = &f->nodes[nodes];
			f->ports[ports++] = *p;
		}
		if (n->forgotten)
			node_free(n);
		else
			f->nodes[nodes++] = *n;
	}
	f->num_nodes = nodes;
	f->num_ports = ports;
	fabric_connect(f);
}

void fabrics_free(struct fabric *list)
{
	while (list) {
		struct fabric *f = list;

		list = f->next;
		for_each_node(n, f)
			node_free(n);
		for_each_fabric_port(p, f)
			port_free(p);
		if (f->chassis)
			f->free_chassis(f->chassis);
		for (size_t i = 0; i < f->num_gaps; i++)
			free(f->gaps[i].text);
		free(f->gaps);
		free(f->history.timeline);
		for (size_t i = 0; i < f->history.num_excuses; i++)
			free(f->history.excuses[i].reason);
		free(f->history.excuses);
		free(f->history.gaps);
		free(f->history.missing);
		free(f->history.trouble);
		free(f->nodes);
		free(f->ports);
		free(f->events);
		free(f->usual);
		free(f);
	}
}

/* Each port has its node already. It may be called again. */
void fabric_connect(struct fabric *f)
{
	for_each_node(n, f)
		n->port_count = 0;
	for_each_fabric_port(p, f) {
		if (!p->node->port_count++)
			p->node->ports = p;
	}
	for_each_node(n, f) {
		n->fabric = f;
		n->mapped = namemap_lookup(n->guid);
		free(n->name);
		n->name = n->given_name && !n->mapped ? xstrdup(n->given_name) :
							node_name_new(n->guid, n->desc);
		n->mapped |= !!n->given_name;
	}
	for_each_fabric_port(p, f) {
		struct node *peer = p->peer_guid ? fabric_node(f, p->peer_guid) : NULL;

		p->peer = peer ? node_port(peer, p->peer_num) : NULL;
	}
}

void fabric_count(struct fabric *f)
{
	f->switch_count = 0;
	f->ca_count = 0;
	f->router_count = 0;
	f->link_count = 0;
	for_each_node(n, f) {
		f->switch_count += n->type == IB_FABRIC_NODE_SWITCH;
		f->ca_count += n->type == IB_FABRIC_NODE_CA;
		f->router_count += n->type == IB_FABRIC_NODE_ROUTER;
	}
	for_each_fabric_port(p, f)
		f->link_count += port_leads(p);
}

/* Each port asks twice, so this does without the calls of bsearch(). */
struct node *fabric_node(const struct fabric *f, u64 guid)
{
	struct node *n = f->nodes;

	for (size_t count = f->num_nodes; count > 1; count -= count / 2)
		n += n[count / 2].guid <= guid ? count / 2 : 0;
	return f->num_nodes && n->guid == guid ? n : NULL;
}

struct port *node_port(const struct node *n, unsigned int num)
{
	if (num < n->port_count && n->ports[num].num == num)
		return &n->ports[num];
	for_each_port(p, n) {
		if (p->num == num)
			return p;
	}
	return NULL;
}

struct port *fabric_port(const struct fabric *f, u64 guid, unsigned int num)
{
	const struct node *n = fabric_node(f, guid);

	return n && num ? node_port(n, num) : NULL;
}

u16 node_lid(const struct node *n)
{
	for_each_port(p, n) {
		if (p->lid)
			return p->lid;
	}
	return 0;
}

bool node_is_aggregation(const struct node *n)
{
	return n->type == IB_FABRIC_NODE_CA && strstr(n->desc, "Aggregation Node");
}

bool port_linked(const struct port *p)
{
	const struct port *q = p->peer;

	return q && q->peer == p && p->node->reachable && q->node->reachable &&
	       (port_up(p) || port_up(q)) && !p->peer_silent && !q->peer_silent &&
	       p->state != IB_FABRIC_PORT_DOWN && q->state != IB_FABRIC_PORT_DOWN;
}

bool port_leads(const struct port *p)
{
	const struct port *q = p->peer;

	if (!q)
		return false;
	if (q->peer != p)
		return true;
	if (node_is_switch(p->node) != node_is_switch(q->node))
		return node_is_switch(p->node);
	/* Ports lie in the order of GUID, then number. */
	return p <= q;
}

/* Three missed rounds make counters stale; with no timer, the last round does. */
bool port_counters_fresh(const struct port *p)
{
	const struct pass *round = &p->node->fabric->round;
	u64 took = round->duration_us / 1000, limit;

	if (!p->counters)
		return false;
	if (round->interval_ms)
		limit = 3 * (round->interval_ms + took);
	else
		limit = age_ms(round->time_ms) + took;
	return p->counters->age_ms <= limit + 5000;
}

bool port_gains_current(const struct port *p)
{
	return p->gains && p->pma_status == IB_FABRIC_PMA_OK && port_counters_fresh(p);
}

u64 pass_stale_ms(const struct fabric *f, const struct pass *pass)
{
	u64 age = age_ms(pass->time_ms ?: f->start_time_ms), limit = UNTIMED_STALE_MS;

	if (pass->interval_ms)
		limit = 3 * (pass->interval_ms + pass->duration_us / 1000) + STALE_SLACK_MS;
	return !f->file && age > limit ? age : 0;
}

int node_cmp(const struct node *a, const struct node *b)
{
	if (a == b)
		return 0;
	return strverscmp(a->name, b->name) ?: cmp_u64(a->guid, b->guid) ?:
	       cmp_u64(a->fabric->index, b->fabric->index);
}

int port_cmp(const struct port *a, const struct port *b)
{
	return node_cmp(a->node, b->node) ?: a->num - b->num;
}
