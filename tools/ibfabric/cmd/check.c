// SPDX-License-Identifier: GPL-2.0
#include "check/rule.h"
#include "cmd/command.h"
#include "live/live.h"
#include "model/compare.h"

/* With no timer, data is stale at this age; with one, after three missed passes. */
#define UNTIMED_STALE_MS	(900 * 1000)
#define STALE_SLACK_MS		30000

enum { OPT_IGNORE = 256, OPT_ROUTING };

static const struct option options[] = {
	{ "expect", required_argument, NULL, 'e' },
	{ "since", required_argument, NULL, 's' },
	{ "ignore", required_argument, NULL, OPT_IGNORE },
	{ "all", no_argument, NULL, 'a' },
	{ "routing", no_argument, NULL, OPT_ROUTING },
	M_KEY_OPTION,
	TIMEOUT_OPTION,
	{}
};

static const char *expect, *since;
static char **ignored;
static size_t num_ignored;
static bool all_items, routing;

static void option(int val, const char *arg)
{
	switch (val) {
	case 'e':
		expect = arg;
		break;
	case 's':
		since = arg;
		break;
	case 'a':
		all_items = true;
		break;
	case OPT_IGNORE:
		for (size_t len; *arg; arg += len + !!arg[len]) {
			len = strcspn(arg, ", ");
			*array_push(ignored, num_ignored) = must(strndup(arg, len));
		}
		break;
	case OPT_ROUTING:
		routing = true;
		break;
	default:
		live_option(val, arg);
	}
}

struct finding *group_finding(struct check *c, struct group *group)
{
	if (!group->finding)
		group->finding = finding_add(c->findings, c->fabric, group->severity, group->kind,
					     "%s", group->text);
	return group->finding;
}

void group_end(struct group *group)
{
	finding_count(group->finding, group->noun);
}

static void check_fresh(struct check *c, const struct pass *pass, const char *what)
{
	u64 age = age_ms(pass->time_ms ?: c->fabric->start_time_ms), limit = UNTIMED_STALE_MS;

	if (pass->interval_ms)
		limit = 3 * (pass->interval_ms + pass->duration_us / 1000) + STALE_SLACK_MS;
	if (age > limit)
		finding_add(c->findings, c->fabric, SEV_WARNING, "stale",
			    "%s have not been read for %s; try 'sudo ibfabric rescan'", what,
			    duration_str(age));
}

/* False if nothing else can be said about the fabric. */
static bool check_view(struct check *c)
{
	const struct fabric *f = c->fabric;

	if (f->status == IB_FABRIC_STATUS_OFFLINE) {
		finding_add(c->findings, f, SEV_UNKNOWN, "offline",
			    "no local port reaches the fabric; check with 'ibstat'");
		return false;
	}
	if (f->status == IB_FABRIC_STATUS_STARTING) {
		finding_add(c->findings, f, SEV_UNKNOWN, "starting",
			    "the first sweep is still running; try again in a moment");
		return false;
	}
	if (f->status == IB_FABRIC_STATUS_TRUNCATED)
		finding_add(c->findings, f, SEV_WARNING, "truncated",
			    "the fabric goes on past the module's max_ports, or past 63 hops");
	if (!f->file) {
		check_fresh(c, &f->sweep, "link states");
		check_fresh(c, &f->round, "counters");
	}
	return true;
}

/* Whether the module saw it go, so that another finding has it already. */
static bool seen_to_go(const struct fabric *f, const struct change *change)
{
	const struct node *n = change->old_node ? fabric_node(f, change->old_node->guid) : NULL;
	const struct port *p = n && change->old_port ? node_port(n, change->old_port->num) : NULL;

	if (change->kind == LINK_MISSING)
		return p && port_cabled(p) && !port_linked(p) &&
		       p->peer->node->guid == change->old_port->peer->node->guid;
	if (change->kind != NODE_MISSING || !n)
		return false;
	for_each_port(q, n) {
		if (port_cabled(q))
			return true;
	}
	return false;
}

