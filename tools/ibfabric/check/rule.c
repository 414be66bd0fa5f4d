// SPDX-License-Identifier: GPL-2.0
#include "check/rule.h"

struct finding *group_finding(struct check *c, struct group *group)
{
	group->all = c->findings;
	if (!group->finding)
		group->finding = finding_add(c->findings, c->fabric, group->severity, group->kind,
					     "%s", group->text);
	return group->finding;
}

void group_end(struct group *group)
{
	if (group->finding && group->severity != SEV_CRITICAL &&
	    finding_drop_muted(group->all, group->finding))
		group->finding = NULL;
	finding_count(group->finding, group->noun);
}
