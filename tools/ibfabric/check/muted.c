// SPDX-License-Identifier: GPL-2.0
/* What is left out of the verdict is always said. */
#include "check/rules.h"
#include "model/excuse.h"
#include "model/mute.h"
#include "model/place.h"

static void add_mute(struct finding *finding, const struct excuse *e)
{
	const struct port *p = fabric_port(finding->fabric, e->guid, e->port);
	const struct node *n = fabric_node(finding->fabric, e->guid);

	if (e->port ? !!p : !!n)
		finding_item(finding, n, p, "%s%s until %s%s%s", p ? link_str(p) : n->name,
			     n->reachable ? "" : " (lost)", time_str(e->period.to_ms / 1000),
			     *e->reason ? ": " : "", e->reason);
}

void check_muted(struct check *c)
{
	struct mute_counts counts = {};
	struct finding *finding;

	mute_counts_add(&counts, c->fabric);
	if (!mute_counts_str(&counts))
		return;
	finding = finding_add(c->findings, c->fabric, SEV_OK, "muted", "%s",
			      mute_counts_str(&counts));
	for_each_excuse(e, c->fabric) {
		if (excuse_mutes_now(e))
			add_mute(finding, e);
	}
	for (size_t i = 0; i < c->nodes.count; i++) {
		const struct node *n = c->nodes.nodes[i];

		if (n->muted == MUTED_BEHIND && !n->reachable)
			finding_item(finding, n, NULL, "%s is lost behind them", n->name);
	}
}
