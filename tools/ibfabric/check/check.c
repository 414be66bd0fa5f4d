// SPDX-License-Identifier: GPL-2.0
#include "check/check.h"
#include "check/rules.h"
#include "model/lookup.h"

static void check_fabric(struct check *c, const struct check_options *options)
{
	struct fabric *next = c->fabric->next;

	check_history(c);
	if (!check_view(c))
		return;
	c->fabric->next = NULL;
	c->nodes = nodes_sorted(c->fabric);
	c->fabric->next = next;
	check_nodes(c);
	check_firmware(c);
	check_unseen(c);
	check_links(c);
	check_counters(c);
	if (options->design)
		check_design(c);
	check_cables(c);
	check_muted(c);
	if (options->routing)
		check_routing(c);
	free(c->nodes.nodes);
}

struct findings *check_fabrics(struct fabric *list, const struct check_options *options)
{
	struct check c = {
		.findings = findings_new(), .baseline = options->baseline, .named = options->named,
	};

	for_each_fabric(f, list) {
		c.fabric = f;
		if (c.named)
			check_named(&c);
		else
			check_fabric(&c, options);
	}
	if (c.named && c.named->missed)
		finding_add(c.findings, NULL, SEV_UNKNOWN, "unknown_host", "no node matches %s",
			    count_str(c.named->missed, "name"));
	check_expected(&c, list, options->expected);
	check_plans(&c, list, options->plans);
	findings_sort(c.findings);
	return c.findings;
}
