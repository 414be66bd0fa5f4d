// SPDX-License-Identifier: GPL-2.0
/* ibfabric metrics: the cache as Prometheus text. */
#include "cmd/command.h"
#include "cmd/verdict.h"
#include "out/metrics.h"
#include "out/print.h"
#include "out/prometheus.h"
#include "util/outfile.h"

static const char *output;
static enum detail detail = DETAIL_FULL;

static void option(int val, const char *arg)
{
	static const char *const details[] = {
		[DETAIL_SUMMARY] = "summary", [DETAIL_LINKS] = "links",
		[DETAIL_COMPACT] = "compact", [DETAIL_FULL] = "full",
	};

	if (val == 'e' || val == OPT_COLUMNS || val == OPT_IGNORE) {
		verdict_option(val, arg);
		return;
	}
	if (val == 'o') {
		output = outfile_option(arg);
		return;
	}
	for (detail = 0; detail < ARRAY_SIZE(details); detail++) {
		if (!strcasecmp(arg, details[detail]))
			return;
	}
	die("--detail is full, compact, links or summary, not '%s'", clean_str(arg));
}

/* One fabric that is starting must not silence the others. */
static bool all_starting(struct fabric *list)
{
	for_each_fabric(f, list) {
		if (f->status != IB_FABRIC_STATUS_STARTING)
			return false;
	}
	return true;
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct selection *selection;
	struct verdict verdict;
	struct fabric *list;

	if (json_output)
		die("metrics is Prometheus text; for JSON use 'links --json' or 'errors --json'");

	verdict = verdict_reach((struct check_options){});
	list = verdict.list;
	if (all_starting(list))
		die("the first sweep of %s is still running; try again in a moment", list->name);

	selection = selection_new(list, detail != DETAIL_LINKS);
	outfile_begin(output);
	if (detail == DETAIL_SUMMARY)
		metrics_summary(selection);
	else
		metrics_ports(selection, detail);
	metrics_suspects(selection);
	metrics_fabrics(list, selection->failures);
	metrics_findings(verdict.findings);
	text_flush();
	outfile_end();
	selection_free(selection);
	verdict_free(&verdict);
	return 0;
}

const struct command cmd_metrics = {
	.name = "metrics",
	.args = "[--output FILE] [--detail LEVEL] [--expect FILE] [--ignore KIND]",
	.summary = "links, counters and findings as Prometheus text",
	.help =
	"Options:\n"
	"  -o, --output FILE    replace FILE atomically; a failed run leaves it as it was\n"
	"      --detail LEVEL   full (default); compact: bytes, congestion and the errors\n"
	"                       that 'check' judges; links: no counters; summary: traffic,\n"
	"                       congestion and errors by host and switch, not by port\n"
	"  -e, --expect FILE    as for 'check', whose findings are among the series\n"
	"      --columns LIST   likewise\n"
	"      --ignore KIND    likewise\n"
	"\n"
	"Examples:\n"
	"  ibfabric metrics --output /var/lib/prometheus/node-exporter/ibfabric.prom\n"
	"  ibfabric metrics --detail links | grep '^infiniband_link_state.* 1$'\n",
	.options = (const struct option[]) {
		{ "output", required_argument, NULL, 'o' },
		{ "detail", required_argument, NULL, 256 },
		EXPECT_OPTION,
		COLUMNS_OPTION,
		IGNORE_OPTION,
		{}
	},
	.option = option,
	.run = run,
};
