// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "model/lookup.h"
#include "model/place.h"
#include "out/print.h"
#include "routing/fdb.h"
#include "source/load.h"

enum { OPT_UNICAST = 256, OPT_MULTICAST };

static bool only_unicast, only_multicast;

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
		return port_str(p->peer);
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

static void json_unicast(const struct fdb *t, const struct port **owners)
{
	jout_list("unicast");
	for (unsigned int lid = 1; lid <= MAX_UNICAST_LID; lid++) {
		unsigned int entry = fdb_unicast(t, lid);
		struct json_object *obj;

		if (!is_listed(entry, owners[lid]))
			continue;
		obj = json_object_new_object();
		jadd_u64(obj, "lid", lid);
		jadd(obj, "port", entry <= MAX_PORT ? json_object_new_int(entry) : NULL);
		jadd(obj, "destination", json_port(owners[lid]));
		jadd(obj, "next", json_port(entry <= MAX_PORT ? far_port(t, entry) : NULL));
		jout_item(obj);
	}
}

static void print_unicast(const struct fdb *t, const struct port **owners)
{
	struct table *table;

	printf("%s: ", colour_str(BOLD, strf("Unicast table of %s", t->node->name)));
	if (!t->linear_cap) {
		puts("it has no linear table, and random forwarding tables are unsupported");
		return;
	}
	if (!t->linear_top) {
		puts("empty; no subnet manager has routed it");
		return;
	}
	printf("top LID %u, room for %u\n", t->linear_top, t->linear_cap);
	table = table_new(">LID", "HEX", ">PORT", "DESTINATION", "NEXT", NULL);
	for (unsigned int lid = 1; lid <= MAX_UNICAST_LID; lid++) {
		unsigned int entry = fdb_unicast(t, lid);
		bool has = entry <= MAX_PORT;

		if (is_listed(entry, owners[lid]))
			table_row(table, !has || leads_nowhere(t, entry) ? RED : PLAIN,
				  strf("%u", lid), strf("0x%04x", lid),
				  has ? strf("%u", entry) : "-",
				  owners[lid] ? end_port_str(owners[lid]) : "(not in use)",
				  has ? next_str(t, entry) : "no entry");
	}
	table_print(table);
}

static void json_multicast(const struct fdb *t)
{
	jout_list("multicast");
	for (unsigned int mlid = MIN_MLID; mlid <= t->mcast_top; mlid++) {
		struct json_object *obj, *ports;

		if (!fdb_mcast_used(t, mlid))
			continue;
		obj = json_object_new_object();
		ports = json_object_new_array();
		for (unsigned int num = 0; num <= t->node->num_ports; num++) {
			struct json_object *port;

			if (!fdb_mcast_port(t, mlid, num))
				continue;
			port = json_object_new_object();
			jadd_u64(port, "port", num);
			jadd(port, "next", json_port(far_port(t, num)));
			json_object_array_add(ports, port);
		}
		jadd_u64(obj, "mlid", mlid);
		jadd(obj, "ports", ports);
		jout_item(obj);
	}
}

static void print_multicast(const struct fdb *t)
{
	struct table *table = table_new("MLID", ">PORT", "NEXT", NULL);
	unsigned int groups = 0;

	for (unsigned int mlid = MIN_MLID; mlid <= t->mcast_top; mlid++) {
		if (!fdb_mcast_used(t, mlid))
			continue;
		groups++;
		for (unsigned int num = 0; num <= t->node->num_ports; num++)
			if (fdb_mcast_port(t, mlid, num))
				table_row(table, leads_nowhere(t, num) ? RED : PLAIN,
					  strf("0x%04x", mlid), strf("%u", num), next_str(t, num));
	}
	printf("%s: ", colour_str(BOLD, strf("Multicast table of %s", t->node->name)));
	if (!t->mcast_cap)
		puts("the switch has none");
	else if (!fdb_mcast_known(t, MIN_MLID))
		puts("not read");
	else
		printf("%s, room for %u\n", count_str(groups, "group"), t->mcast_cap);
	table_print(table);
}

static void show(const struct fdb *t, bool unicast, bool multicast)
{
	const struct port **owners = lid_owners(t->node->fabric);

	if (json_output) {
		jout_member("linear_cap", json_object_new_int(t->linear_cap));
		jout_member("linear_top", json_object_new_int(t->linear_top));
		jout_member("multicast_cap", json_object_new_int(t->mcast_cap));
	}
	if (unicast)
		(json_output ? json_unicast : print_unicast)(t, owners);
	if (unicast && multicast && !json_output)
		putchar('\n');
	if (multicast)
		(json_output ? json_multicast : print_multicast)(t);
	free(owners);
}

static int run(int argc __maybe_unused, char **argv)
{
	bool unicast = only_unicast || !only_multicast, multicast = only_multicast || !only_unicast;
	struct fabric *list = fabrics_load(LOAD_ROUTES);
	struct node_set set = nodes_lookup(list, argv[0]);
	const struct node *n = set.nodes[0];
	struct fdb t = { .node = n };
	struct live live;
	int status;

	if (!node_is_switch(n) || !n->port_count)
		die("%s is not a switch, so it has no tables; 'ibfabric links' shows its switch",
		    n->name);
	if (set.count > 1)
		die("'%s' names %s; choose one by GUID", clean_str(argv[0]),
		    count_str(set.count, "node"));
	if (json_output)
		jout_member("switch", json_node(n));
	if (live_open(&live, n->fabric)) {
		fdb_read_info(&live, &t, 1);
		if (unicast)
			fdb_read_unicast(&live, &t, 1, 1, MAX_UNICAST_LID);
		if (multicast)
			fdb_read_multicast(&live, &t, 1, MIN_MLID, MAX_MLID);
		fdb_confirm_inactive(&live, &t, 1);
	}
	if (t.has_info)
		show(&t, unicast, multicast);
	live.cut_short = unicast && !t.linear_cap;
	status = live_finish(&live, false, stdout);

	free(t.lft);
	free(t.mft);
	free(set.nodes);
	fabrics_free(list);
	return status;
}

static void option(int val, const char *arg)
{
	if (val == OPT_UNICAST)
		only_unicast = true;
	else if (val == OPT_MULTICAST)
		only_multicast = true;
	else
		live_option(val, arg);
}

const struct command cmd_tables = {
	.name = "tables",
	.args = "[--unicast] [--multicast] NODE",
	.summary = "a switch's forwarding tables, with names",
	.help = "Prints the unicast and the multicast table of a switch, with each entry's\n"
		"destination and next hop. LIDs that are in use but have no entry are listed too.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --unicast      only the unicast table\n"
		"      --multicast    only the multicast table\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric tables leaf1\n",
	.options = (const struct option[]) {
		{ "unicast", no_argument, NULL, OPT_UNICAST },
		{ "multicast", no_argument, NULL, OPT_MULTICAST },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.min_args = 1,
	.max_args = 1,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
