// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "out/print.h"
#include "source/load.h"
#include "store/history.h"
#include "store/store.h"

static bool retire_missing;

static void option(int val __maybe_unused, const char *arg __maybe_unused)
{
	retire_missing = true;
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *list;

	if (load_opts.fabric)
		die("record takes all fabrics, so it cannot be used with --fabric");
	/* Without the module, leave no store behind. */
	fabrics_free(fabrics_load(LOAD_SUMMARY | LOAD_STARTING));
	/* Of two writers, the later one must have the later view. */
	store_write();
	list = fabrics_load(LOAD_COUNTERS | LOAD_EVENTS | LOAD_STARTING | LOAD_LIVE_ONLY);
	history_record(list, retire_missing);
	store_close();
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_record = {
	.name = "record",
	.summary = "add what the module knows to the history",
	.help = "Add nodes, cables, events and what each counter gained to the history. The\n"
		"metrics timer runs this every 30 seconds.\n\n"
		"Example:\n"
		"  sudo ibfabric record\n",
	.options = (const struct option[]) {
		{ "retire-missing", no_argument, NULL, 256 },
		{}
	},
	.option = option,
	.live = true,
	.run = run,
};
