// SPDX-License-Identifier: GPL-2.0
#include "model/board.h"
#include "model/chassis.h"
#include "out/topology.h"
#include "out/topology_group.h"

enum section { SPINES, LINES, SWITCHES, CAS, ROUTERS };

static struct chassis_set *grouping;

static unsigned int ext_port(const struct port *p)
{
	return board_panel_port(&grouping->boards[node_index(p->node)], p->num);
}

static enum section type_section(const struct node *n)
{
	return node_is_switch(n) ? SWITCHES : n->type == IB_FABRIC_NODE_CA ? CAS : ROUTERS;
}

static enum section board_section(const struct board *b)
{
	if (b->kind == BOARD_OTHER)
		return type_section(b->node);
	return b->kind == BOARD_SPINE ? SPINES : LINES;
}

static void print_board(const struct board *b, const char *hostname)
{
	static const char * const kinds[] = {
		[BOARD_SPINE] = "Spine", [BOARD_LINE] = "Line", [BOARD_ROUTER] = "SRBD",
	};
	unsigned int xsigo = xsigo_kind(b->node->guid);
	struct record_extras extras = { .ext_port = ext_port };
	char member[128], position[128] = "\t# ";

	if (b->chassis) {
		snprintf(member, sizeof(member), "\t\t# Chassis %td%s%s",
			 b->chassis - grouping->chassis + 1,
			 hostname ? strf(" (%s)", hostname) : "",
			 xsigo == XSIGO_TCA && b->slot ? strf(" slot %u", b->slot) : "");
		extras.after_sysimgguid = member;
	}
	if (b->chassis && b->kind != BOARD_OTHER)
		snprintf(position, sizeof(position), "\t# %s %s %u Chip %u", b->model,
			 kinds[b->kind], b->slot, b->chip);
	if (node_is_switch(b->node) || (b->chassis && b->kind != BOARD_OTHER))
		extras.after_guid = position;
	if (xsigo == XSIGO_HCA && !node_is_switch(b->node))
		extras.after_header = " (scp)";
	topology_print_node(b->node, &extras);
}

static void print_chassis(const struct chassis *c)
{
	/* ibnetdiscover drops a chassis's routers. They follow its CAs here, so none is lost. */
	static const char * const headings[] = {
		[SPINES] = "\n# Spine Nodes", [LINES] = "\n# Line Nodes",
		[SWITCHES] = "\n# Chassis Switches", [CAS] = "\n# Chassis CAs", [ROUTERS] = "",
	};
	char *hostname = NULL;

	printf("\nChassis %td (guid 0x%" PRIx64 ")\n", c - grouping->chassis + 1, c->guid);
	for (size_t i = 0; i < c->count && c->guid >> 40 == VENDOR_XSIGO; i++) {
		if (xsigo_kind(c->boards[i]->node->guid) != XSIGO_HCA)
			continue;
		free(hostname);
		hostname = text_clean(c->boards[i]->node->desc);
		printf("Hostname: %s\n", hostname);
	}
	for (enum section s = SPINES; s <= ROUTERS; s++) {
		fputs(headings[s], stdout);
		for (size_t i = 0; i < c->count; i++)
			if (board_section(c->boards[i]) == s)
				print_board(c->boards[i], hostname);
	}
	free(hostname);
}

void topology_print_grouped(const struct fabric *f)
{
	grouping = chassis_group(f, CHASSIS_IBNETDISCOVER);
	topology_print_header(f);
	for (size_t i = 0; i < grouping->count; i++)
		print_chassis(&grouping->chassis[i]);
	printf("\nNon-Chassis Nodes\n");
	for (enum section s = SWITCHES; s <= ROUTERS; s++)
		for (const struct board *b = grouping->boards; b->node; b++)
			if (b->node->reachable && !b->chassis && type_section(b->node) == s)
				print_board(b, NULL);
	chassis_free(grouping);
}
