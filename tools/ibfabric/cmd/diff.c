// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/verdict.h"
#include "model/compare.h"
#include "model/plan_compare.h"
#include "model/regroup.h"
#include "out/changes.h"
#include "source/expected.h"
#include "source/load.h"
#include "source/topofile.h"

static const char *columns;

static void option(int val __maybe_unused, const char *arg)
{
	columns = arg;
}

static size_t diff_topology(struct fabric *old, struct fabric *list)
{
	struct changes changes;
	struct fabric *now;

	regroup_alike(old, list);
	now = closest_fabric(list, old);
	fabric_require_online(now);
	changes = compare(old, now);
	print_changes(now, &changes);
	free(changes.list);
	return changes.count;
}

static size_t diff_plan(struct plan *plan, struct fabric *list)
{
	const struct fabric *home = plan_locate(plan, list);
	size_t count = 0, outside = 0;

	/* A device that is not found may be in any fabric. */
	for_each_row(row, plan) {
		fabric_require_online(row->fabric);
		for_each_fabric(f, list) {
			if (row->end[0].fault == END_ABSENT || row->end[1].fault == END_ABSENT)
				fabric_require_online(f);
		}
	}
	print_mismatches_begin(home);
	for_each_fabric(f, list) {
		struct mismatches found = plan_compare(plan, f);

		print_mismatches(f, &found);
		count += found.count;
		outside += found.num_outside;
		mismatches_free(&found);
	}
	print_mismatches_end(outside);
	return count;
}

static int run(int argc, char **argv)
{
	struct expected old = {};
	struct fabric *list;
	size_t count;

	expected_load(&old, argv[0], columns);
	list = argc > 1 ? topofile_load(argv[1]) : fabrics_load(LOAD_PORTS);
	count = old.plans ? diff_plan(old.plans, list) : diff_topology(old.topologies, list);
	expected_free(&old);
	fabrics_free(list);
	return count ? 1 : 0;
}

const struct command cmd_diff = {
	.name = "diff",
	.args = "[--columns LIST] FILE [NEWER_FILE]",
	.summary = "compare the fabric with a saved topology or a plan",
	.help = "Compare nodes, cables, widths and speeds with the output of ibnetdiscover or\n"
		"'ibfabric topology'. LIDs, descriptions and order do not count. Or compare\n"
		"with a cabling plan in CSV, and say which cables to move where. Exits with 0 if\n"
		"nothing differs, 1 if something does, and 2 on trouble.\n\n"
		"Options:\n"
		COLUMNS_HELP "\n"
		"Examples:\n"
		"  ibfabric topology > before.topo\n"
		"  ibfabric diff before.topo\n"
		"  ibfabric diff monday.topo tuesday.topo\n"
		"  ibfabric diff rack12.csv\n",
	.options = (const struct option[]) { COLUMNS_OPTION, {} },
	.option = option,
	.min_args = 1,
	.max_args = 2,
	.trouble = 2,
	.run = run,
};
