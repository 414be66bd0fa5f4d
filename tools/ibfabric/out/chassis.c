// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "model/place.h"
#include "out/chassis.h"
#include "out/common.h"
#include "out/print.h"
#include "out/table.h"

/* A port with a socket, or whose cable leaves the chassis. */
static bool is_external(const struct board *b, const struct port *p)
{
	const struct board *far;

	if (board_panel_port(b, p->num))
		return true;
	if (!p->peer || node_is_aggregation(p->peer->node))
		return false;
	far = node_board(p->peer->node);
	return !far || far->chassis != b->chassis;
}

static void print_panel_port(const struct board *b, const struct port *p)
{
	unsigned int panel = board_panel_port(b, p->num);

	row_begin();
	print_cell("SLOT", board_slot_str(b) ?: b->node->name);
	print_cell("CHIP", b->chip ? strf("%u", b->chip) : NULL);
	print_u64("port", p->num ? "PORT" : NULL, p->num);
	print_known("panel_port", "PANEL", panel, panel);
	print_str("state", "STATE", state_name(p->state));
	print_cell("RATE", rate_str(p->width, p->speed));
	print_port("peer", NULL, p->peer);
	print_cell("PEER", p->peer ? port_cell_str(p->peer) : NULL);
	row_end(p->peer && !port_up(p) ? RED : PLAIN);
}

static void print_board(const struct board *b)
{
	const struct node *n = b->node;
	unsigned int ports = 0, up = 0;

	row_begin();
	open_object("node");
	print_node_members(n);
	close_object();
	print_cell("LID", node_lid(n) ? strf("%u", node_lid(n)) : NULL);
	print_bool("reachable", n->reachable);
	print_cell("STATE", n->reachable ? NULL : "lost");
	print_str("kind", NULL, board_kind_name(b->kind));
	print_cell("KIND",
		   b->kind == BOARD_OTHER ? node_type_name(n->type) : board_kind_name(b->kind));
	print_nonzero("slot", NULL, b->slot);
	print_cell("SLOT", board_slot_str(b));
	print_known("chip", "CHIP", b->chip, b->chip);
	open_array("ports");
	for_each_port(p, n) {
		if (!is_external(b, p))
			continue;
		ports++;
		up += port_up(p);
		if (json_output)
			print_panel_port(b, p);
	}
	close_array();
	print_cell("EXTERNAL PORTS", ports ? strf("%u of %u up", up, ports) : NULL);
	row_end(n->reachable ? PLAIN : RED);
}

/* In the text, the ports of all boards are a table of their own. */
static void print_panel(const struct chassis *c)
{
	table_begin("SLOT", ">PANEL", ">CHIP", ">PORT", "STATE", "RATE", "PEER", NULL);
	for (size_t i = 0; i < c->count; i++) {
		const struct board *b = c->boards[i];

		/* Panel order first; 0 stands for the ports whose socket is not known. */
		for (unsigned int panel = 0; panel <= MAX_PANEL_PORT; panel++) {
			for_each_port(p, b->node) {
				if (board_panel_port(b, p->num) == panel && is_external(b, p))
					print_panel_port(b, p);
			}
		}
	}
	print_text("\n");
	table_print();
}

void print_chassis(const struct fabric *f, const struct chassis *c, bool ports)
{
	bool named = c->guid && strcmp(c->name, guid_str(c->guid));

	open_object(NULL);
	print_str("fabric", NULL, f->name);
	print_guid("guid", NULL, c->guid);
	print_str("name", NULL, c->name);
	print_str("model", NULL, c->model);
	print_text("%s: %s%s%s%s\n", colour_str(BOLD, strf("Chassis %s", c->name)), c->model ?: "",
		   c->model ? ", " : "", count_str(c->count, "chip"),
		   named ? strf(", GUID " GUID_FMT, c->guid) : "");
	open_array("boards");
	table_begin("SLOT", ">CHIP", "KIND", "GUID", ">LID", "EXTERNAL PORTS", "NAME", "STATE",
		    NULL);
	for (size_t i = 0; i < c->count; i++)
		print_board(c->boards[i]);
	table_print();
	close_array();
	if (ports && !json_output)
		print_panel(c);
	close_object();
}
