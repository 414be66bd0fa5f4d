// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/compare.h"
#include "model/regroup.h"
#include "out/changes.h"
#include "source/load.h"
#include "source/topofile.h"

static int run(int argc, char **argv)
{
	struct fabric *old = topofile_load(argv[0]);
	struct fabric *list = argc > 1 ? topofile_load(argv[1]) : fabrics_load(LOAD_PORTS);
	struct changes changes;
	struct fabric *now;

	regroup_alike(old, list);
	now = closest_fabric(list, old);
	fabric_require_online(now);
	changes = compare(old, now);
	print_changes(now, &changes);
	free(changes.list);
	fabrics_free(list);
	fabrics_free(old);
	return changes.count ? 1 : 0;
}

const struct command cmd_diff = {
	.name = "diff",
	.args = "FILE [NEWER_FILE]",
	.summary = "compare the fabric with a saved topology",
	.help = "Compare nodes, cables, widths and speeds with the output of ibnetdiscover or\n"
		"'ibfabric topology'. LIDs, descriptions and order do not count. Exits with 0 if\n"
		"nothing differs, 1 if something does, and 2 on trouble.\n\n"
		"Examples:\n"
		"  ibfabric topology > before.topo\n"
		"  ibfabric diff before.topo\n"
		"  ibfabric diff monday.topo tuesday.topo\n",
	.min_args = 1,
	.max_args = 2,
	.trouble = 2,
	.run = run,
};
