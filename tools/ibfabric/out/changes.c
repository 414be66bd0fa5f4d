// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "out/changes.h"
#include "out/common.h"
#include "out/print.h"

static void print_cable(const char *key, const struct port *p)
{
	open_object(key);
	print_port("node", NULL, p);
	print_port("peer", NULL, p->peer);
	print_rate(link_rate(p));
	close_object();
}

static void print_side(const char *key, const struct node *n, const struct port *link)
{
	if (link) {
		print_cable(key, link);
		return;
	}
	if (!n) {
		print_null(key);
		return;
	}
	open_object(key);
	print_node_members(n);
	open_array("links");
	for_each_port(p, n) {
		if (port_linked(p))
			print_cable(NULL, p);
	}
	close_array();
	close_object();
}

static void print_change(const struct change *c)
{
	enum colour colour = !c->new_node ? RED : !c->old_node ? GREEN : YELLOW;
	char sign = !c->new_node ? '-' : !c->old_node ? '+' : '~';
	const char *text = change_str(c);

	open_object(NULL);
	print_str("change", NULL, change_name(c->kind));
	print_str("text", NULL, text);
	print_text("%s\n", colour_str(colour, strf("%c %s", sign, text)));
	print_side("old", c->old_node, c->old_port);
	print_side("new", c->new_node, c->new_port);
	close_object();
}

void print_changes(const struct fabric *now, const struct changes *changes)
{
	print_str("fabric", NULL, now->name);
	open_list("changes");
	for (size_t i = 0; i < changes->count; i++)
		print_change(&changes->list[i]);
	close_list();
}
