// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>

#include "discover/queue.h"

void ibf_queue_node(struct ibf_sweep *sweep, struct ibf_node *node)
{
	if (node->work.due && !node->work.visit)
		list_move_tail(&node->work.queue, &sweep->ready[node->work.urgent]);
}

void ibf_queue_set_urgent(struct ibf_sweep *sweep, struct ibf_node *node, bool urgent)
{
	if (!node->work.due || node->work.urgent == urgent)
		return;
	node->work.urgent = urgent;
	sweep->nr_urgent += urgent ? 1 : -1;
	if (!urgent)
		bitmap_zero(node->work.pressing, IBF_SLOTS);
	ibf_queue_node(sweep, node);
}

/* The node has been served, or cannot be. */
void ibf_queue_dismiss(struct ibf_sweep *sweep, struct ibf_node *node)
{
	ibf_queue_set_urgent(sweep, node, false);
	sweep->nr_due -= node->work.due;
	node->work.due = false;
	node->work.doubts = 0;
	list_del_init(&node->work.queue);
	if (!sweep->nr_due)
		ibf_pool_drain(&sweep->pool);
}

void ibf_queue_wake(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *node, *tmp;

	list_for_each_entry_safe(node, tmp, &port->work.waiters, work.queue)
		ibf_queue_node(sweep, node);
}

/* The route to @port, which must be visited, has to have been checked since @horizon. */
void ibf_queue_port_since(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent,
			  u64 horizon)
{
	struct ibf_node *node = port->node;

	port->work.want |= want;
	node->work.new_wants |= want != 0;
	node->work.horizon = max(node->work.horizon, horizon);
	if (!node->work.due) {
		node->work.due = true;
		sweep->nr_due++;
		ibf_queue_node(sweep, node);
	}
	if (urgent) {
		ibf_queue_set_urgent(sweep, node, true);
		__set_bit(port->num, node->work.pressing);
	}
}

void ibf_queue_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent)
{
	if (ibf_port_is_visited(port))
		ibf_queue_port_since(sweep, port, want, urgent, sweep->clock);
}
