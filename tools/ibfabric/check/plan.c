// SPDX-License-Identifier: GPL-2.0
/* Differences from cabling plans. */
#include "check/rules.h"
#include "model/place.h"
#include "model/plan_compare.h"

static void report_outside(struct check *c, const struct plan *plan, const struct mismatches *found)
{
	char *text = xasprintf("not compared, beyond what %s covers", clean_str(plan->file));
	struct group group = GROUP(SEV_OK, "plan_partial", "cable", text);

	for (size_t i = 0; i < found->num_outside; i++)
		finding_item(group_finding(c, &group), NULL, found->outside[i], "%s",
			     link_str(found->outside[i]));
	group_end(&group);
	free(text);
}

static bool names_a_node(const struct plan *plan)
{
	for_each_row(row, plan) {
		if (row->end[0].node || row->end[1].node)
			return true;
	}
	return false;
}

static void check_rows(struct check *c, const struct plan *plan, bool all_watched)
{
	char *text = xasprintf("from %s", clean_str(plan->file));
	struct group group = GROUP(SEV_WARNING, "unexpected", "difference", text);
	struct mismatches found = plan_compare(plan, c->fabric);

	if (!names_a_node(plan))
		group.severity = SEV_CRITICAL;
	for (size_t i = 0; i < found.count; i++) {
		const struct mismatch *m = &found.list[i];

		/* It may be in a fabric that is out of sight, which is a finding already. */
		if (m->seen_to_go || (m->kind == PLAN_NODE_MISSING && !all_watched))
			continue;
		finding_item(group_finding(c, &group), NULL, mismatch_port(m), "%s",
			     mismatch_str(m));
	}
	group_end(&group);
	report_outside(c, plan, &found);
	mismatches_free(&found);
	free(text);
}

void check_plans(struct check *c, struct fabric *list, struct plan *plans)
{
	for (struct plan *plan = plans; plan; plan = plan->next) {
		plan_locate(plan, list);
		for_each_fabric(f, list) {
			c->fabric = f;
			if (fabric_watched(f))
				check_rows(c, plan, fabrics_watched(list));
		}
	}
}
