// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "model/lookup.h"
#include "out/common.h"
#include "out/fdb.h"
#include "routing/fdb.h"
#include "source/load.h"

enum { OPT_UNICAST = 256, OPT_MULTICAST };

static bool only_unicast, only_multicast;

static int run(int argc, char **argv)
{
	bool unicast = only_unicast || !only_multicast, multicast = only_multicast || !only_unicast;
	struct fabric *list = fabrics_load(LOAD_ROUTES);
	struct node_set set = nodes_select(list, argc, argv, REFUSE_AMBIGUOUS);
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
	print_node("switch", NULL, n);
	if (live_open(&live, n->fabric)) {
		fdb_read_info(&live, &t, 1);
		if (unicast)
			fdb_read_unicast(&live, &t, 1, 1, MAX_UNICAST_LID);
		if (multicast)
			fdb_read_multicast(&live, &t, 1, MIN_MLID, MAX_MLID);
		fdb_confirm_inactive(&live, &t, 1);
	}
	if (t.has_info)
		print_fdb(&t, unicast, multicast);
	live.cut_short = unicast && !t.linear_cap;
	status = live_finish(&live, false, stdout);

	free(t.lft);
	free(t.mft);
	node_set_free(&set);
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