static void check_expected(struct check *c, const struct fabric *expected)
{
	struct changes changes = compare(expected, c->fabric);
	struct group group = GROUP(SEV_WARNING, "unexpected", "difference",
				   "from the expected topology");

	for (size_t i = 0; i < changes.count; i++) {
		const struct change *change = &changes.list[i];

		if (seen_to_go(c->fabric, change))
			continue;
		/* Missing switches sort first, so this is known before the finding is made. */
		if (change->kind == NODE_MISSING && node_is_switch(change->old_node))
			group.severity = SEV_CRITICAL;
		finding_item(group_finding(c, &group), change->new_node ?: change->old_node,
			     change->new_port ?: change->old_port, "%s", change_str(change));
	}
	group_end(&group);
	free(changes.list);
}

static void check_fabric(struct check *c, const struct fabric *expected)
{
	struct fabric *next = c->fabric->next;

	if (!check_view(c))
		return;
	c->fabric->next = NULL;
	c->nodes = nodes_sorted(c->fabric);
	c->fabric->next = next;
	check_nodes(c);
	check_links(c);
	if (expected)
		check_expected(c, expected);
	check_counters(c);
	if (routing)
		check_routing(c->findings, c->fabric);
	free(c->nodes.nodes);
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *expected = expect ? topofile_load(expect) : NULL, *list, *closest;
	struct check c = { .findings = findings_new() };
	size_t switches = 0, cas = 0, links = 0;
	struct baseline baseline = {};
	enum severity worst;

	if (routing && opts.from)
		die("--routing needs the live fabric, so it cannot be used with --from");
	if (since) {
		baseline_load(&baseline, since);
		c.baseline = &baseline;
	}
	list = fabrics_load(LOAD_GAINS | LOAD_EVENTS | LOAD_STARTING | (routing ? LOAD_ROUTES : 0));
	closest = expected ? closest_fabric(list, expected) : NULL;
	for_each_fabric(f, list) {
		c.fabric = f;
		check_fabric(&c, f == closest ? expected : NULL);
		switches += f->switch_count;
		cas += f->ca_count;
		links += f->link_count;
	}
	for (size_t i = 0; i < num_ignored; i++)
		findings_ignore(c.findings, ignored[i]);
	worst = findings_report(c.findings, strf("%s, %s and %s", count_str(switches, "switch"),
						 count_str(cas, "CA"), count_str(links, "link")),
				all_items);
	baseline_free(&baseline);
	fabrics_free(expected);
	fabrics_free(list);
	return worst;
}

const struct command cmd_check = {
	.name = "check",
	.args = "[--expect FILE] [--since FILE] [--ignore KIND] [--all] [--routing]",
	.summary = "report everything that is wrong, worst first",
	.help = "Look for lost and silent nodes; down, stuck, flapping and slow links; duplicate\n"
		"GUIDs and LIDs; errors, saturated counters and stale data. Exits as monitoring\n"
		"plugins do: 0 ok, 1 warning, 2 critical, 3 unknown.\n\n"
		"Options:\n"
		"  -e, --expect FILE  also compare with a saved topology\n"
		"  -s, --since FILE   judge errors by their rate since 'errors --json' wrote FILE\n"
		"      --ignore KIND  leave out findings of these kinds, as shown in brackets\n"
		"  -a, --all          list every item of a finding, not just the first few\n"
		"      --routing      also read the subnet managers and all forwarding tables, and\n"
		"                     follow every LID from every switch; needs root\n"
		LIVE_OPTIONS_HELP "\n"
		"Examples:\n"
		"  ibfabric check\n"
		"  ibfabric check --expect good.topo --ignore link_slow,saturated\n",
	.options = options,
	.option = option,
	.trouble = SEV_UNKNOWN,
	.run = run,
};
