// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/lookup.h"
#include "model/names.h"
#include "out/nodes.h"
#include "source/load.h"

static unsigned int type;
static bool only_lost;

enum { OPT_LOST = 256 };

static const struct option options[] = {
	{ "type", required_argument, NULL, 't' },
	{ "lost", no_argument, NULL, OPT_LOST },
	{}
};

static void option(int val, const char *arg)
{
	if (val == OPT_LOST) {
		only_lost = true;
		return;
	}
	if (!strcasecmp(arg, "hca") || !strcasecmp(arg, "host"))
		arg = "ca";
	for (type = IB_FABRIC_NODE_CA; strcmp(node_type_name(type), "unknown"); type++) {
		if (!strcasecmp(arg, node_type_name(type)))
			return;
	}
	die("--type is switch, ca or router, not '%s'", clean_str(arg));
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	struct node_set set = argc ? nodes_select(list, argc, argv, TAKE_ALL) : nodes_sorted(list);
	size_t kept = 0;

	for (size_t i = 0; i < set.count; i++) {
		struct node *n = set.nodes[i];

		if ((!type || n->type == type) && !(only_lost && n->reachable))
			set.nodes[kept++] = n;
	}
	set.count = kept;
	print_nodes(&set, list->next);
	node_set_free(&set);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_nodes = {
	.name = "nodes",
	.args = "[--type TYPE] [--lost] [NODES]",
	.summary = "list switches, adapters and routers",
	.help = "List the nodes, with those that are lost but still remembered.\n\n"
		"Options:\n"
		"  -t, --type TYPE  only switch, ca or router\n"
		"      --lost       only those that no route reaches\n\n"
		"Examples:\n"
		"  ibfabric nodes --type switch\n"
		"  ibfabric nodes gpu14              all adapters of one host\n"
		"  ibfabric nodes 'gpu[01-08]' 'spine*'\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.run = run,
};
