// SPDX-License-Identifier: GPL-2.0
#include "model/lookup.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/common.h"
#include "out/fdb.h"
#include "out/print.h"
#include "out/table.h"

static const struct port *far_port(const struct fdb *t, unsigned int num)
{
	const struct port *p = node_port(t->node, num);

	return p && port_linked(p) ? p->peer : NULL;
}

static const char *next_str(const struct fdb *t, unsigned int num)
{
	const struct port *p = node_port(t->node, num);

	if (!num)
		return "the switch itself";
	if (num > t->node->num_ports)
		return "no such port";
	if (far_port(t, num))
		return port_cell_str(p->peer);
	return p && p->state == IB_FABRIC_PORT_DOWN ? "port is DOWN" : "unknown";
}

static bool leads_nowhere(const struct fdb *t, unsigned int num)
{
	return num && !far_port(t, num);
}

/* Entries, and the LIDs in use that lack one. */
static bool is_listed(unsigned int entry, const struct port *owner)
{
	return entry <= MAX_PORT || (owner && (entry == FDB_NO_ENTRY || entry == FDB_ABOVE_TOP));
}

/* The port that an entry names, and where that leads. Returns the colour of its row. */
static enum colour print_exit(const struct fdb *t, unsigned int num, const struct port **owner)
{
	bool has = num <= MAX_PORT;
	const struct port *p = has ? node_port(t->node, num) : NULL;
	const char *label = p ? panel_label_str(p) : NULL;

	print_known("port", "PORT", has, num);
	print_str("panel", NULL, label);
	if (!has)
		print_cell("PORT", "-");
	else if (label)
		print_cell("PORT", strf(" (%s)", label));
	if (owner) {
		print_port("destination", NULL, *owner);
		print_cell("DESTINATION", !*owner ? "(not in use)" :
			   short_name_str((*owner)->node->type, end_port_str(*owner)));
	}
	print_port("next", NULL, has ? far_port(t, num) : NULL);
	print_cell("NEXT", has ? next_str(t, num) : "no entry");
	return !has || leads_nowhere(t, num) ? RED : PLAIN;
}

static const char *unicast_str(const struct fdb *t)
{
	if (!t->linear_cap)
		return "it has no linear table, and random forwarding tables are unsupported";
	if (!t->linear_top)
		return "empty; no subnet manager has routed it";
	return strf("top LID %u, room for %u", t->linear_top, t->linear_cap);
}

static void print_unicast(const struct fdb *t)
{
	const struct port **owners = lid_owners(t->node->fabric);
	/* For an empty table, the text has said it all. */
	unsigned int last = t->linear_top || json_output ? MAX_UNICAST_LID : 0;

	print_text("%s: %s\n", colour_str(BOLD, strf("Unicast table of %s", t->node->name)),
		   unicast_str(t));
	open_list("unicast");
	table_begin(">LID", "HEX", ">PORT", "DESTINATION", "NEXT", NULL);
	for (unsigned int lid = 1; lid <= last; lid++) {
		unsigned int entry = fdb_unicast(t, lid);

		if (!is_listed(entry, owners[lid]))
			continue;
		row_begin();
		print_u64("lid", "LID", lid);
		print_cell("HEX", strf("0x%04x", lid));
		row_end(print_exit(t, entry, &owners[lid]));
	}
	table_print();
	close_list();
	free(owners);
}

static void print_group(const struct fdb *t, unsigned int mlid)
{
	open_object(NULL);
	print_u64("mlid", NULL, mlid);
	open_array("ports");
	for (unsigned int num = 0; num <= t->node->num_ports; num++) {
		if (!fdb_mcast_port(t, mlid, num))
			continue;
		row_begin();
		print_cell("MLID", strf("0x%04x", mlid));
		row_end(print_exit(t, num, NULL));
	}
	close_array();
	close_object();
}

static const char *multicast_str(const struct fdb *t, unsigned int groups)
{
	if (!t->mcast_cap)
		return "the switch has none";
	if (!fdb_mcast_known(t, MIN_MLID))
		return "not read";
	return strf("%s, room for %u", count_str(groups, "group"), t->mcast_cap);
}

static void print_multicast(const struct fdb *t)
{
	unsigned int groups = 0;

	open_list("multicast");
	table_begin("MLID", ">PORT", "NEXT", NULL);
	for (unsigned int mlid = MIN_MLID; mlid <= t->mcast_top; mlid++) {
		if (fdb_mcast_used(t, mlid)) {
			print_group(t, mlid);
			groups++;
		}
	}
	print_text("%s: %s\n", colour_str(BOLD, strf("Multicast table of %s", t->node->name)),
		   multicast_str(t, groups));
	table_print();
	close_list();
}

void print_fdb(const struct fdb *t, bool unicast, bool multicast)
{
	print_u64("linear_cap", NULL, t->linear_cap);
	print_u64("linear_top", NULL, t->linear_top);
	print_u64("multicast_cap", NULL, t->mcast_cap);
	if (unicast)
		print_unicast(t);
	if (unicast && multicast)
		print_text("\n");
	if (multicast)
		print_multicast(t);
}
