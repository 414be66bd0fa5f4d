// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/period.h"
#include "model/flow.h"
#include "model/lookup.h"
#include "out/flows.h"
#include "out/print.h"
#include "out/terminal.h"
#include "source/load.h"

#define DEFAULT_ROWS	20
#define TICK_MS		500
#define MAX_WAIT_MS	60000

enum { OPT_ONCE = 256, OPT_SINCE };

static const struct option options[] = {
	{ "sort", required_argument, NULL, 's' },
	{ "lines", required_argument, NULL, 'n' },
	{ "once", no_argument, NULL, OPT_ONCE },
	{ "since", required_argument, NULL, OPT_SINCE },
	UNTIL_OPTION,
	{}
};

static bool by_wait, once, past;
static u64 max_rows;
static unsigned int longest_tick;
static char **names;
static int num_names;

static void option(int val, const char *arg)
{
	if (val == OPT_ONCE)
		once = true;
	else if (val == OPT_SINCE || val == OPT_UNTIL)
		period_option(val, arg);
	else if (val == 'n' && (!parse_number(arg, UINT32_MAX, &max_rows) || !max_rows))
		die("--lines takes a number from 1 up, not '%s'", clean_str(arg));
	else if (val == 's' && strcasecmp(arg, "load") && strcasecmp(arg, "wait"))
		die("--sort is load or wait, not '%s'", clean_str(arg));
	else if (val == 's')
		by_wait = !strcasecmp(arg, "wait");
}

static int larger_first(double a, double b)
{
	return (a < b) - (a > b);
}

/* Any traffic fills 32 bits of words, so that tells only that the port is not idle. */
static double load_rank(const struct flow *flow)
{
	return flow->load_saturated ? DBL_MIN : flow->share;
}

/* Only congestion fills the wait counter. A tick that is not known must not hide any. */
static double wait_rank(const struct flow *flow)
{
	if (flow->wait_saturated)
		return DBL_MAX;
	return longest_tick ? flow_wait_share(flow, flow->port->xmit_wait_tick ?: longest_tick) :
			      flow->wait;
}

static int flow_order(const void *pa, const void *pb)
{
	const struct flow *a = pa, *b = pb;
	int wait = larger_first(wait_rank(a), wait_rank(b));

	return (by_wait ? wait : 0) ?: larger_first(load_rank(a), load_rank(b)) ?: wait ?:
	       port_cmp(a->port, b->port);
}

static size_t find_flows(struct fabric *list, struct flow **flows)
{
	struct node_set set = nodes_select(list, num_names, names, TAKE_ALL);
	size_t count = 0;

	longest_tick = 0;
	for_each_fabric(f, list) {
		for_each_fabric_port(p, f) {
			struct flow flow;

			longest_tick = MAX(longest_tick, p->xmit_wait_tick);
			if (!(past ? p->peer && p->traffic : port_linked(p)) ||
			    !node_set_touches(&set, p))
				continue;
			flow = past ? port_past_flow(p) : port_flow(p);
			if (flow.bits >= 0 || flow.load_saturated || flow.wait >= 0 ||
			    flow.wait_saturated)
				*array_push(*flows, count) = flow;
		}
	}
	sort(*flows, count, sizeof(**flows), flow_order);
	node_set_free(&set);
	return count;
}

static struct fabric *load_past(void)
{
	struct fabric *list = fabrics_load(LOAD_EVENTS | LOAD_TRAFFIC | LOAD_FORGOTTEN);

	period_require_history(list);
	period_warn_of_gaps(list);
	return list;
}

static size_t show(size_t rows)
{
	struct fabric *list = past ? load_past() : fabrics_load(LOAD_GAINS);
	struct flow *flows = NULL;
	size_t count = find_flows(list, &flows);

	if (count)
		print_flows(flows, MIN(count, rows));
	free(flows);
	fabrics_free(list);
	return count;
}

