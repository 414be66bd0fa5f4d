// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/command.h"
#include "model/link.h"
#include "model/lookup.h"
#include "model/names.h"
#include "out/print.h"
#include "source/load.h"

#define DEFAULT_ROWS	20
#define TICK_MS		500
#define MAX_WAIT_MS	60000

enum { OPT_ONCE = 256 };

static const struct option options[] = {
	{ "sort", required_argument, NULL, 's' },
	{ "lines", required_argument, NULL, 'n' },
	{ "once", no_argument, NULL, OPT_ONCE },
	{}
};

static bool by_wait, once;
static u64 max_rows;

static void option(int val, const char *arg)
{
	if (val == OPT_ONCE)
		once = true;
	else if (val == 'n' && (!parse_number(arg, UINT32_MAX, &max_rows) || !max_rows))
		die("--lines takes a number from 1 up, not '%s'", clean_str(arg));
	else if (val == 's' && strcasecmp(arg, "load") && strcasecmp(arg, "wait"))
		die("--sort is load or wait, not '%s'", clean_str(arg));
	else if (val == 's')
		by_wait = !strcasecmp(arg, "wait");
}

/* One direction of a link: what @port sends. Rates are negative if not known. */
struct flow {
	const struct port *port;
	double bits, share, packets, wait;
};

/* A counter that is stuck at its maximum gains nothing, however busy the link. */
static double per_second(const struct port *p, unsigned int counter)
{
	if (!p->gains || !port_has_counter(p, counter) || !port_counters_fresh(p) ||
	    (p->counters->saturated & BIT(counter)))
		return -1;
	return p->gains->value[counter] * 1e6 / p->gains->span_us;
}

static double sent(const struct port *p, unsigned int xmit, unsigned int rcv)
{
	double rate = per_second(p, xmit);

	return rate >= 0 ? rate : per_second(p->peer, rcv);
}

static struct flow measure(const struct port *p)
{
	struct rate rate = link_rate(p);
	double capacity = data_rate(rate.width, rate.speed);
	struct flow flow = {
		.port = p,
		.bits = 32 * sent(p, IB_FABRIC_COUNTER_XMIT_DATA, IB_FABRIC_COUNTER_RCV_DATA),
		.packets = sent(p, IB_FABRIC_COUNTER_XMIT_PACKETS, IB_FABRIC_COUNTER_RCV_PACKETS),
		.wait = per_second(p, IB_FABRIC_COUNTER_XMIT_WAIT),
	};

	flow.share = capacity && flow.bits >= 0 ? 100 * flow.bits / capacity : -1;
	return flow;
}

static int larger_first(double a, double b)
{
	return (a < b) - (a > b);
}

static int flow_order(const void *pa, const void *pb)
{
	const struct flow *a = pa, *b = pb;

	return (by_wait ? larger_first(a->wait, b->wait) : 0) ?: larger_first(a->share, b->share) ?:
	       larger_first(a->wait, b->wait) ?: port_cmp(a->port, b->port);
}

static const char *scaled_str(double value)
{
	const char *prefix = "kMGTPE";

	if (value < 999.5)
		return value < 0 ? "-" : strf("%.0f", value);
	for (value /= 1000; value >= 999.95 && prefix[1]; prefix++)
		value /= 1000;
	return strf("%.1f%c", value, *prefix);
}

static void jadd_rate(struct json_object *obj, const char *key, double value)
{
	if (value < 0)
		jadd(obj, key, NULL);
	else
		jadd_double(obj, key, value);
}

static void print_json(const struct flow *flow)
{
	struct json_object *obj = json_object_new_object();
	const struct port *p = flow->port;
	struct rate rate = link_rate(p);

	jadd(obj, "from", json_port(p));
	jadd(obj, "to", json_port(p->peer));
	jadd_nonzero(obj, "data_rate_bps", data_rate(rate.width, rate.speed));
	jadd_rate(obj, "bits_per_second", flow->bits);
	jadd_rate(obj, "load_percent", flow->share);
	jadd_rate(obj, "packets_per_second", flow->packets);
	jadd_rate(obj, "wait_per_second", flow->wait);
	jadd_u64(obj, "span_us", (p->gains ?: p->peer->gains)->span_us);
	jout_item(obj);
}

static void add_row(struct table *t, const struct flow *flow)
{
	const struct port *p = flow->port;
	struct rate rate = link_rate(p);

	table_row(t, flow->share >= 90 ? RED : flow->share >= 70 ? YELLOW : PLAIN,
		  flow->share < 0 ? "-" : strf("%.1f%%", flow->share), scaled_str(flow->bits),
		  scaled_str(flow->packets), scaled_str(flow->wait),
		  rate_str(rate.width, rate.speed), p->node->name, small_str(p->num),
		  p->peer->node->name, small_str(p->peer->num));
}

