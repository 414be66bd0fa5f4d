// SPDX-License-Identifier: GPL-2.0
#include "cmd/amend.h"
#include "cmd/command.h"
#include "model/place.h"
#include "out/common.h"
#include "out/print.h"
#include "source/load.h"
#include "source/netlink.h"
#include "store/excuses.h"
#include "store/store.h"

struct retired {
	const struct node_set *set;
	const struct node **nodes;
	const struct port **cables;
	size_t num_nodes, num_cables;
};

/* An adapter's LID or port GUID names its port, and mostly it has no other. */
static bool is_named(const struct node_set *set, const struct node *n)
{
	return node_set_has_whole(set, n) ||
	       (!n->reachable && !node_is_switch(n) && n->port_count == 1 &&
		node_set_has(set, n->ports));
}

static bool cable_goes(const struct node_set *set, const struct port *p)
{
	return is_named(set, p->peer->node) || node_set_has(set, p) || node_set_has(set, p->peer);
}

/* A lost node with no cable is taken for replaced, so its loss would be a finding no more. */
static bool is_orphaned(const struct node_set *set, const struct node *n)
{
	bool cabled = false;

	for_each_port(p, n) {
		if (port_cabled(p) && !cable_goes(set, p))
			return false;
		cabled |= port_cabled(p);
	}
	return cabled && !n->reachable;
}

static void add_node(struct retired *r, const struct node *n)
{
	fabric_require_online(n->fabric);
	if (n->reachable)
		die("%s (" GUID_FMT ") is reachable, and only what is lost can be forgotten.\n%s",
		    n->name, n->guid, "'ibfabric nodes --lost' lists those, with their GUIDs.");
	*array_push(r->nodes, r->num_nodes) = n;
}

static void add_cable(struct retired *r, const struct port *p)
{
	fabric_require_online(p->node->fabric);
	if (port_up(p) || (port_cabled(p) && port_up(p->peer)))
		die("%s is up, and only a link that is down can be forgotten", link_str(p));
	*array_push(r->cables, r->num_cables) = p;
}

static void consider(struct retired *r, const struct node *n)
{
	if (is_named(r->set, n) || (node_is_aggregation(n) && is_orphaned(r->set, n))) {
		add_node(r, n);
		return;
	}
	if (is_orphaned(r->set, n))
		die("%s is lost too, and would be left with no cable; %s", n->name,
		    "forget it as well, or recable it first");
	for_each_port(p, n) {
		if (node_set_stands_for(r->set, p))
			add_cable(r, p);
	}
}

static void print_retired(const struct retired *r)
{
	open_list("nodes");
	for (size_t i = 0; i < r->num_nodes; i++) {
		print_node(NULL, NULL, r->nodes[i]);
		print_text("Forgot %s (" GUID_FMT ").\n", r->nodes[i]->name, r->nodes[i]->guid);
	}
	close_list();
	open_list("links");
	for (size_t i = 0; i < r->num_cables; i++) {
		print_link_ends(r->cables[i]);
		print_text("Forgot the cable %s.\n", link_str(r->cables[i]));
	}
	close_list();
}

static int run(int argc, char **argv)
{
	struct node_set set, all;
	struct fabric *list = amend_begin(argc, argv, &set);
	struct retired r = { .set = &set };

	all = nodes_sorted(list);
	for (size_t i = 0; i < all.count; i++)
		consider(&r, all.nodes[i]);
	if (!r.num_nodes && !r.num_cables)
		die("no cable is known there; see 'ibfabric links --down'");

	for (size_t i = 0; i < r.num_nodes; i++) {
		netlink_forget(r.nodes[i]->fabric->index, r.nodes[i]->guid, 0);
		store_forget_node(r.nodes[i]);
	}
	for (size_t i = 0; i < r.num_cables; i++) {
		const struct port *p = r.cables[i];

		netlink_forget(p->node->fabric->index, p->node->guid, p->num);
		store_forget_cable(p);
	}
	store_close();
	print_retired(&r);

	free(r.nodes);
	free(r.cables);
	node_set_free(&all);
	node_set_free(&set);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_forget = {
	.name = "forget",
	.args = "NODES[:PORT]",
	.summary = "retire lost nodes, or a cable that was removed",
	.help = "Drop lost nodes, with their links' findings, from the module and the history;\n"
		"or with PORT, one cable that is down. Their past can still be asked for, and\n"
		"what returns is watched again. It needs root.\n\n"
		"Examples:\n"
		"  sudo ibfabric forget 'gpu[15-16]'\n"
		"  sudo ibfabric forget leaf3:40\n",
	.min_args = 1,
	.max_args = INT_MAX,
	.live = true,
	.run = run,
};
