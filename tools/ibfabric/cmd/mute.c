// SPDX-License-Identifier: GPL-2.0
/* ibfabric mute and unmute. */
#include "cmd/amend.h"
#include "cmd/command.h"
#include "model/excuse.h"
#include "model/hosts.h"
#include "model/mute.h"
#include "model/panel.h"
#include "model/place.h"
#include "model/successor.h"
#include "out/mutes.h"
#include "out/print.h"
#include "source/load.h"
#include "store/excuses.h"
#include "store/store.h"

#define MAX_DAYS	90
#define MAX_REASON	200

enum { OPT_FOR = 256, OPT_REASON, OPT_TEST, OPT_ENDED };

static const char *reason;
static u64 length_ms, since_ms;
static bool test, ended;

static void option(int val, const char *arg)
{
	if (val == OPT_TEST)
		test = true;
	else if (val == OPT_ENDED && !parse_when(arg, &since_ms))
		die("--ended takes an age like 2h or a time like '2026-01-31 14:05', not '%s'",
		    clean_str(arg));
	else if (val == OPT_ENDED)
		ended = true;
	else if (val == OPT_REASON && strlen(arg) > MAX_REASON)
		die("--reason may have %d bytes", MAX_REASON);
	else if (val == OPT_REASON)
		reason = arg;
	else if (!parse_duration(arg, &length_ms) || !length_ms || length_ms > MAX_DAYS * DAY_MS)
		die("--for takes a time like 30m, 2h or 1d, up to %d days, not '%s'", MAX_DAYS,
		    clean_str(arg));
}

/* What is named of a node: 0 for all of it, or port numbers. A switch's port 0 has no link. */
static bool names(const struct node_set *set, const struct node *n, u8 port)
{
	if (node_set_has_whole(set, n))
		return !port;
	return port && node_set_has_guid(set, n->guid, port);
}

static void warn_of_own_link(struct fabric *list)
{
	for_each_fabric(f, list) {
		const struct node *n = fabric_node(f, f->node_guid);

		for (size_t i = 0; n && i < n->port_count; i++) {
			if (n->ports[i].muted && n->ports[i].guid == f->port_guid)
				warning("this host watches through %s; %s", link_str(&n->ports[i]),
					"if that goes down, the fabric is offline, which is never muted");
		}
	}
}