static size_t find_flows(struct fabric *list, const char *name, struct flow **flows)
{
	struct node_set set = name ? nodes_lookup(list, name) : (struct node_set){};
	size_t count = 0;

	for_each_fabric(f, list) {
		for_each_fabric_port(p, f) {
			struct flow flow;

			if (!port_linked(p) ||
			    (name && !node_set_has(&set, p) && !node_set_has(&set, p->peer)))
				continue;
			flow = measure(p);
			if (flow.bits >= 0 || flow.wait >= 0)
				*array_push(*flows, count) = flow;
		}
	}
	sort(*flows, count, sizeof(**flows), flow_order);
	free(set.nodes);
	return count;
}

static size_t show(const char *name, size_t rows)
{
	struct fabric *list = fabrics_load(LOAD_GAINS);
	struct flow *flows = NULL;
	size_t count = find_flows(list, name, &flows);
	struct table *t = table_new(">LOAD", ">BIT/S", ">PKT/S", ">WAIT/S", "RATE", "FROM", ">PORT",
				    "TO", ">PORT", NULL);

	if (json_output && count)
		jout_list("flows");
	for (size_t i = 0; i < MIN(count, rows); i++) {
		if (json_output)
			print_json(&flows[i]);
		else
			add_row(t, &flows[i]);
	}
	if (json_output && count)
		jout_end();
	table_print(t);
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

static void show_once(const char *name)
{
	bool due;

	rounds_done(&due);
	if (due)
		remark("Waiting for the second round of counters...");
	for (unsigned int waited = 0; due && waited < MAX_WAIT_MS; waited += TICK_MS) {
		poll(NULL, 0, TICK_MS);
		rounds_done(&due);
	}
	if (!show(name, max_rows ?: DEFAULT_ROWS))
		die("%s", no_rates);
}

static struct termios saved_termios;

static void restore_terminal(void)
{
	static const char wrap_lines[] = "\033[?7h";

	tcsetattr(STDIN_FILENO, TCSANOW, &saved_termios);
	if (write(STDOUT_FILENO, wrap_lines, strlen(wrap_lines)) < 0)
		return;
}

static void on_signal(int sig)
{
	restore_terminal();
	_exit(128 + sig);
}

static void take_terminal(void)
{
	struct termios keys;

	tcgetattr(STDIN_FILENO, &saved_termios);
	atexit(restore_terminal);
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	signal(SIGQUIT, on_signal);
	keys = saved_termios;
	keys.c_lflag &= ~(ICANON | ECHO);
	keys.c_cc[VSUSP] = _POSIX_VDISABLE;
	keys.c_cc[VMIN] = 1;
	tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

static void draw(const char *name, unsigned int height)
{
	printf("\033[H\033[J\033[?7l%s, sorted by %s.  Keys: l load, w wait, q quit\n\n",
	       time_str(now_ms() / 1000), by_wait ? "wait" : "load");
	if (!show(name, max_rows ?: (height > 4 ? height - 4 : DEFAULT_ROWS)))
		puts("Waiting for two rounds of counters...");
	fputs("\033[?7h", stdout);
	fflush(stdout);
}

static void show_live(const char *name)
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
			draw(name, size.ws_row);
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
	const char *name = argc ? argv[0] : NULL;

	if (once || json_output || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		show_once(name);
	else
		show_live(name);
	return EXIT_SUCCESS;
}

const struct command cmd_top = {
	.name = "top",
	.args = "[--sort load|wait] [--lines N] [--once] [NODE[:PORT]]",
	.summary = "show the busiest or most congested links, live on a terminal",
	.help = "Show each direction of a link by its traffic between the last two rounds of\n"
		"counters. LOAD is a share of the true data rate (4X QDR carries 32 Gb/s).\n"
		"WAIT/S is how long the sender was blocked, in the device's own ticks.\n\n"
		"Options:\n"
		"  -s, --sort KEY  load (the default), or wait for congestion\n"
		"  -n, --lines N   show N rows; the default is 20, or a screenful\n"
		"      --once      print once even on a terminal\n\n"
		"Examples:\n"
		"  ibfabric top\n"
		"  ibfabric top --sort wait --once spine1\n",
	.options = options,
	.option = option,
	.max_args = 1,
	.live = true,
	.run = run,
};
