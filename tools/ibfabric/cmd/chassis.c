// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/board.h"
#include "model/chassis.h"
#include "model/names.h"
#include "model/place.h"
#include "out/print.h"
#include "source/load.h"

enum { OPT_PORTS = 256 };

static bool show_ports;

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

static const char *number_str(unsigned int n)
{
	return n ? strf("%u", n) : NULL;
}

static struct json_object *json_board(const struct board *b)
{
	struct json_object *obj = json_object_new_object(), *ports = json_object_new_array();

	jadd(obj, "node", json_node(b->node));
	jadd_bool(obj, "reachable", b->node->reachable);
	jadd_str(obj, "kind", board_kind_name(b->kind));
	jadd_nonzero(obj, "slot", b->slot);
	jadd_nonzero(obj, "chip", b->chip);
	for_each_port(p, b->node) {
		struct json_object *port;

		if (!is_external(b, p))
			continue;
		port = json_object_new_object();
		jadd_u64(port, "port", p->num);
		jadd_nonzero(port, "panel_port", board_panel_port(b, p->num));
		jadd_str(port, "state", state_name(p->state));
		jadd(port, "peer", json_port(p->peer));
		json_object_array_add(ports, port);
	}
	jadd(obj, "ports", ports);
	return obj;
}

static struct json_object *json_chassis(const struct fabric *f, const struct chassis *c)
{
	struct json_object *obj = json_object_new_object(), *boards = json_object_new_array();

	jadd_str(obj, "fabric", f->name);
	jadd_str(obj, "guid", c->guid ? guid_str(c->guid) : NULL);
	jadd_str(obj, "name", c->name);
	jadd_str(obj, "model", c->model);
	for (size_t i = 0; i < c->count; i++)
		json_object_array_add(boards, json_board(c->boards[i]));
	jadd(obj, "boards", boards);
	return obj;
}

static void print_boards(const struct chassis *c)
{
	struct table *t = table_new("SLOT", ">CHIP", "KIND", "GUID", ">LID", "EXTERNAL PORTS",
				    "NAME", "STATE", NULL);

	for (size_t i = 0; i < c->count; i++) {
		const struct board *b = c->boards[i];
		const struct node *n = b->node;
		unsigned int ports = 0, up = 0;

		for_each_port(p, n) {
			ports += is_external(b, p);
			up += is_external(b, p) && port_up(p);
		}
		table_row(t, n->reachable ? PLAIN : RED, board_slot_str(b), number_str(b->chip),
			  b->kind == BOARD_OTHER ? node_type_name(n->type) :
						   board_kind_name(b->kind),
			  guid_str(n->guid), number_str(node_lid(n)),
			  ports ? strf("%u of %u up", up, ports) : NULL, n->name,
			  n->reachable ? NULL : "lost");
	}
	table_print(t);
}

static void print_ports(const struct chassis *c)
{
	struct table *t = table_new("SLOT", ">PANEL", ">CHIP", ">PORT", "STATE", "RATE", "PEER",
				    NULL);

	for (size_t i = 0; i < c->count; i++) {
		const struct board *b = c->boards[i];

		/* Panel order first; 0 stands for the ports whose socket is not known. */
		for (unsigned int panel = 0; panel <= MAX_PANEL_PORT; panel++) {
			for_each_port(p, b->node) {
				if (board_panel_port(b, p->num) != panel || !is_external(b, p))
					continue;
				table_row(t, p->peer && !port_up(p) ? RED : PLAIN,
					  board_slot_str(b) ?: b->node->name, number_str(panel),
					  number_str(b->chip), number_str(p->num),
					  state_name(p->state), rate_str(p->width, p->speed),
					  p->peer ? port_str(p->peer) : NULL);
			}
		}
	}
	table_print(t);
}

static bool is_named(const struct chassis *c, const char *name)
{
	u64 guid;

	return !name || !strcasecmp(name, c->name) || (parse_guid(name, &guid) && guid == c->guid);
}

static size_t count_named(struct fabric *list, const char *name)
{
	size_t count = 0;

	for_each_fabric(f, list)
		for (size_t i = 0; i < fabric_chassis(f)->count; i++)
			count += is_named(&f->chassis->chassis[i], name);
	return count;
}

static void print_chassis(const struct chassis *c, bool ports)
{
	printf("%s: %s%s%s", colour_str(BOLD, strf("Chassis %s", c->name)), c->model ?: "",
	       c->model ? ", " : "", count_str(c->count, "chip"));
	if (c->guid && strcmp(c->name, guid_str(c->guid)))
		printf(", GUID " GUID_FMT, c->guid);
	putchar('\n');
	print_boards(c);
	if (ports) {
		putchar('\n');
		print_ports(c);
	}
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	const char *name = argc ? argv[0] : NULL;
	size_t left = count_named(list, name);

	if (name && !left)
		die("no chassis is called '%s'; 'ibfabric chassis' lists them", clean_str(name));
	if (json_output)
		jout_list("chassis");
	else if (!left)
		puts("No chassis: every switch is a box of its own.");
	for_each_fabric(f, list) {
		for (size_t i = 0; i < f->chassis->count; i++) {
			const struct chassis *c = &f->chassis->chassis[i];

			if (!is_named(c, name))
				continue;
			if (json_output) {
				jout_item(json_chassis(f, c));
				continue;
			}
			print_chassis(c, show_ports || name);
			if (--left)
				putchar('\n');
		}
	}
	if (json_output)
		jout_end();
	fabrics_free(list);
	return 0;
}

static void option(int val __maybe_unused, const char *arg __maybe_unused)
{
	show_ports = true;
}

const struct command cmd_chassis = {
	.name = "chassis",
	.args = "[--ports] [CHASSIS]",
	.summary = "directors, their boards and panel ports",
	.help = "Lists each chassis with its boards. A CHASSIS, by name or GUID, is shown with\n"
		"its panel ports too.\n"
		"\n"
		"Options:\n"
		"      --ports        show the panel ports of every chassis\n"
		"\n"
		"Examples:\n"
		"  ibfabric chassis\n"
		"  ibfabric chassis core1\n",
	.options = (const struct option[]) {
		{ "ports", no_argument, NULL, OPT_PORTS },
		{}
	},
	.option = option,
	.max_args = 1,
	.run = run,
};
