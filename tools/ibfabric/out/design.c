// SPDX-License-Identifier: GPL-2.0
#include "model/design.h"
#include "out/common.h"
#include "out/design.h"
#include "out/print.h"

static void print_switch(const struct design *d, const struct node *n)
{
	const struct rank *rank = rank_of(&d->tiers, n);

	open_object(NULL);
	print_node_members(n);
	print_str("fabric", NULL, n->fabric->name);
	print_u64("tier", NULL, rank->tier);
	print_nonzero("rail", NULL, d->rails.rail[node_index(n)]);
	print_node("leaf_group", NULL, d->rails.group[node_index(n)]);
	print_u64("host_ports", NULL, rank->hosts);
	print_u64("uplinks", NULL, count_uplinks(&d->tiers, n));
	print_double("oversubscription", NULL, leaf_load(d, n).ratio ?: -1, NULL);
	close_object();
}

void print_designs(struct fabric *list)
{
	open_list("switches");
	for_each_fabric(f, json_output ? list : NULL) {
		struct design *d = design_find(f);

		for (size_t i = 0; !d->no_tree && i < d->nodes.count; i++) {
			if (node_is_switch(d->nodes.nodes[i]))
				print_switch(d, d->nodes.nodes[i]);
		}
		design_free(d);
	}
	close_list();
}