/* The rounds of all fabrics; *@due is set if one is about to have its first rates. */
static u64 rounds_done(bool *due)
{
	struct fabric *list = fabrics_load(LOAD_SUMMARY);
	u64 sum = 0;

	*due = false;
	for_each_fabric(f, list) {
		sum += f->round.generation;
		*due |= f->round.generation < 2 && f->round.interval_ms &&
			f->round.interval_ms < MAX_WAIT_MS && f->status != IB_FABRIC_STATUS_OFFLINE;
	}
	fabrics_free(list);
	return sum;
}

static const char no_rates[] =
	"no rates are known: they need two recent rounds of counters.\n"
	"'ibfabric status' shows how often they are read; 'sudo ibfabric rescan' reads them now.";

static void show_once(void)
{
	bool due;

	rounds_done(&due);
	due &= !load_opts.from;
	if (due)
		remark("Waiting for the second round of counters...");
	for (unsigned int waited = 0; due && waited < MAX_WAIT_MS; waited += TICK_MS) {
		poll(NULL, 0, TICK_MS);
		rounds_done(&due);
	}
	if (!show(max_rows ?: DEFAULT_ROWS))
		die("%s", no_rates);
}

static void show_past(void)
{
	if (!show(max_rows ?: DEFAULT_ROWS))
		die("%s", load_opts.from ? "a snapshot has only the last round's traffic" :
					   "no traffic was recorded in that time");
}

static void draw(unsigned int height)
{
	printf("\033[H\033[J\033[?7l%s, sorted by %s.  Keys: l load, w wait, q quit\n\n",
	       time_str(now_ms() / 1000), by_wait ? "wait" : "load");
	if (!show(max_rows ?: (height > 4 ? height - 4 : DEFAULT_ROWS)))
		puts("Waiting for two rounds of counters...");
	fputs("\033[?7h", stdout);
	fflush(stdout);
}

static void show_live(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct winsize size = {}, drawn_size = {};
	u64 drawn = UINT64_MAX;
	char key = 0;
	bool due;

	take_terminal();
	while (key != 'q') {
		u64 rounds = rounds_done(&due);

		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		if (key || rounds != drawn || memcmp(&size, &drawn_size, sizeof(size)))
			draw(size.ws_row);
		drawn = rounds;
		drawn_size = size;
		key = 0;
		if (poll(&input, 1, TICK_MS) > 0 && read(STDIN_FILENO, &key, 1) != 1)
			break;
		if (key == 'l' || key == 'w')
			by_wait = key == 'w';
	}
}

static int run(int argc, char **argv)
{
	names = argv;
	num_names = argc;
	past = period_begin();
	if (past)
		show_past();
	else if (once || json_output || load_opts.from || !isatty(STDOUT_FILENO) ||
		 !isatty(STDIN_FILENO))
		show_once();
	else
		show_live();
	return EXIT_SUCCESS;
}

const struct command cmd_top = {
	.name = "top",
	.args = "[--sort load|wait] [--lines N] [--once] [--since WHEN] [NODES[:PORT]]",
	.summary = "show the busiest or most congested links, live on a terminal",
	.help = "Show each direction of a link by its traffic between the last two rounds of\n"
		"counters. LOAD is a share of the true data rate (4X QDR carries 32 Gb/s).\n"
		"WAIT/S is how long the sender was blocked, in the device's own ticks. Where\n"
		"their length is known, BLOCKED estimates it as a share of the link's rate,\n"
		"and --sort wait goes by that.\n"
		WHEN_HELP
		"Options:\n"
		"  -s, --sort KEY    load (the default), or wait for congestion\n"
		"  -n, --lines N     show N rows; the default is 20, or a screenful\n"
		"      --once        print once even on a terminal\n"
		"      --since WHEN  the means and peaks of the history from then on\n"
		"      --until WHEN  and up to then\n\n"
		"Examples:\n"
		"  ibfabric top\n"
		"  ibfabric top --sort wait --once spine1\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.live = true,
	.snapshot = true,
	.run = run,
};
