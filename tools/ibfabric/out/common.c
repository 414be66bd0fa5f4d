// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/common.h"
#include "out/print.h"

void print_name(const char *column, u8 type, const char *clean)
{
	print_str("name", column, json_output ? clean : short_name_str(type, clean));
}

static void node_members(const struct node *n, const char *guid, const char *name, const char *type)
{
	print_guid("guid", guid, n->guid);
	print_name(name, n->type, n->name);
	print_str("type", type, node_type_name(n->type));
}

const char *known_str(const char *text)
{
	return *text ? clean_str(text) : NULL;
}

void print_node_members(const struct node *n)
{
	node_members(n, "GUID", "NAME", "TYPE");
}

void print_node(const char *key, const char *column, const struct node *n)
{
	if (!n) {
		print_null(key);
		return;
	}
	open_object(key);
	node_members(n, NULL, column, NULL);
	close_object();
}

void print_port_members(const char *column, const struct port *p)
{
	const char *label;

	if (!column && !json_output)
		return;
	label = panel_label_str(p);
	node_members(p->node, NULL, column, NULL);
	print_right_of(column);
	print_u64("port", "PORT", p->num);
	print_nonzero("lid", "LID", p->lid);
	print_str("place", "PLACE", port_place(p));
	print_str("panel", NULL, label);
	print_cell("PORT", label ? strf(" (%s)", label) : NULL);
	print_right_of(NULL);
}

void print_panel_label(const char *key, const struct port *p)
{
	print_str(key, NULL, p ? panel_label_str(p) : NULL);
}

void print_port(const char *key, const char *column, const struct port *p)
{
	if (!p) {
		print_null(key);
		return;
	}
	open_object(key);
	print_port_members(column, p);
	close_object();
}

void print_peer(const struct port *p, const char *absent)
{
	print_port("peer", "PEER", p->peer);
	if (p->peer)
		return;
	print_cell("PEER", absent);
	print_right_of("PEER");
	print_cell("PORT", absent);
	print_right_of(NULL);
}

void print_rate(struct rate rate)
{
	print_str("width", NULL, width_name(rate.width));
	print_str("speed", NULL, speed_name(rate.speed));
	print_cell("RATE", rate_str(rate.width, rate.speed));
}

static void print_slowness(const struct slowness *slow)
{
	if (!slow->cause) {
		print_null("slow");
		return;
	}
	open_object("slow");
	print_str("cause", NULL, slow_cause_name(slow->cause));
	print_str("expected_width", NULL, width_name(slow->expected.width));
	print_str("expected_speed", NULL, speed_name(slow->expected.speed));
	print_bool("below_siblings", slow->below_siblings);
	close_object();
}

void print_link_ends(const struct port *p)
{
	open_object(NULL);
	print_port("node", NULL, p);
	print_port("peer", NULL, p->peer);
	close_object();
}

void print_link_members(const struct port *p, const struct slowness *slow)
{
	struct rate rate = link_rate(p);

	print_str("state", "STATE", state_name(link_state(p)));
	print_bool("muted", p->muted);
	print_bool("silent", link_silent(p));
	print_rate(rate);
	print_nonzero("data_rate_bps", NULL, data_rate(rate.width, rate.speed));
	print_slowness(slow);
	print_u64("link_down_count", "TOTAL", link_down_count(p));
	print_nonzero("last_change", NULL, link_last_change(p));
}

void print_counter_names(const char *key, const struct counter_set *set)
{
	open_array(key);
	for_each_counter(c) {
		if (counter_set_has(set, c))
			print_str(NULL, NULL, counter_name(c));
	}
	close_array();
}
