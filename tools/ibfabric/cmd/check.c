// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "cmd/period.h"
#include "cmd/verdict.h"
#include "model/errors.h"
#include "out/design.h"
#include "out/findings.h"
#include "out/print.h"
#include "source/baseline.h"
#include "source/from.h"
#include "source/load.h"

enum { OPT_ROUTING = 256, OPT_DESIGN };

static const struct option options[] = {
	EXPECT_OPTION,
	COLUMNS_OPTION,
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	IGNORE_OPTION,
	{ "all", no_argument, NULL, 'a' },
	{ "design", no_argument, NULL, OPT_DESIGN },
	{ "routing", no_argument, NULL, OPT_ROUTING },
	M_KEY_OPTION,
	TIMEOUT_OPTION,
	{}
};

static bool all_items, routing, design;

static void option(int val, const char *arg)
{
	switch (val) {
	case 'e':
	case OPT_COLUMNS:
	case OPT_IGNORE:
		verdict_option(val, arg);
		break;
	case 's':
	case OPT_UNTIL:
		period_option(val, arg);
		break;
	case 'a':
		all_items = true;
		break;
	case OPT_DESIGN:
		design = true;
		break;
	case OPT_ROUTING:
		routing = true;
		break;
	default:
		live_option(val, arg);
	}
}

static int run(int argc, char **argv)
{
	const char *since = period_baseline();
	bool past = period_begin();
	struct baseline baseline = {};
	const struct check_options how = {
		.baseline = since ? &baseline : NULL,
		.routing = routing,
		.design = design,
	};
	struct verdict verdict;
	enum severity worst;

	if (routing && load_opts.from)
		die("--routing needs the live fabric, so it cannot be used with --from");
	if (since)
		baseline_load(&baseline, since);
	if (argc && !load_opts.max_age_ms)
		load_opts.max_age_ms = OLD_SNAPSHOT_MS;
	verdict = verdict_reach_for(how, argc, argv);
	if (past) {
		period_require_history(verdict.list);
		period_warn_of_gaps(verdict.list);
	}
	if (argc)
		print_named_findings(verdict.findings, &verdict.named, all_items);
	else
		print_findings(verdict.findings, verdict.list, all_items);
	if (design)
		print_designs(verdict.list);
	if (past)
		remark("\nOnly errors and flaps are of that time; 'ibfabric report' has more.");
	worst = findings_worst(verdict.findings);

	verdict_free(&verdict);
	baseline_free(&baseline);
	return worst;
}

const struct command cmd_check = {
	.name = "check",
	.args = "[OPTION]... [NODES[:PORT]]",
	.summary = "report everything that is wrong, worst first",
	.help = "Look for lost and silent nodes; down, stuck, flapping and slow links; duplicate\n"
		"GUIDs and LIDs; errors, saturated counters and stale data. Exits as monitoring\n"
		"plugins do: 0 ok, 1 warning, 2 critical, 3 unknown.\n\n"
		"With NODES, judge only those: 2 if an adapter is lost or its link down, 1 for a\n"
		"slow, flapping or erring link, 3 for an unknown host, or old or missing data.\n"
		"The first line then suits a Slurm drain reason.\n\n"
		WHEN_HELP
		"Options:\n"
		"  -e, --expect FILE  also compare with a saved topology or a plan in CSV; may\n"
		"                     be repeated\n"
		COLUMNS_HELP
		"  -s, --since FILE   judge errors by their rate since 'errors --json' wrote FILE\n"
		"      --since WHEN   judge errors and flaps from then on, and not the last day's\n"
		"      --until WHEN   and up to then\n"
		"      --ignore KIND  leave out findings of these kinds, as shown in brackets\n"
		"  -a, --all          list every item of a finding, not just the first few\n"
		"      --design       also find the pattern of the cabling, and what departs from\n"
		"                     it: crossed rails, missing uplinks and HCAs, stray cables\n"
		"      --routing      also read the subnet managers and all forwarding tables,\n"
		"                     follow every LID from every switch, and look for credit\n"
		"                     loops, assuming one VL; needs root\n"
		LIVE_OPTIONS_HELP "\n"
		"Examples:\n"
		"  ibfabric check\n"
		"  ibfabric check gpu14 --from /shared/fabric.json --max-age 5m\n"
		"  ibfabric check --expect good.topo --ignore link_slow,saturated\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.trouble = SEV_UNKNOWN,
	.run = run,
};
