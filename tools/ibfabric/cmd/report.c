// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/period.h"
#include "cmd/verdict.h"
#include "out/page.h"
#include "out/print.h"
#include "out/report.h"
#include "source/from.h"
#include "source/load.h"
#include "store/cables.h"
#include "store/store.h"
#include "util/outfile.h"

#define LOAD_PAST (LOAD_COUNTERS | LOAD_EVENTS | LOAD_TRAFFIC | LOAD_FORGOTTEN)

enum { OPT_HTML = 256, OPT_DESIGN };

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	{ "all", no_argument, NULL, 'a' },
	{ "html", no_argument, NULL, OPT_HTML },
	{ "output", required_argument, NULL, 'o' },
	EXPECT_OPTION,
	COLUMNS_OPTION,
	IGNORE_OPTION,
	{ "design", no_argument, NULL, OPT_DESIGN },
	{}
};

static bool all, has_start, has_end, html, needs_html, design;
static const char *output;

static void option(int val, const char *arg)
{
	switch (val) {
	case 's':
	case OPT_UNTIL:
		*(val == 's' ? &has_start : &has_end) = true;
		period_option(val, arg);
		return;
	case 'a':
		all = true;
		return;
	case OPT_HTML:
		html = true;
		return;
	case 'o':
		output = outfile_option(arg);
		break;
	case OPT_DESIGN:
		design = true;
		break;
	default:
		verdict_option(val, arg);
	}
	needs_html = true;
}

static const char *misuse(int argc)
{
	if (!html && needs_html)
		return "--output, --expect, --columns, --ignore and --design go with --html";
	if (!html && load_opts.from && !from_snapshot())
		return "a dump has no history, so 'report' takes it only with --html";
	if (!has_start && (!html || has_end))
		return "report needs --since, such as '--since 2h' or "
		       "'--since 02:00 --until 03:00'";
	if (html && (argc || all || json_output))
		return "the page is of the whole fabric: --html takes no NODES, --all or --json";
	if (html && !output && isatty(STDOUT_FILENO))
		return "the page is for a browser; write it to a file with '-o fabric.html'";
	return NULL;
}

static bool has_history(struct fabric *list)
{
	for_each_fabric(f, list) {
		if (f->history.id && !f->history.trouble)
			return true;
	}
	return false;
}

/* The verdict is that of a plain `check`, so the period takes a load of its own. */
static void write_page(void)
{
	struct period period = { now_ms() - DAY_MS, NEVER_MS };
	struct fabric *past = NULL;
	struct verdict verdict;
	struct page page;

	if (period_begin())
		period = load_opts.period;
	load_opts.period = (struct period){};
	if (!load_opts.from)
		store_read();
	verdict = verdict_reach((struct check_options){ .design = design });
	page = (struct page){ verdict.list, verdict.findings,
			      .snapshot = from_snapshot() ? load_opts.from : NULL };

	load_opts.period = period;
	if (has_history(page.list))
		past = fabrics_load(LOAD_PAST | LOAD_TIMELINE | LOAD_STARTING);
	if (has_start)
		period_require_history(past ?: page.list);
	/* Damage may come to light only now. */
	if (has_history(past)) {
		page.past = past;
		page.report = report_make(past, &(struct node_set){});
	}
	if (!load_opts.from) {
		cable_logs_merge_healthy(page.list);
		store_close();
	}

	outfile_begin(output);
	print_page(&page);
	outfile_end();
	free(page.report.episodes);
	fabrics_free(past);
	verdict_free(&verdict);
}

static void write_report(int argc, char **argv)
{
	struct report report;
	struct node_set set;
	struct fabric *list;

	period_begin();
	list = fabrics_load(LOAD_PAST);
	period_require_history(list);
	set = nodes_select(list, argc, argv, TAKE_ALL);
	report = report_make(list, &set);
	print_report(&report, list, all);
	free(report.episodes);
	node_set_free(&set);
	fabrics_free(list);
}

static int run(int argc, char **argv)
{
	if (misuse(argc)) {
		die_status = EXIT_USAGE;
		die("%s", misuse(argc));
	}
	if (html)
		write_page();
	else
		write_report(argc, argv);
	return EXIT_SUCCESS;
}

const struct command cmd_report = {
	.name = "report",
	.args = "--since WHEN [--until WHEN] [--all] [NODES[:PORT]]\n"
		"       ibfabric report --html [--output FILE] [OPTION]...",
	.summary = "was the fabric why a job was slow? or all of it as a web page",
	.help = "Show outages, slow periods, errors, congestion and high load, worst first, on\n"
		"these hosts' links and on the shortest paths between them; or on all links.\n"
		WHEN_HELP
		"Options:\n"
		"  -s, --since WHEN   the start of the period\n"
		"      --until WHEN   its end; the default is now\n"
		"  -a, --all          list all of each kind, not just the worst few\n"
		"      --html         write one web page that needs no server: the verdict, a map,\n"
		"                     a search, and plots of the period, by default the last day\n"
		"  -o, --output FILE  replace FILE with the page, atomically\n"
		"  -e, --expect FILE  for the page's verdict, as for 'check'\n"
		"      --columns LIST likewise\n"
		"      --ignore KIND  likewise\n"
		"      --design       likewise\n\n"
		"Examples:\n"
		"  ibfabric report 'gpu[01-08]' --since 02:00 --until 03:00\n"
		"  ibfabric report --since 12h\n"
		"  ibfabric report --html -o fabric.html\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.run = run,
};
