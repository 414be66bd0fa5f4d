// SPDX-License-Identifier: GPL-2.0
/* Differences from saved topologies. */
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

static bool end_muted(const struct fabric *f, const struct node *node, const struct port *port)
{
	const struct node *n = node ? fabric_node(f, node->guid) : NULL;
	const struct port *p = n && port ? node_port(n, port->num) : NULL;

	return p ? p->muted : n && n->muted;
}

static void check_differences(struct check *c, const struct fabric *expected, bool several)
{
	char *text = xasprintf("from %s",
			       several ? clean_str(expected->file) : "the expected topology");
	struct changes changes = compare(expected, c->fabric);
	struct group group = GROUP(SEV_WARNING, "unexpected", "difference", text);

	for (size_t i = 0; i < changes.count; i++) {
		const struct change *change = &changes.list[i];

		if (seen_to_go(c->fabric, change) ||
		    end_muted(c->fabric, change->old_node, change->old_port))
			continue;
		/* Missing switches sort first, so this is known before the finding is made. */
		if (change->kind == NODE_MISSING && node_is_switch(change->old_node))
			group.severity = SEV_CRITICAL;
		finding_item(group_finding(c, &group), change->new_node ?: change->old_node,
			     change->new_port ?: change->old_port, "%s", change_str(change));
	}
	group_end(&group);
	free(changes.list);
	free(text);
}

static bool shares(const struct fabric *f, const struct fabric *expected, bool switches)
{
	for_each_node(n, expected) {
		if ((!switches || node_is_switch(n)) && fabric_node(f, n->guid))
			return true;
	}
	return false;
}

/*
 * Hosts alone may mean that the switches were replaced. But if another file has
 * the switches, they are dual-port hosts, and this file is of their other fabric.
 */
static bool describes(const struct fabric *expected, const struct fabric *f,
		      const struct fabric *all)
{
	if (shares(f, expected, true))
		return true;
	for (const struct fabric *other = all; other; other = other->next) {
		if (shares(f, other, true))
			return false;
	}
	return shares(f, expected, false);
}

static void report_absent(struct check *c, const struct fabric *expected)
{
	struct finding *finding = finding_add(c->findings, c->fabric, SEV_CRITICAL, "unexpected",
					      "the fabric of %s is not among those seen",
					      clean_str(expected->file));

	for_each_node(n, expected) {
		const struct change change = { .kind = NODE_MISSING, .old_node = n };

		if (node_is_switch(n) || !expected->switch_count)
			finding_item(finding, n, NULL, "%s", change_str(&change));
	}
}

void check_expected(struct check *c, struct fabric *list, const struct fabric *expected)
{
	for (const struct fabric *e = expected; e; e = e->next) {
		c->fabric = closest_fabric(list, e);
		if (!describes(e, c->fabric, expected)) {
			/* It may be the one that is out of sight, which is a finding already. */
			if (fabrics_watched(list))
				report_absent(c, e);
		} else if (fabric_watched(c->fabric)) {
			check_differences(c, e, expected->next);
		}
	}
}
