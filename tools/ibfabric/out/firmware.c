// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/names.h"
#include "out/common.h"
#include "out/firmware.h"
#include "out/print.h"
#include "out/table.h"

#define MAX_NAMES 8

static void print_own(const char *key, const char *column, const char *raw, bool reachable)
{
	print_str(key, column, *raw ? clean_str(raw) : NULL);
	if (!*raw)
		print_cell(column, reachable ? "not offered" : "not read");
}

static void print_versions(const struct node *n)
{
	print_own("board_id", "PSID", n->board_id, n->reachable);
	print_own("fw_ver", "VERSION", n->fw_ver, n->reachable);
}

static void print_group(const struct firmware_group *g, bool all_names)
{
	bool lost = !g->nodes[0]->reachable;
	size_t names = all_names ? g->count : g->usual || lost ? MIN(g->count, MAX_NAMES) : 0;

	row_begin();
	print_versions(g->nodes[0]);
	if (*g->nodes[0]->board_id)
		print_cell("TYPE", node_type_name(g->nodes[0]->type));
	print_u64("count", "NODES", g->count);
	print_bool("reachable", !lost);
	print_cell("NOTE", !lost ? NULL : g->usual ? "lost; " : "lost: ");
	print_str("usual", NULL, g->usual ? clean_str(g->usual) : NULL);
	print_cell("NOTE", g->usual ? strf("most have %s: ", clean_str(g->usual)) : NULL);
	open_array("nodes");
	for (size_t i = 0; i < g->count; i++) {
		print_cell("NOTE", i && i < names ? ", " : NULL);
		print_node(NULL, i < names ? "NOTE" : NULL, g->nodes[i]);
	}
	close_array();
	if (names && names < g->count)
		print_cell("NOTE", strf(" and %zu more", g->count - names));
	row_end(g->usual ? YELLOW : PLAIN);
}

void print_firmware(const struct firmware_groups *groups, bool all_names)
{
	open_list("versions");
	table_begin("PSID", "TYPE", "VERSION", ">NODES", "NOTE", NULL);
	for (size_t i = 0; i < groups->count; i++)
		print_group(&groups->list[i], all_names);
	table_print();
	close_list();
}

void print_vitals(const struct vitals *all, size_t count)
{
	print_text("%s", count ? "\n" : "");
	open_list("switches");
	table_begin("NAME", "PSID", "VERSION", ">UPTIME", ">TEMPERATURE", NULL);
	for (const struct vitals *v = all; count--; v++) {
		const char *lack = v->unread ? "not read" : "not offered";

		row_begin();
		print_node_members(v->node);
		print_versions(v->node);
		print_known("uptime_s", NULL, v->uptime_s, v->uptime_s);
		print_cell("UPTIME", v->uptime_s ? duration_str(v->uptime_s * 1000ULL) : lack);
		print_real("temperature_c", v->temperature);
		print_cell("TEMPERATURE",
			   isnan(v->temperature) ? lack : strf("%.0f C", v->temperature));
		row_end(PLAIN);
	}
	table_print();
	close_list();
}
