// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "cmd/command.h"
#include "cmd/period.h"
#include "out/report.h"
#include "source/load.h"

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	{ "all", no_argument, NULL, 'a' },
	{}
};

static bool all, has_start;

static void option(int val, const char *arg)
{
	has_start |= val == 's';
	if (val == 'a')
		all = true;
	else
		period_option(val, arg);
}

static int run(int argc, char **argv)
{
	struct report report;
	struct node_set set;
	struct fabric *list;

	if (!has_start) {
		die_status = EXIT_USAGE;
		die("report needs --since, such as '--since 2h' or '--since 02:00 --until 03:00'");
	}
	period_begin();
	list = fabrics_load(LOAD_COUNTERS | LOAD_EVENTS | LOAD_TRAFFIC | LOAD_FORGOTTEN);
	period_require_history(list);
	set = nodes_select(list, argc, argv, TAKE_ALL);
	report = report_make(list, &set);
	print_report(&report, list, all);
	free(report.episodes);
	node_set_free(&set);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_report = {
	.name = "report",
	.args = "--since WHEN [--until WHEN] [--all] [NODES[:PORT]]",
	.summary = "was the fabric why a job was slow? ask the history",
	.help = "Show outages, slow periods, errors, congestion and high load, worst first, on\n"
		"these hosts' links and on the shortest paths between them; or on all links.\n"
		WHEN_HELP
		"Options:\n"
		"  -s, --since WHEN  the start of the period\n"
		"      --until WHEN  its end; the default is now\n"
		"  -a, --all         list all of each kind, not just the worst few\n\n"
		"Examples:\n"
		"  ibfabric report 'gpu[01-08]' --since 02:00 --until 03:00\n"
		"  ibfabric report --since 12h\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.live = true,
	.run = run,
};
