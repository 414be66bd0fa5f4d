// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/name.h"
#include "discover/trigger.h"
#include "wire/text.h"

/* A look at each tick of the first half minute, then one each half minute, for two in all. */
#define EAGER_TICKS	6
#define LAST_TICK	24

/* The node's last real description while it shows a factory one; else NULL. */
const char *ibf_kept_desc(const struct ibf_node *node)
{
	if (ibf_desc_is_factory(node->extra.desc) && !ibf_desc_is_factory(node->history.name))
		return node->history.name;
	return NULL;
}

/* A switch's aggregation node has no host that could name it. */
static bool awaits_name(const struct ibf_node *node)
{
	return ibf_desc_was_read(node) && ibf_desc_is_factory(node->extra.desc) &&
	       !strstr(node->extra.desc, "Aggregation Node");
}

/* For a node that has just come up. Trap 144 may be lost, withheld, or never sent. */
void ibf_name_watch(struct ibf_sweep *sweep, struct ibf_node *node)
{
	/* The first sweep finds all nodes new, and without a timer nothing is to follow it. */
	if (!awaits_name(node) ||
	    (!sweep->topo->epoch && !ibf_config(sweep->config, sweep_interval_ms)))
		return;
	node->work.name_tick = 1;
	sweep->awaits_names = true;
}

static struct ibf_port *reached_port(const struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (ibf_port_is_reached(port))
			return port;
	return NULL;
}

void ibf_name_tick(struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	sweep->awaits_names = false;
	ibf_for_each_node_from(node, sweep->topo, 0) {
		u8 tick = node->work.name_tick;
		struct ibf_port *port = tick && awaits_name(node) ? reached_port(node) : NULL;

		if (port && (tick <= EAGER_TICKS || !(tick % EAGER_TICKS)))
			ibf_trigger_desc(sweep, port);
		node->work.name_tick = port && tick < LAST_TICK ? tick + 1 : 0;
		sweep->awaits_names |= node->work.name_tick != 0;
		cond_resched();
	}
}
