// SPDX-License-Identifier: GPL-2.0
/* Differences from a saved topology. */
#include "check/rules.h"
#include "model/compare.h"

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

void check_expected(struct check *c, const struct fabric *expected)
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
