// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/compare.h"
#include "model/link.h"
#include "model/names.h"
#include "out/print.h"
#include "source/load.h"
#include "source/topofile.h"

static struct json_object *json_cable(const struct port *p)
{
	struct json_object *obj = json_object_new_object();

	jadd(obj, "node", json_port(p));
	jadd(obj, "peer", json_port(p->peer));
	jadd_str(obj, "width", width_name(link_rate(p).width));
	jadd_str(obj, "speed", speed_name(link_rate(p).speed));
	return obj;
}

static struct json_object *json_side(const struct node *n, const struct port *link)
{
	struct json_object *obj, *links;

	if (link || !n)
		return link ? json_cable(link) : NULL;
	obj = json_node(n);
	links = json_object_new_array();
	for_each_port(p, n) {
		if (port_linked(p))
			json_object_array_add(links, json_cable(p));
	}
	jadd(obj, "links", links);
	return obj;
}

static void print_json(const struct change *c)
{
	struct json_object *obj = json_object_new_object();

	jadd_str(obj, "change", change_name(c->kind));
	jadd_str(obj, "text", change_str(c));
	jadd(obj, "old", json_side(c->old_node, c->old_port));
	jadd(obj, "new", json_side(c->new_node, c->new_port));
	jout_item(obj);
}

static void print_text(const struct change *c)
{
	if (!c->new_node)
		puts(colour_str(RED, strf("- %s", change_str(c))));
	else if (!c->old_node)
		puts(colour_str(GREEN, strf("+ %s", change_str(c))));
	else
		puts(colour_str(YELLOW, strf("~ %s", change_str(c))));
}

static int run(int argc, char **argv)
{
	struct fabric *old = topofile_load(argv[0]);
	struct fabric *list = argc > 1 ? topofile_load(argv[1]) : fabrics_load(LOAD_PORTS);
	struct fabric *now = closest_fabric(list, old);
	struct changes changes;

	fabric_require_online(now);
	changes = compare(old, now);
	if (json_output) {
		jout_member("fabric", json_object_new_string(now->name));
		jout_list("changes");
	}
	for (size_t i = 0; i < changes.count; i++) {
		if (json_output)
			print_json(&changes.list[i]);
		else
			print_text(&changes.list[i]);
	}
	if (json_output)
		jout_end();
	free(changes.list);
	fabrics_free(list);
	fabrics_free(old);
	return changes.count ? 1 : 0;
}

const struct command cmd_diff = {
	.name = "diff",
	.args = "FILE [NEWER_FILE]",
	.summary = "compare the fabric with a saved topology",
	.help = "Compare nodes, cables, widths and speeds with the output of ibnetdiscover or\n"
		"'ibfabric topology'. LIDs, descriptions and order do not count. Exits with 0 if\n"
		"nothing differs, 1 if something does, and 2 on trouble.\n\n"
		"Examples:\n"
		"  ibfabric topology > before.topo\n"
		"  ibfabric diff before.topo\n"
		"  ibfabric diff monday.topo tuesday.topo\n",
	.min_args = 1,
	.max_args = 2,
	.trouble = 2,
	.run = run,
};
