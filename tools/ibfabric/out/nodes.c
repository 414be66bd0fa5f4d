// SPDX-License-Identifier: GPL-2.0
#include "out/common.h"
#include "out/nodes.h"
#include "out/print.h"
#include "out/table.h"

static unsigned int links_up(const struct node *n)
{
	unsigned int count = 0;

	for_each_port(p, n)
		count += port_linked(p);
	return count;
}

static void print_row(const struct node *n)
{
	const char *note = NULL;

	if (!n->reachable)
		note = strf("lost; last seen %s", since_str(n->last_seen));
	else if (n->conflict)
		note = "another device has this GUID";
	row_begin();
	print_cell("NOTE", n->muted ? strf("muted%s%s", note ? "; " : "", note ?: "") : note);
	print_node_members(n);
	print_str("fabric", "FABRIC", n->fabric->name);
	print_str("description", NULL, clean_str(node_own_desc(n)));
	print_guid("sys_image_guid", NULL, n->sys_image_guid);
	print_u64("vendor_id", NULL, n->vendor_id);
	print_u64("device_id", NULL, n->device_id);
	print_str("fw_ver", "FIRMWARE", known_str(n->fw_ver));
	print_str("board_id", NULL, known_str(n->board_id));
	print_nonzero("lid", "LID", node_lid(n));
	print_u64("num_ports", NULL, n->num_ports);
	print_number("links_up", "LINKS", links_up(n), "%u/%u", links_up(n), n->num_ports);
	print_known("hops", NULL, n->route, n->route ? n->route->hops : 0);
	print_bool("reachable", n->reachable);
	print_bool("muted", n->muted);
	print_bool("conflict", n->conflict);
	print_nonzero("last_seen", NULL, n->last_seen);
	row_end(note ? RED : PLAIN);
}

void print_nodes(const struct node_set *set, bool several_fabrics)
{
	open_list("nodes");
	table_begin(several_fabrics ? "FABRIC" : "", "NAME", "TYPE", "GUID", ">LID", ">LINKS",
		    "FIRMWARE", "NOTE", NULL);
	for (size_t i = 0; i < set->count; i++)
		print_row(set->nodes[i]);
	table_print();
	close_list();
}
