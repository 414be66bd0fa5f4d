// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/panel.h"
#include "model/place.h"

static const char *place_str(const struct board *b, const char *detail)
{
	const char *slot = board_slot_str(b);

	return strf("chassis %s%s%s%s", b->chassis->name, slot ? " slot " : "", slot ?: "", detail);
}

static const char *chip_place(const struct board *b, const char *more)
{
	char detail[32];

	if (!b->chip || b->straight_panel)
		return place_str(b, more);
	snprintf(detail, sizeof(detail), " chip %u%s", b->chip, more);
	return place_str(b, detail);
}

const char *node_place(const struct node *n)
{
	const struct board *b = node_board(n);

	return b ? chip_place(b, "") : NULL;
}

bool link_on_backplane(const struct port *p)
{
	const struct board *b = node_board(p->node);
	const struct board *far = b && p->peer ? node_board(p->peer->node) : NULL;

	return far && far->chassis == b->chassis && far->kind != b->kind &&
	       (far->kind == BOARD_SPINE || b->kind == BOARD_SPINE) && !board_panel_port(b, p->num);
}

const char *port_place(const struct port *p)
{
	const struct board *b = node_board(p->node);
	unsigned int panel;
	char detail[32];

	if (!b)
		return NULL;
	panel = board_panel_port(b, p->num);
	if (panel) {
		snprintf(detail, sizeof(detail), " panel port %u", panel);
		return place_str(b, detail);
	}
	return chip_place(b, link_on_backplane(p) ? ", internal" : "");
}

static const char *named_port_str(const char *name, const struct port *p)
{
	const char *place = port_place(p);

	if (place)
		return strf("%s:%u (%s)", name, p->num, place);
	return strf("%s:%u%s", name, p->num, panel_suffix_str(p));
}

const char *port_str(const struct port *p)
{
	return named_port_str(p->node->name, p);
}

const char *port_cell_str(const struct port *p)
{
	return named_port_str(short_name_str(p->node->type, p->node->name), p);
}

const char *cable_str(const struct port *a, const struct port *b)
{
	return strf("%s <-> %s", port_str(a), port_str(b));
}

const char *link_str(const struct port *p)
{
	return p->peer ? cable_str(p, p->peer) : port_str(p);
}

const char *end_port_str(const struct port *p)
{
	if (node_is_switch(p->node) || p->node->num_ports == 1)
		return p->node->name;
	return strf("%s:%u", p->node->name, p->num);
}
