// SPDX-License-Identifier: GPL-2.0
#include "check/kinds.h"
#include "cmd/verdict.h"
#include "model/regroup.h"
#include "source/load.h"

static const char **expect, *columns;
static char **ignored;
static size_t num_expected, num_ignored;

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

void verdict_option(int val, const char *arg)
{
	if (val == OPT_IGNORE)
		add_ignored(arg);
	else if (val == OPT_COLUMNS)
		columns = arg;
	else
		*array_push(expect, num_expected) = arg;
}

struct verdict verdict_reach_for(struct check_options how, int argc, char **argv)
{
	struct verdict v = {};

	if (columns && !num_expected)
		die("--columns goes with --expect");
	if (argc && (num_expected || how.design || how.routing))
		die("--expect, --design and --routing judge a whole fabric, so they take no NODES");
	for (size_t i = 0; i < num_expected; i++)
		expected_load(&v.expected, expect[i], columns);
	v.list = fabrics_load_around(LOAD_GAINS | LOAD_EVENTS | (argc ? 0 : LOAD_STARTING) |
				     (how.routing ? LOAD_ROUTES : 0), argc, argv);
	v.named = nodes_select(v.list, argc, argv, WHOLE_NAMES);
	how.named = argc ? &v.named : NULL;
	if (v.expected.topologies)
		regroup_alike(v.expected.topologies, v.list);
	how.expected = v.expected.topologies;
	how.plans = v.expected.plans;
	v.findings = check_fabrics(v.list, &how);
	for (size_t i = 0; i < num_ignored; i++)
		findings_ignore(v.findings, ignored[i]);
	return v;
}

struct verdict verdict_reach(struct check_options how)
{
	return verdict_reach_for(how, 0, NULL);
}

void verdict_free(struct verdict *verdict)
{
	node_set_free(&verdict->named);
	findings_free(verdict->findings);
	expected_free(&verdict->expected);
	fabrics_free(verdict->list);
}
