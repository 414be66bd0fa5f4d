// SPDX-License-Identifier: GPL-2.0
/* Who is in the graph: admission under max_ports, retention, and forgetting. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "topology.h"

/* kmalloc() would round a port up by half. */
static struct kmem_cache *port_cache;

int ibf_topology_cache_init(void)
{
	port_cache = kmem_cache_create(KBUILD_MODNAME "_port", sizeof(struct ibf_port),
				       __alignof__(struct ibf_port), 0, NULL);
	return port_cache ? 0 : -ENOMEM;
}

void ibf_topology_cache_exit(void)
{
	kmem_cache_destroy(port_cache);
}

void ibf_topology_init(struct ibf_topology *topo)
{
	memset(topo, 0, sizeof(*topo));
	init_rwsem(&topo->lock);
	topo->nodes = RB_ROOT;
	topo->seq = 1;
	INIT_LIST_HEAD(&topo->routed);
	INIT_LIST_HEAD(&topo->dirty);
	INIT_LIST_HEAD(&topo->remembered);
	INIT_LIST_HEAD(&topo->forgotten);
	INIT_LIST_HEAD(&topo->unsynced);
}

static void node_free(struct ibf_node *node)
{
	unsigned int num;

	for (num = 0; num <= node->info.num_ports; num++)
		if (node->ports[num])
			kmem_cache_free(port_cache, node->ports[num]);
	kfree(node);
	cond_resched();
}

/* Frees the forgotten nodes. Call it after a commit, once their directories are gone. */
void ibf_topology_reap(struct ibf_topology *topo)
{
	struct ibf_node *node, *tmp;

	list_for_each_entry_safe(node, tmp, &topo->forgotten, remembered)
		node_free(node);
	INIT_LIST_HEAD(&topo->forgotten);
}

void ibf_topology_destroy(struct ibf_topology *topo)
{
	struct ibf_node *node, *tmp;

	ibf_topology_reap(topo);
	rbtree_postorder_for_each_entry_safe(node, tmp, &topo->nodes, rb)
		node_free(node);
}

/* The node with the lowest GUID not below @guid. A GUID is a cursor that cannot dangle. */
struct ibf_node *ibf_topology_from(const struct ibf_topology *topo, u64 guid)
{
	struct rb_node *rb = topo->nodes.rb_node;
	struct ibf_node *best = NULL;

	while (rb) {
		struct ibf_node *node = rb_entry(rb, struct ibf_node, rb);

		if (node->info.guid < guid) {
			rb = rb->rb_right;
		} else {
			best = node;
			rb = rb->rb_left;
		}
	}
	return best;
}

struct ibf_node *ibf_topology_next(const struct ibf_node *node)
{
	return rb_entry_safe(rb_next(&node->rb), struct ibf_node, rb);
}

struct ibf_node *ibf_topology_find(const struct ibf_topology *topo, u64 guid)
{
	struct ibf_node *node = ibf_topology_from(topo, guid);

	return node && node->info.guid == guid ? node : NULL;
}

bool ibf_node_is_reached(const struct ibf_node *node)
{
	struct ibf_port *port;

	if (ibf_is_switch(node))
		return node->routed;
	ibf_for_each_port(port, node)
		if (ibf_port_is_reached(port))
			return true;
	return false;
}

static struct ibf_port *port_alloc(struct ibf_node *node, u8 num)
{
	struct ibf_port *port = kmem_cache_zalloc(port_cache, GFP_KERNEL);

	if (!port)
		return NULL;
	port->node = node;
	port->num = num;
	INIT_LIST_HEAD(&port->waiters);
	INIT_LIST_HEAD(&port->hinted);
	INIT_LIST_HEAD(&port->claiming);
	INIT_LIST_HEAD(&port->settling);
	return port;
}

static struct ibf_node *node_alloc(const struct ibf_node_info *info)
{
	struct ibf_node *node = kzalloc(struct_size(node, ports, info->num_ports + 1), GFP_KERNEL);
	unsigned int num;

	if (!node)
		return NULL;
	node->info.guid = info->guid;
	node->info.type = info->type;
	node->info.num_ports = info->num_ports;
	INIT_LIST_HEAD(&node->routed_entry);
	INIT_LIST_HEAD(&node->queue);
	INIT_LIST_HEAD(&node->dirty);
	INIT_LIST_HEAD(&node->remembered);
	INIT_LIST_HEAD(&node->unsynced);

	for (num = 0; num <= info->num_ports; num++) {
		if (!ibf_is_switch(node) && num != info->port)
			continue;
		node->ports[num] = port_alloc(node, num);
		if (!node->ports[num]) {
			node_free(node);
			return NULL;
		}
		node->nr_ports++;
	}
	return node;
}

static bool guid_less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct ibf_node, rb)->info.guid <
	       rb_entry(b, struct ibf_node, rb)->info.guid;
}

void ibf_topology_touch(struct ibf_topology *topo, struct ibf_node *node)
{
	if (node->forgotten)
		return;
	node->changed = true;
	if (list_empty(&node->dirty))
		list_add_tail(&node->dirty, &topo->dirty);
}

void ibf_topology_mark_unsynced(struct ibf_topology *topo, struct ibf_node *node)
{
	if (list_empty(&node->unsynced))
		list_add_tail(&node->unsynced, &topo->unsynced);
}

void ibf_topology_set_peer(struct ibf_topology *topo, struct ibf_port *port, struct ibf_port *peer)
{
	if (port->peer == peer)
		return;
	if (port->peer)
		ibf_topology_touch(topo, port->peer->node);
	port->peer = peer;
	ibf_topology_touch(topo, port->node);
}

