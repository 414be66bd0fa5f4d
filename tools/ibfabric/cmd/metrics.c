// SPDX-License-Identifier: GPL-2.0
/* ibfabric metrics: the cache as Prometheus text. */
#include "cmd/command.h"
#include "out/metrics.h"
#include "out/print.h"
#include "out/prometheus.h"
#include "source/load.h"

static const char *output;
static enum detail detail = DETAIL_FULL;

static void option(int val, const char *arg)
{
	static const char *const details[] = {
		[DETAIL_LINKS] = "links", [DETAIL_COMPACT] = "compact", [DETAIL_FULL] = "full",
	};

	if (val == 'o') {
		if (!*arg)
			die("--output needs a file name");
		output = strcmp(arg, "-") ? arg : NULL;
		return;
	}
	for (detail = 0; detail < ARRAY_SIZE(details); detail++) {
		if (!strcasecmp(arg, details[detail]))
			return;
	}
	die("--detail is full, compact or links, not '%s'", clean_str(arg));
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
	struct pma_failures failures[2] = {};
	struct fabric *list;

	if (json_output)
		die("metrics is Prometheus text; for JSON use 'links --json' or 'errors --json'");

	list = fabrics_load(LOAD_STARTING | LOAD_EVENTS |
			    (detail == DETAIL_LINKS ? LOAD_PORTS : LOAD_COUNTERS));
	if (all_starting(list))
		die("the first sweep of %s is still running; try again in a moment", list->name);

	text_open(output);
	metrics_ports(list, detail, failures);
	metrics_fabrics(list, failures);
	text_close();
	fabrics_free(list);
	return 0;
}

const struct command cmd_metrics = {
	.name = "metrics",
	.args = "[--output FILE] [--detail LEVEL]",
	.summary = "links and counters as Prometheus text",
	.help =
	"Options:\n"
	"  -o, --output FILE    replace FILE atomically; a failed run leaves it as it was\n"
	"      --detail LEVEL   full (default); compact: bytes, congestion and the errors\n"
	"                       that the alert rules use; links: no counters\n"
	"\n"
	"Examples:\n"
	"  ibfabric metrics --output /var/lib/prometheus/node-exporter/ibfabric.prom\n"
	"  ibfabric metrics --detail links | grep '^infiniband_link_state.* 1$'\n",
	.options = (const struct option[]) {
		{ "output", required_argument, NULL, 'o' },
		{ "detail", required_argument, NULL, 256 },
		{}
	},
	.option = option,
	.run = run,
};
