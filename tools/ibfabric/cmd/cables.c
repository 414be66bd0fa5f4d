// SPDX-License-Identifier: GPL-2.0
/* `cable` and `cables`, which read the same and print it differently. */
#include <signal.h>

#include "cmd/command.h"
#include "cmd/live.h"
#include "live/cables.h"
#include "out/cable.h"
#include "out/cables.h"
#include "out/mads.h"
#include "out/print.h"
#include "source/load.h"
#include "store/cables.h"
#include "store/store.h"

#define CABLE_HELP \
	"It asks NVIDIA's devices, so it needs the umad device: as a rule, root. The exit\n" \
	"status is 1 if a limit is passed, and 2 for an incomplete answer.\n"

enum { OPT_RAW = 256, OPT_CSV };

static bool csv;

static void option(int val, const char *arg)
{
	if (val == OPT_RAW)
		live_opts.watch = print_mad;
	else if (val == OPT_CSV)
		csv = true;
	else
		live_option(val, arg);
}

/* After the answer, which a store that cannot be written must not cost. */
static void save(struct cables *all)
{
	if (!store_may_write()) {
		if (store_named)
			warning("the readings are not kept: %s cannot be written",
				clean_str(store_path));
		return;
	}
	store_write();
	cables_save(all);
	store_close();
}

static int run(int argc, char **argv, void (*print)(const struct cables *all), bool keep)
{
	struct fabric *list = fabrics_load(LOAD_COUNTERS | LOAD_ROUTES), *now;
	struct node_set set = nodes_select(list, argc, argv, TAKE_ALL);
	struct cables all = cables_select(list, &set);
	bool fault = false, any_read = false;
	size_t count;
	struct live *lives = lives_open(list, &set, &count);
	sigset_t pipe_signal;
	int status;

	for (size_t i = 0; i < count; i++)
		cables_read(&lives[i], &all);
	cables_drop_absent(&all);
	now = fabrics_load(LOAD_PORTS | LOAD_STARTING);
	cables_discard_changed(&all, now);
	fabrics_free(now);
	store_read();
	cables_recall(&all);
	store_close();
	cables_sort(&all);
	/* `cables | head` may end it only once the readings are kept. */
	sigemptyset(&pipe_signal);
	sigaddset(&pipe_signal, SIGPIPE);
	sigprocmask(SIG_BLOCK, &pipe_signal, NULL);
	print(&all);
	for_each_cable(c, &all) {
		fault |= cable_at_fault(c);
		for_each_end(e, c)
			any_read |= e->has_module || e->total.bits;
	}
	status = lives_finish(lives, count, fault, csv ? stderr : stdout);
	print_end();
	if (keep && any_read)
		save(&all);
	sigprocmask(SIG_UNBLOCK, &pipe_signal, NULL);

	free(lives);
	cables_free(&all);
	node_set_free(&set);
	fabrics_free(list);
	return status;
}

static int run_cable(int argc, char **argv)
{
	if (live_opts.watch && json_output)
		die("choose one of --raw and --json");
	return run(argc, argv, print_tickets, false);
}

static int run_cables(int argc, char **argv)
{
	if (csv && json_output)
		die("choose one of --csv and --json");
	return run(argc, argv, csv ? print_cable_sheet : json_output ? print_tickets :
			       print_cable_table, true);
}

const struct command cmd_cable = {
	.name = "cable",
	.args = "[--raw] NODES[:PORT]",
	.summary = "everything about a cable, for a ticket",
	.help = "Show both ends of a cable: vendor, part and serial number, temperature and light\n"
		"against the module's limits, FEC, bit error ratios, errors, and why the link last\n"
		"fell or does not come up.\n"
		"\n" CABLE_HELP "\n"
		"Options:\n"
		"      --raw          first print each request and reply, without keys\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  sudo ibfabric cable gpu14\n"
		"  sudo ibfabric cable leaf3:10/1\n",
	.options = (const struct option[]) {
		{ "raw", no_argument, NULL, OPT_RAW },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.min_args = 1,
	.max_args = INT_MAX,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run_cable,
};

const struct command cmd_cables = {
	.name = "cables",
	.args = "[--csv] [NODES[:PORT]]",
	.summary = "read every cable, and list the worst first",
	.help = "List cables with their bit error ratios, heat and light, worst first. Readings\n"
		"go into the history if it may be written: ratios then come from differences, and\n"
		"'check' judges them. ibfabric-cables.timer runs this every hour.\n"
		"\n" CABLE_HELP "\n"
		"Options:\n"
		"      --csv          both ends in full, for a spreadsheet\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  sudo ibfabric cables | head\n"
		"  sudo ibfabric cables --csv 'leaf*' > cables.csv\n",
	.options = (const struct option[]) {
		{ "csv", no_argument, NULL, OPT_CSV },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = INT_MAX,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run_cables,
};
