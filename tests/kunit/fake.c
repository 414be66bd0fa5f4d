// SPDX-License-Identifier: GPL-2.0
/* The fake fabric's nodes and cables, and what can be reached through them. */
#include <linux/slab.h>

#include "fake.h"

#define DOWN	IB_FABRIC_PORT_DOWN
#define ACTIVE	IB_FABRIC_PORT_ACTIVE

/* Every port can do 4X EDR. Returns NULL if there is no room. */
struct fake_node *fake_add(struct fake *fake, u8 type, u8 num_ports)
{
	unsigned int num, index = fake->nr_nodes;
	struct fake_node *node;

	if (index == FAKE_MAX_NODES)
		return NULL;
	node = kvzalloc(struct_size(node, ports, num_ports + 1), GFP_KERNEL);
	if (!node)
		return NULL;
	node->guid = FAKE_GUID(index);
	node->type = type;
	node->num_ports = num_ports;
	node->device_id = 0x1021;
	node->pma_caps = BIT(9) | BIT(12);
	snprintf(node->desc, sizeof(node->desc), "node%u", index);

	for (num = 0; num <= num_ports; num++) {
		struct fake_port *port = &node->ports[num];

		port->node = node;
		port->num = num;
		port->state = num ? DOWN : ACTIVE;
		port->width = IB_FABRIC_WIDTH_4X;
		port->speed = IB_FABRIC_SPEED_EDR;
		port->fec_mode = 2;
		port->xmit_data = (index + 1) << 16 | num;
		if (fake_is_switch(node) == !num)
			port->lid = ++fake->next_lid;
	}
	fake->nodes[fake->nr_nodes++] = node;
	return node;
}

void fake_free(struct fake *fake)
{
	while (fake->nr_nodes)
		kvfree(fake->nodes[--fake->nr_nodes]);
	memset(fake, 0, sizeof(*fake));
}

struct fake_node *fake_find(const struct fake *fake, u64 guid)
{
	struct fake_node *node;
	unsigned int i;

	fake_for_each_node(node, fake, i)
		if (node->guid == guid)
			return node;
	return NULL;
}

static void set_state(struct fake_port *port, u8 state)
{
	port->downs += port->state != DOWN && state == DOWN;
	port->link_downed += port->state != DOWN && state == DOWN;
	port->state = state;
}

/* Both ports are free. The link trains to the rate that @a had last. */
void fake_plug(struct fake_port *a, struct fake_port *b, u8 state)
{
	a->recabled |= a->last_peer && a->last_peer != b;
	b->recabled |= b->last_peer && b->last_peer != a;
	a->peer = b;
	a->last_peer = b;
	b->peer = a;
	b->last_peer = a;
	set_state(a, state);
	set_state(b, state);
	fake_set_rate(a, a->width, a->speed);
}

void fake_activate(struct fake_port *port)
{
	set_state(port, ACTIVE);
	set_state(port->peer, ACTIVE);
}

void fake_pull(struct fake_port *port)
{
	if (!port->peer)
		return;
	set_state(port, DOWN);
	set_state(port->peer, DOWN);
	port->peer->peer = NULL;
	port->peer = NULL;
}

void fake_flap(struct fake_port *port)
{
	fake_pull(port);
	fake_plug(port, port->last_peer, ACTIVE);
}

void fake_clear_errors(struct fake *fake)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, fake, i) {
		fake_for_each_port(port, node) {
			port->link_downed = 0;
			port->recoveries = 0;
		}
	}
}

void fake_kill(struct fake_node *node)
{
	struct fake_port *port;

	fake_for_each_port(port, node)
		fake_pull(port);
}

void fake_revive(struct fake_node *node)
{
	struct fake_port *port;

	fake_for_each_port(port, node)
		if (!port->peer && port->last_peer && !port->last_peer->peer)
			fake_plug(port, port->last_peer, ACTIVE);
}

void fake_set_rate(struct fake_port *port, u8 width, u8 speed)
{
	port->width = width;
	port->speed = speed;
	port->peer->width = width;
	port->peer->speed = speed;
}

/* The link stays up through its error recovery, and comes out at this rate. */
void fake_retrain(struct fake_port *port, u8 width, u8 speed)
{
	fake_set_rate(port, width, speed);
	port->recoveries++;
	port->peer->recoveries++;
}

/* Can SMPs leave by this port? Needs a survey. */
bool fake_is_visited(const struct fake *fake, const struct fake_port *port)
{
	return port == fake->root || (fake_is_switch(port->node) && port->node->hops >= 0);
}

static bool carries(const struct fake_port *port)
{
	return port->peer && !port->deaf && !port->peer->node->silent;
}

bool fake_is_reached(const struct fake *fake, const struct fake_port *port)
{
	return fake_is_visited(fake, port) ||
	       (!fake_is_switch(port->node) && port->peer && fake_is_visited(fake, port->peer) &&
		carries(port->peer) && port->peer->node->hops < IBF_MAX_HOPS);
}

/* Finds each node's distance from the root. */
void fake_survey(struct fake *fake)
{
	u8 queue[FAKE_MAX_NODES];
	unsigned int i, head, tail = 0;
	struct fake_node *node;
	struct fake_port *port;

	fake_for_each_node(node, fake, i) {
		node->hops = node == fake->root->node ? 0 : -1;
		if (!node->hops)
			queue[tail++] = i;
	}

	for (head = 0; head < tail; head++) {
		node = fake->nodes[queue[head]];
		fake_for_each_port(port, node) {
			if (!fake_is_visited(fake, port) || !carries(port) ||
			    port->peer->node->hops >= 0 || node->hops == IBF_MAX_HOPS)
				continue;
			port->peer->node->hops = node->hops + 1;
			for (i = 0; fake->nodes[i] != port->peer->node; i++)
				;
			queue[tail++] = i;
		}
	}
}

/* The port by which a directed route enters its last node, or NULL. */
struct fake_port *fake_follow(const struct fake *fake, const u8 *path, unsigned int hops)
{
	struct fake_port *at = fake->root;
	unsigned int hop;

	for (hop = 0; hop < hops; hop++) {
		if (!path[hop] || path[hop] > at->node->num_ports)
			return NULL;
		if (!fake_is_switch(at->node) && (hop || path[hop] != at->num))
			return NULL;
		at = &at->node->ports[path[hop]];
		if (!carries(at))
			return NULL;
		at = at->peer;
	}
	return at;
}
