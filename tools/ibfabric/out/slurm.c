// SPDX-License-Identifier: GPL-2.0
#include "model/locality.h"
#include "out/common.h"
#include "out/print.h"
#include "out/slurm.h"
#include "util/ranges.h"

#define MAX_NAMED 8

static void print_branch(const struct branch *b)
{
	char *list = ranges_compress(b->members, b->count);

	print_text("SwitchName=%s %s=%s\n", b->name, b->level ? "Switches" : "Nodes", list);
	open_object(NULL);
	print_str("name", NULL, b->name);
	print_u64("level", NULL, b->level);
	print_node("node", NULL, b->node);
	print_str("hostlist", NULL, list);
	open_array("members");
	for (size_t i = 0; i < b->count; i++)
		print_str(NULL, NULL, b->members[i]);
	close_array();
	close_object();
	free(list);
}

/* Not in the file, which then changes only when the tree does. */
static void tell_left_out(const struct fabric *f, const struct locality *l)
{
	const char *names = "";
	size_t unnamed = 0;

	for_each_node(n, f)
		unnamed += n->type == IB_FABRIC_NODE_CA && n->reachable && !node_has_host(n) &&
			   !node_is_aggregation(n);
	print_u64("unnamed_hcas", NULL, unnamed);
	if (unnamed)
		warning("left out %s with the factory description", count_str(unnamed, "HCA"));

	open_array("left_out");
	for (size_t i = 0; i < l->num_left_out; i++) {
		print_str(NULL, NULL, l->left_out[i]->name);
		if (i <= MAX_NAMED)
			names = strf("%s%s%s", names, i ? ", " : "",
				     i < MAX_NAMED ? l->left_out[i]->name : "...");
	}
	close_array();
	if (l->num_left_out)
		warning("left out %s with a default or illegal name: %s",
			count_str(l->num_left_out, "host"), names);
}

void topology_print_slurm(struct fabric *f)
{
	struct design *d = design_find(f);
	struct locality l = locality_find(d);

	if (!l.count)
		die("no HCA's description starts with a host name that Slurm could know.\n"
		    "Run rdma-ndd on the hosts, or give the names with --node-name-map.");
	print_text("# For TopologyPlugin=topology/tree; written by 'ibfabric topology --slurm'.\n");
	open_list("switches");
	for (size_t i = 0; i < l.count; i++)
		print_branch(l.branches[i]);
	close_list();
	tell_left_out(f, &l);
	locality_free(&l);
	design_free(d);
}
