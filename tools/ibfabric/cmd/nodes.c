// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/lookup.h"
#include "model/names.h"
#include "out/print.h"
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
	for (type = IB_FABRIC_NODE_CA; type <= IB_FABRIC_NODE_ROUTER; type++) {
		if (!strcasecmp(arg, node_type_name(type)))
			return;
	}
	die("--type is switch, ca or router, not '%s'", clean_str(arg));
}

static unsigned int links_up(const struct node *n)
{
	unsigned int count = 0;

	for_each_port(p, n)
		count += port_linked(p);
	return count;
}

static void print_json(const struct node *n)
{
	struct json_object *obj = json_node(n);

	jadd_str(obj, "fabric", n->fabric->name);
	jadd_str(obj, "description", clean_str(n->desc));
	jadd_guid(obj, "sys_image_guid", n->sys_image_guid);
	jadd_u64(obj, "vendor_id", n->vendor_id);
	jadd_u64(obj, "device_id", n->device_id);
	jadd_nonzero(obj, "lid", node_lid(n));
	jadd_u64(obj, "num_ports", n->num_ports);
	jadd_u64(obj, "links_up", links_up(n));
	jadd(obj, "hops", n->route ? json_object_new_int(n->route->hops) : NULL);
	jadd_bool(obj, "reachable", n->reachable);
	jadd_bool(obj, "conflict", n->conflict);
	jadd_nonzero(obj, "last_seen", n->last_seen);
	jout_item(obj);
}

static void add_row(struct table *t, const struct node *n, bool several)
{
	const char *note = NULL;

	if (!n->reachable)
		note = strf("lost; last seen %s", since_str(n->last_seen));
	else if (n->conflict)
		note = "another device has this GUID";
	table_row(t, note ? RED : PLAIN, several ? n->fabric->name : NULL, n->name,
		  node_type_name(n->type), guid_str(n->guid), strf("%u", node_lid(n)),
		  strf("%u/%u", links_up(n), n->num_ports), note);
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	struct node_set set = argc ? nodes_lookup(list, argv[0]) : nodes_sorted(list);
	struct table *t = table_new("FABRIC", "NAME", "TYPE", "GUID", ">LID", ">LINKS", "NOTE",
				    NULL);

	if (json_output)
		jout_list("nodes");
	for (size_t i = 0; i < set.count; i++) {
		const struct node *n = set.nodes[i];

		if ((type && n->type != type) || (only_lost && n->reachable))
			continue;
		if (json_output)
			print_json(n);
		else
			add_row(t, n, list->next);
	}
	if (json_output)
		jout_end();
	table_print(t);
	free(set.nodes);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_nodes = {
	.name = "nodes",
	.args = "[--type TYPE] [--lost] [NODE]",
	.summary = "list switches, adapters and routers",
	.help = "List the nodes, with those that are lost but still remembered.\n\n"
		"Options:\n"
		"  -t, --type TYPE  only switch, ca or router\n"
		"      --lost       only those that no route reaches\n\n"
		"Examples:\n"
		"  ibfabric nodes --type switch\n"
		"  ibfabric nodes gpu14              all adapters of one host\n",
	.options = options,
	.option = option,
	.max_args = 1,
	.run = run,
};
