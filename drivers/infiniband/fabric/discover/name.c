// SPDX-License-Identifier: GPL-2.0
#include "discover/name.h"
#include "wire/text.h"

/* The node's last real description while it shows a factory one; else NULL. */
const char *ibf_kept_desc(const struct ibf_node *node)
{
	if (ibf_desc_is_factory(node->extra.desc) && !ibf_desc_is_factory(node->history.name))
		return node->history.name;
	return NULL;
}

/* A switch's aggregation node has no host that could name it. */
bool ibf_awaits_name(const struct ibf_node *node)
{
	return ibf_desc_was_read(node) && ibf_desc_is_factory(node->extra.desc) &&
	       !strstr(node->extra.desc, "Aggregation Node");
}

/* For a node that has just come up. Trap 144 may be lost, withheld, or never sent. */
void ibf_name_watch(struct ibf_sweep *sweep, struct ibf_node *node)
{
	/* The first sweep finds all nodes new, and without a timer nothing is to follow it. */
	if (!ibf_awaits_name(node) ||
	    (!sweep->topo->epoch && !ibf_config(sweep->config, sweep_interval_ms)))
		return;
	node->work.name_tick = 1;
	sweep->awaits_names = true;
}
