// SPDX-License-Identifier: GPL-2.0
/* Who is in the graph: admission under max_ports, retention, and forgetting. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "model/topology.h"

/* kmalloc() would round either up by half or more. */
static struct kmem_cache *node_cache, *port_cache;

#define CREATE_CACHE(name) \
	kmem_cache_create(KBUILD_MODNAME "_" #name, sizeof(struct ibf_##name), \
			  __alignof__(struct ibf_##name), 0, NULL)

int ibf_topology_cache_init(void)
{
	node_cache = CREATE_CACHE(node);
	port_cache = CREATE_CACHE(port);
	if (node_cache && port_cache)
		return 0;
	ibf_topology_cache_exit();
	return -ENOMEM;
}

void ibf_topology_cache_exit(void)
{
	kmem_cache_destroy(port_cache);
	kmem_cache_destroy(node_cache);
}

void ibf_topology_init(struct ibf_topology *topo)
{
	memset(topo, 0, sizeof(*topo));
	topo->nodes = RB_ROOT;
	INIT_LIST_HEAD(&topo->routed);
	INIT_LIST_HEAD(&topo->dirty);
	INIT_LIST_HEAD(&topo->remembered);
	INIT_LIST_HEAD(&topo->forgotten);
	INIT_LIST_HEAD(&topo->unsynced);
	init_rwsem(&topo->view.lock);
	topo->view.nodes = RB_ROOT;
	topo->view.seq = 1;
}

static void node_free(struct ibf_node *node)
{
	unsigned int num;

	for (num = 0; node->ports && num <= node->info.num_ports; num++) {
		if (!node->ports[num])
			continue;
		kfree(node->ports[num]->view.counters.gains.errors);
		kmem_cache_free(port_cache, node->ports[num]);
	}
	kfree(node->ports);
	kmem_cache_free(node_cache, node);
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
	rbtree_postorder_for_each_entry_safe(node, tmp, &topo->nodes, entry.rb)
		node_free(node);
}

/* The node with the lowest GUID not below @guid. */
struct ibf_node *ibf_topology_from(const struct ibf_topology *topo, u64 guid)
{
	return ibf_guid_owner(ibf_guid_from(&topo->nodes, guid), struct ibf_node);
}

struct ibf_node *ibf_topology_next(const struct ibf_node *node)
{
	return ibf_guid_owner(ibf_guid_next(&node->entry), struct ibf_node);
}

struct ibf_node *ibf_topology_find(const struct ibf_topology *topo, u64 guid)
{
	return ibf_guid_owner(ibf_guid_find(&topo->nodes, guid), struct ibf_node);
}

bool ibf_node_is_reached(const struct ibf_node *node)
{
	struct ibf_port *port;

	if (ibf_is_switch(node))
		return node->route.routed;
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
	port->view.node = &node->view;
	port->view.num = num;
	INIT_LIST_HEAD(&port->work.waiters);
	INIT_LIST_HEAD(&port->work.trigger);
	INIT_LIST_HEAD(&port->work.claiming);
	INIT_LIST_HEAD(&port->work.settling);
	return port;
}

static struct ibf_node *node_alloc(struct ibf_topology *topo, const struct ibf_node_info *info)
{
	struct ibf_node *node = kmem_cache_zalloc(node_cache, GFP_KERNEL);
	unsigned int num;

	if (!node)
		return NULL;
	node->info.guid = info->guid;
	node->info.type = info->type;
	node->info.num_ports = info->num_ports;
	node->view.fabric = &topo->view;
	/* During the first commit, a reader may come here from a peer that is shown already. */
	node->view.facts.info.guid = info->guid;
	INIT_LIST_HEAD(&node->route.entry);
	INIT_LIST_HEAD(&node->work.queue);
	INIT_LIST_HEAD(&node->commit.dirty);
	INIT_LIST_HEAD(&node->remembered);
	INIT_LIST_HEAD(&node->commit.unsynced);

	node->ports = kcalloc(info->num_ports + 1, sizeof(*node->ports), GFP_KERNEL);
	if (!node->ports)
		goto err;
	for (num = 0; num <= info->num_ports; num++) {
		if (!ibf_is_switch(node) && num != info->port)
			continue;
		node->ports[num] = port_alloc(node, num);
		if (!node->ports[num])
			goto err;
		node->nr_ports++;
	}
	return node;

err:
	node_free(node);
	return NULL;
}

void ibf_topology_touch(struct ibf_topology *topo, struct ibf_node *node)
{
	if (node->forgotten)
		return;
	node->commit.changed = true;
	if (list_empty(&node->commit.dirty))
		list_add_tail(&node->commit.dirty, &topo->dirty);
}

void ibf_topology_mark_unsynced(struct ibf_topology *topo, struct ibf_node *node)
{
	if (list_empty(&node->commit.unsynced))
		list_add_tail(&node->commit.unsynced, &topo->unsynced);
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
void ibf_topology_remember(struct ibf_topology *topo, struct ibf_node *node, ktime_t now)
{
	if (!list_empty(&node->remembered))
		return;
	if (node->commit.shown)
		list_add_tail(&node->remembered, &topo->remembered);
	else
		list_add(&node->remembered, &topo->remembered);
	node->lost_at = now;
	node->retired = false;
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
		node = node_alloc(topo, info);
		if (!node)
			return ERR_PTR(-ENOMEM);
		topo->nr_ports += node->nr_ports;
		ibf_guid_insert(&topo->nodes, &node->entry, info->guid);
	}

	ibf_topology_unremember(topo, node);
	ibf_topology_touch(topo, node);
	if (!node->ports[info->port]) {
		port = port_alloc(node, info->port);
		if (!port)
			return ERR_PTR(-ENOMEM);
		node->nr_ports++;
		topo->nr_ports++;
		node->ports[info->port] = port;
	}
	return node->ports[info->port];
}

/*
 * Takes a node out of the tree, unless something still depends on it. Peers
 * and readers may point to it until the next commit, so it is not freed here.
 */
bool ibf_topology_forget(struct ibf_topology *topo, struct ibf_node *node)
{
	if (node->work.in_flight || node->work.pins || ibf_node_is_reached(node))
		return false;

	ibf_topology_unremember(topo, node);
	list_del_init(&node->commit.dirty);
	list_del_init(&node->commit.unsynced);
	list_add_tail(&node->remembered, &topo->forgotten);
	node->forgotten = true;
	topo->nr_ports -= node->nr_ports;
	rb_erase(&node->entry.rb, &topo->nodes);
	return true;
}

static bool cable_is_up(const struct ibf_port *port)
{
	return port->linked || port->silent || (port->fresh && ibf_state_is_up(port->info.state) &&
						ibf_port_is_reached(port));
}

/**
 * ibf_topology_retire() - have the next commit drop what will not come back
 * @topo: the graph
 * @guid: a node
 * @num: the port whose cable is to go, or 0 for the node, which must be lost
 *
 * Return: 0, -ENXIO or -EBUSY.
 */
int ibf_topology_retire(struct ibf_topology *topo, u64 guid, u8 num)
{
	struct ibf_node *node = ibf_topology_find(topo, guid);
	struct ibf_port *port = node && num <= node->info.num_ports ? node->ports[num] : NULL;

	if (!node || !node->commit.shown || (num && !port))
		return -ENXIO;
	if (!num) {
		if (list_empty(&node->remembered))
			return -EBUSY;
		node->retired = true;
		list_move(&node->remembered, &topo->remembered);
		return 0;
	}

	if (cable_is_up(port) || ibf_state_is_up(port->view.facts.state))
		return -EBUSY;
	port->retired = true;
	if (port->peer && port->peer->peer == port)
		port->peer->retired = true;
	topo->has_retired_ports = true;
	return 0;
}

/* Whatever is plugged in next must not inherit them. */
static void clear_outages(struct ibf_topology *topo, struct ibf_port *port)
{
	struct ibf_port_facts *facts = &port->staged;

	facts->link_down_count = 0;
	facts->switch_down_count = 0;
	facts->last_change = 0;
	facts->last_width = IB_FABRIC_WIDTH_NONE;
	facts->last_speed = IB_FABRIC_SPEED_NONE;
	ibf_topology_touch(topo, port->node);
}

/* A query under way can keep a node that was never shown, but nobody may point to it. */
static bool is_gone(const struct ibf_node *node)
{
	return node->forgotten || (!node->commit.shown && !list_empty(&node->remembered));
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
			if (port->retired && !cable_is_up(port)) {
				clear_outages(topo, port);
				ibf_topology_set_peer(topo, port, NULL);
			}
			port->retired = false;
			if (!port->peer || !is_gone(port->peer->node))
				continue;
			if (port->peer->node->retired)
				clear_outages(topo, port);
			if (port->linked)
				port->peer->linked = false;
			port->linked = false;
			ibf_topology_set_peer(topo, port, NULL);
		}
		cond_resched();
	}
}

/* The first step of a commit. */
void ibf_topology_expire(struct ibf_topology *topo, ktime_t now, u32 retain_s, u32 max_ports)
{
	struct ibf_node *node, *tmp;
	bool never_shown = false;

	list_for_each_entry(node, &topo->dirty, commit.dirty) {
		if (node->commit.shown || ibf_node_is_reached(node))
			continue;
		ibf_topology_remember(topo, node, now);
		never_shown = true;
	}

	list_for_each_entry_safe(node, tmp, &topo->remembered, remembered) {
		if (node->commit.shown && !node->retired && topo->nr_ports <= max_ports &&
		    ktime_before(now, ktime_add(node->lost_at, ktime_set(retain_s, 0))))
			break;
		ibf_topology_forget(topo, node);
		cond_resched();
	}

	if (never_shown || topo->has_retired_ports || !list_empty(&topo->forgotten))
		drop_references(topo);
	topo->has_retired_ports = false;
}
