// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "out/mcast.h"
#include "out/print.h"
#include "routing/fdb.h"
#include "routing/mtree.h"
#include "source/load.h"

enum { OPT_DOT = 256 };

static bool dot;

static bool show_group(const struct fdbs *set, u16 mlid, bool complete)
{
	struct mtree tree = mtree_build(set, mlid);

	if (dot)
		print_mtree_dot(&tree, complete);
	else if (tree.count || json_output)
		print_mtree(&tree);
	if (!tree.count)
		warning("no switch%s forwards MLID 0x%04x; 'ibfabric mcast' lists the groups",
			complete ? "" : " that answered", mlid);
	free(tree.branches);
	return tree.faults || (!tree.count && complete);
}

/* ibroute and OpenSM print MLIDs in hexadecimal, which people copy with or without the 0x. */
static u16 parse_mlid(const char *text)
{
	u64 mlid = 0;

	if (!parse_number(text, MAX_MLID, &mlid) && strlen(text) == 4)
		parse_number(strf("0x%s", text), MAX_MLID, &mlid);
	if (mlid < MIN_MLID || mlid > MAX_MLID)
		die("'%s' is not a multicast LID, 0x%x to 0x%x", clean_str(text),
		    MIN_MLID, MAX_MLID);
	return mlid;
}

static int run(int argc, char **argv)
{
	u16 mlid = argc ? parse_mlid(argv[0]) : 0;
	struct fabric *f;
	struct fdbs *set;
	struct live live;
	bool fault = false;
	int status;

	if (dot && (!mlid || json_output))
		die("--dot draws one group: give its MLID, and no --json");
	f = fabric_load_one(LOAD_ROUTES);
	set = fdbs_new(f);
	if (live_open(&live, f)) {
		fdb_read_info(&live, set->fdb, set->count);
		fdb_read_multicast(&live, set->fdb, set->count, mlid ?: MIN_MLID, mlid ?: MAX_MLID);
		fdb_confirm_inactive(&live, set->fdb, set->count);
		fault = mlid ? show_group(set, mlid, !live.failures) : print_groups(set);
	}
	status = live_finish(&live, fault, dot ? stderr : stdout);
	fdbs_free(set);
	fabrics_free(f);
	return status;
}

static void option(int val, const char *arg)
{
	if (val == OPT_DOT)
		dot = true;
	else
		live_option(val, arg);
}

const struct command cmd_mcast = {
	.name = "mcast",
	.args = "[--dot] [MLID]",
	.summary = "multicast groups and their spanning trees",
	.help = "Lists the groups that are in the switches' tables. With an MLID, shows that\n"
		"group's tree and its faults: a loop, a tree in pieces, a branch set in one\n"
		"direction only, a branch into a port that is down.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --dot          draw the tree, for Graphviz\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric mcast\n"
		"  ibfabric mcast 0xc000 --dot | dot -Tsvg >tree.svg\n",
	.options = (const struct option[]) {
		{ "dot", no_argument, NULL, OPT_DOT },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = 1,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