/* Commits, and tells what is muted now. */
static int finish(struct fabric *list, struct node_set *set, const char *done)
{
	struct mute_counts counts = {};
	char *kept = xstrdup(done);

	node_set_free(set);
	fabrics_free(list);
	list = fabrics_load(LOAD_PORTS);
	store_close();

	for_each_fabric(f, list)
		mute_counts_add(&counts, f);
	print_text("%s.\nIn all: %s.\n", kept, mute_counts_str(&counts) ?: "nothing muted");
	if (json_output)
		print_mutes(list);
	if (length_ms)
		warn_of_own_link(list);
	free(kept);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

/* Names the first of those that were changed. */
struct tally {
	const struct node *node;
	u8 port;
	size_t count;
};

static void tally_add(struct tally *t, const struct node *n, u8 port)
{
	if (!t->count++)
		*t = (struct tally){ n, port, 1 };
}

static const char *tally_str(const struct tally *t)
{
	return strf("%s%s%s%s", t->node->name, t->port ? strf(":%u", t->port) : "",
		    panel_suffix_at_str(t->node, t->port),
		    t->count > 1 ? strf(" and %zu more", t->count - 1) : "");
}

static int add_mutes(int argc, char **argv)
{
	struct node_set set;
	struct fabric *list = amend_begin(argc, argv, &set);
	const struct period period = { now_ms(), now_ms() + length_ms };
	struct tally done = {};

	for (size_t i = 0; i < set.count; i++) {
		for (unsigned int port = 0; port <= set.nodes[i]->num_ports; port++) {
			if (!names(&set, set.nodes[i], port))
				continue;
			store_mute(set.nodes[i], port, period, reason ?: "");
			tally_add(&done, set.nodes[i], port);
		}
	}
	if (!done.count)
		die("port 0 has no link; name the switch, or another port");
	return finish(list, &set, strf("Muted %s until %s", tally_str(&done),
				       time_str(period.to_ms / 1000)));
}

static bool all_muted(const struct node_set *set)
{
	for (size_t i = 0; i < set->num_picks; i++) {
		const struct pick *pick = &set->picks[i];

		if (pick->port == WHOLE_NODE ? !pick->node->muted :
					       !node_port(pick->node, pick->port)->muted)
			return false;
	}
	return true;
}

static void require_history(const struct fabric *list)
{
	if (list->history.trouble)
		die("what is muted is not known without the history");
}

static int look_up(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	struct node_set set = nodes_select(list, argc, argv, REFUSE_AMBIGUOUS);
	bool muted = all_muted(&set);

	require_history(list);
	if (test)
		print_bool("muted", muted);
	else
		print_mutes(list);
	node_set_free(&set);
	fabrics_free(list);
	return muted ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int by_host(const void *a, const void *b)
{
	return strverscmp(node_host_str(*(struct node * const *)a),
			  node_host_str(*(struct node * const *)b));
}

static void print_left_broken(struct fabric *f)
{
	bool *unmuted = fabric_unmuted_since(f, since_ms);
	struct node_set lost = {};

	for_each_node(n, f) {
		if (unmuted[node_index(n)] && host_misses(n))
			*array_push(lost.nodes, lost.count) = n;
	}
	sort(lost.nodes, lost.count, sizeof(*lost.nodes), by_host);
	for (size_t i = 0; i < lost.count; i++) {
		if (i && !by_host(&lost.nodes[i - 1], &lost.nodes[i]))
			continue;
		print_str(NULL, NULL, node_host_str(lost.nodes[i]));
		print_text("%s\n", node_host_str(lost.nodes[i]));
	}
	node_set_free(&lost);
	free(unmuted);
}

static int list_left_broken(void)
{
	struct fabric *list;

	load_opts.period = (struct period){ since_ms, NEVER_MS };
	list = fabrics_load(LOAD_PORTS);
	require_history(list);
	for_each_fabric(f, list)
		fabric_require_online(f);

	open_list("hosts");
	for_each_fabric(f, list)
		print_left_broken(f);
	close_list();
	fabrics_free(list);
	return EXIT_SUCCESS;
}

static int run_mute(int argc, char **argv)
{
	if (ended && (argc || length_ms || reason || test))
		die("--ended goes with no nodes and no other option");
	if (ended)
		return list_left_broken();
	if (argc && length_ms && !test)
		return add_mutes(argc, argv);
	if (!length_ms && !reason && test == !!argc)
		return look_up(argc, argv);
	die("%s\nUsage: ibfabric mute %s", !argc ? "name the nodes" :
	    test ? "--test goes with no other option" : "say for how long, as in --for 2h",
	    cmd_mute.args);
}

/* A link goes by either of its ends, and an adapter that is new by its predecessor. */
static bool ends_with(const struct node_set *set, const struct node *n, u8 port)
{
	const struct node *next = node_successor(n, true);
	const struct port *p = port ? node_port(n, port) : NULL;

	if (node_set_has_whole(set, n) || (next && node_set_has_whole(set, next)))
		return true;
	return p && (node_set_has(set, p) || (port_cabled(p) && node_set_has(set, p->peer)));
}

static int run_unmute(int argc, char **argv)
{
	struct node_set set;
	struct fabric *list = amend_begin(argc, argv, &set);
	struct tally done = {};

	for_each_fabric(f, list) {
		for_each_excuse(e, f) {
			const struct node *n = fabric_node(f, e->guid);

			if (!n || e->kind != EXCUSE_MUTE || e->period.to_ms <= now_ms() ||
			    e->period.to_ms == e->period.from_ms || !ends_with(&set, n, e->port))
				continue;
			store_unmute(f, e->guid, e->port);
			tally_add(&done, n, e->port);
		}
	}
	return finish(list, &set, done.count ? strf("Unmuted %s", tally_str(&done)) :
					       "None of those has a mute of its own");
}

const struct command cmd_mute = {
	.name = "mute",
	.args = "[NODES[:PORT] --for TIME [--reason TEXT] | --test NODES[:PORT] | --ended WHEN]",
	.summary = "keep planned work out of the verdict, or list what is muted",
	.help = "Those nodes, their links and what hangs behind them leave 'check', the alerts\n"
		"and the Slurm drain. Their outages and errors of that time never count. What\n"
		"is still broken at the end comes back. With no NODES, list the mutes.\n"
		AMEND_HELP "\n"
		"Options:\n"
		"      --for TIME     such as 30m, 2h or 1d, from now; it replaces an earlier mute\n"
		"      --reason TEXT  shown with the mute\n"
		"      --test         change nothing; exit with 0 if all NODES are muted, else 1\n"
		"      --ended WHEN   list the hosts with an adapter that is lost, and whose mute\n"
		"                     has ended since WHEN, an age or a time\n\n"
		"Examples:\n"
		"  sudo ibfabric mute 'gpu[01-32]' spine2 --for 2h --reason firmware\n"
		"  sudo ibfabric mute leaf3:17 --for 20m      one cable\n",
	.options = (const struct option[]) {
		{ "for", required_argument, NULL, OPT_FOR },
		{ "reason", required_argument, NULL, OPT_REASON },
		{ "test", no_argument, NULL, OPT_TEST },
		{ "ended", required_argument, NULL, OPT_ENDED },
		{}
	},
	.option = option,
	.max_args = INT_MAX,
	.trouble = 2,
	.live = true,
	.snapshot = true,
	.run = run_mute,
};

const struct command cmd_unmute = {
	.name = "unmute",
	.args = "NODES[:PORT]",
	.summary = "end a mute early",
	.help = "End the mutes of those nodes, and of their links.\n" AMEND_HELP "\n"
		"Examples:\n"
		"  sudo ibfabric unmute 'gpu[01-32]'\n"
		"  sudo ibfabric unmute '*'\n",
	.min_args = 1,
	.max_args = INT_MAX,
	.live = true,
	.run = run_unmute,
};
