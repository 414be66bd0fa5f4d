// SPDX-License-Identifier: GPL-2.0
#include "check/check.h"
#include "check/kinds.h"
#include "cmd/command.h"
#include "cmd/live.h"
#include "model/errors.h"
#include "model/regroup.h"
#include "out/findings.h"
#include "source/baseline.h"
#include "source/load.h"
#include "source/topofile.h"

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

static const char **expect, *since;
static char **ignored;
static size_t num_expected, num_ignored;
static bool all_items, routing;

static void add_ignored(const char *list)
{
	char *rest = xstrdup(list);

	for (char *kind; (kind = strsep(&rest, ", "));) {
		if (*kind && !kind_exists(kind))
			die("--ignore: '%s' is not a kind of finding. The kinds are:%s",
			    text_clean(kind), kinds_str());
		*array_push(ignored, num_ignored) = kind;
	}
}

static struct fabric *load_expected(void)
{
	struct fabric *list = NULL, **tail = &list;

	for (size_t i = 0; i < num_expected; i++) {
		*tail = topofile_load(expect[i]);
		tail = &(*tail)->next;
	}
	return list;
}

static void option(int val, const char *arg)
{
	switch (val) {
	case 'e':
		*array_push(expect, num_expected) = arg;
		break;
	case 's':
		since = arg;
		break;
	case 'a':
		all_items = true;
		break;
	case OPT_IGNORE:
		add_ignored(arg);
		break;
	case OPT_ROUTING:
		routing = true;
		break;
	default:
		live_option(val, arg);
	}
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *expected = load_expected(), *list;
	struct baseline baseline = {};
	const struct check_options how = { expected, since ? &baseline : NULL, routing };
	struct findings *findings;
	enum severity worst;

	if (routing && load_opts.from)
		die("--routing needs the live fabric, so it cannot be used with --from");
	if (since)
		baseline_load(&baseline, since);
	list = fabrics_load(LOAD_GAINS | LOAD_EVENTS | LOAD_STARTING | (routing ? LOAD_ROUTES : 0));
	if (expected)
		regroup_alike(expected, list);
	findings = check_fabrics(list, &how);
	for (size_t i = 0; i < num_ignored; i++)
		findings_ignore(findings, ignored[i]);
	print_findings(findings, list, all_items);
	worst = findings_worst(findings);

	findings_free(findings);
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
		"  -e, --expect FILE  also compare with a saved topology; repeat for each fabric\n"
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
