// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/names.h"
#include "out/common.h"
#include "out/links.h"
#include "out/print.h"
#include "out/table.h"

const char *link_note_str(const struct link_row *row)
{
	const struct port *p = row->port;
	const struct node *lost = NULL;

	if (!link_broken(p))
		return slowness_str(p, &row->slow);
	if (p->conflict_guid)
		return strf("the far end has another node's GUID, " GUID_FMT, p->conflict_guid);
	if (p->peer && !port_cabled(p) && !p->peer_silent)
		return "its last peer is now cabled to another port";
	if (p->peer && !p->peer->node->reachable)
		lost = p->peer->node;
	if (!p->node->reachable && (!lost || node_is_switch(p->node)))
		lost = p->node;
	if (lost)
		return strf("%s %s; last seen %s", short_name_str(lost->type, lost->name),
			    link_silent(p) ? "does not answer" : "is lost",
			    time_str(lost->last_seen));
	if (link_silent(p))
		return "the far end does not answer";
	return p->phys_state ? phys_state_name(p->phys_state) : NULL;
}

static void print_ends(const struct port *p, const struct slowness *slow)
{
	print_port("node", "NODE", p);
	print_peer(p, "?");
	print_link_members(p, slow);
}

static void print_row(const struct link_row *row, bool outages)
{
	const struct port *p = row->port;
	bool broken = link_broken(p), active = link_state(p) == IB_FABRIC_PORT_ACTIVE;
	const char *note;

	row_begin();
	print_str("fabric", "FABRIC", p->node->fabric->name);
	print_ends(p, &row->slow);
	if (outages)
		print_u64("outages_24h", "OUTAGES/24H", row->last_24h);
	if (link_last_change(p) && (broken || !active || outages))
		print_cell("SINCE", since_str(link_last_change(p)));
	note = link_note_str(row);
	print_cell("NOTE", p->muted ? strf("muted%s%s", note ? "; " : "", note ?: "") : note);
	row_end(broken ? RED : !active || row->slow.cause ? YELLOW : PLAIN);
}

void print_links(const struct link_row *rows, size_t count, bool several_fabrics, bool outages)
{
	open_list("links");
	table_begin(several_fabrics ? "FABRIC" : "", "NODE", ">PORT", "PLACE", "PEER", ">PORT",
		    "PLACE", "STATE", "RATE", ">OUTAGES/24H", outages ? ">TOTAL" : "", "SINCE",
		    "NOTE", NULL);
	for (size_t i = 0; i < count; i++)
		print_row(&rows[i], outages);
	table_print();
	close_list();
	if (!count)
		remark("No such links.");
}

void print_graph(const struct fabric *f)
{
	open_list("nodes");
	for_each_node(n, f) {
		if (n->reachable)
			print_node(NULL, NULL, n);
	}
	close_list();
	open_list("links");
	for_each_fabric_port(p, f) {
		struct slowness slow;

		if (!port_linked(p) || !port_leads(p))
			continue;
		slow = link_slowness(p);
		open_object(NULL);
		print_ends(p, &slow);
		close_object();
	}
	close_list();
}
