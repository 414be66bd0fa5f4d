// SPDX-License-Identifier: GPL-2.0
#include "check/rule.h"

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