void ibf_topology_set_twin(struct ibf_topology *topo, struct ibf_port *port, struct ibf_node *twin)
{
	if (port->twin == twin)
		return;
	if (port->twin) {
		port->twin->twins--;
		ibf_topology_touch(topo, port->twin);
	}
	if (twin) {
		twin->twins++;
		ibf_topology_touch(topo, twin);
	}
	port->twin = twin;
	ibf_topology_touch(topo, port->node);
}

/* A node that no commit ever showed is not worth keeping, and goes first. */
void ibf_topology_remember(struct ibf_topology *topo, struct ibf_node *node)
{
	if (!list_empty(&node->remembered))
		return;
	if (node->view.listed)
		list_add_tail(&node->remembered, &topo->remembered);
	else
		list_add(&node->remembered, &topo->remembered);
	topo->nr_remembered_ports += node->nr_ports;
}

void ibf_topology_unremember(struct ibf_topology *topo, struct ibf_node *node)
{
	if (list_empty(&node->remembered))
		return;
	list_del_init(&node->remembered);
	topo->nr_remembered_ports -= node->nr_ports;
}

/* Remembered nodes do not count: the next commit forgets as many as it must. */
bool ibf_topology_has_room(const struct ibf_topology *topo, u32 nr_ports, u32 max_ports)
{
	return topo->nr_ports - topo->nr_remembered_ports + nr_ports <= max_ports;
}

static u32 ports_needed(const struct ibf_node *node, const struct ibf_node_info *info)
{
	if (!node)
		return info->type == IB_FABRIC_NODE_SWITCH ? info->num_ports + 1 : 1;
	return !node->ports[info->port] + (list_empty(&node->remembered) ? 0 : node->nr_ports);
}

/**
 * ibf_topology_admit() - find or add the port that answered a NodeInfo
 * @topo: the graph
 * @info: the answer. A known node must have the same shape.
 * @max_ports: the limit
 *
 * Return: the port, -ENOSPC or -ENOMEM.
 */
struct ibf_port *ibf_topology_admit(struct ibf_topology *topo, const struct ibf_node_info *info,
				    u32 max_ports)
{
	struct ibf_node *node = ibf_topology_find(topo, info->guid);
	u32 needed = ports_needed(node, info);
	struct ibf_port *port;

	if (!needed)
		return node->ports[info->port];
	if (!ibf_topology_has_room(topo, needed, max_ports))
		return ERR_PTR(-ENOSPC);

	if (!node) {
		node = node_alloc(info);
		if (!node)
			return ERR_PTR(-ENOMEM);
		topo->nr_ports += node->nr_ports;
		down_write(&topo->lock);
		rb_add(&node->rb, &topo->nodes, guid_less);
		up_write(&topo->lock);
	}

	ibf_topology_unremember(topo, node);
	ibf_topology_touch(topo, node);
	if (!node->ports[info->port]) {
		port = port_alloc(node, info->port);
		if (!port)
			return ERR_PTR(-ENOMEM);
		node->nr_ports++;
		topo->nr_ports++;
		down_write(&topo->lock);
		node->ports[info->port] = port;
		up_write(&topo->lock);
	}
	return node->ports[info->port];
}

/*
 * Takes a node out of the tree, unless something still depends on it. Peers
 * may point to it until the next commit, which is why it is not freed here.
 */
bool ibf_topology_forget(struct ibf_topology *topo, struct ibf_node *node)
{
	if (node->in_flight || node->pins || ibf_node_is_reached(node))
		return false;

	ibf_topology_unremember(topo, node);
	list_del_init(&node->dirty);
	list_del_init(&node->unsynced);
	list_add_tail(&node->remembered, &topo->forgotten);
	node->forgotten = true;
	topo->nr_ports -= node->nr_ports;

	down_write(&topo->lock);
	rb_erase(&node->rb, &topo->nodes);
	topo->seq++;
	up_write(&topo->lock);
	return true;
}

/* A query under way can keep a node that was never shown, but nobody may point to it. */
static bool is_gone(const struct ibf_node *node)
{
	return node->forgotten || (!node->view.listed && !list_empty(&node->remembered));
}

/* Peers are remembered one way, so only a walk finds all who point to a node. */
static void drop_references(struct ibf_topology *topo)
{
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, topo, 0) {
		ibf_for_each_port(port, node) {
			if (port->twin && is_gone(port->twin))
				ibf_topology_set_twin(topo, port, NULL);
			if (!port->peer || !is_gone(port->peer->node))
				continue;
			if (port->linked)
				port->peer->linked = false;
			port->linked = false;
			ibf_topology_set_peer(topo, port, NULL);
		}
		cond_resched();
	}
}

/* The first step of a commit. */
void ibf_topology_expire(struct ibf_topology *topo, time64_t lost_before, u32 max_ports)
{
	struct ibf_node *node, *tmp;
	bool never_shown = false;

	list_for_each_entry(node, &topo->dirty, dirty) {
		if (node->view.listed || ibf_node_is_reached(node))
			continue;
		ibf_topology_remember(topo, node);
		never_shown = true;
	}

	list_for_each_entry_safe(node, tmp, &topo->remembered, remembered) {
		if (node->view.listed && node->view.last_seen >= lost_before &&
		    topo->nr_ports <= max_ports)
			break;
		ibf_topology_forget(topo, node);
		cond_resched();
	}

	if (never_shown || !list_empty(&topo->forgotten))
		drop_references(topo);
}
