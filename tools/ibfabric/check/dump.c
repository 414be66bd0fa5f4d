// SPDX-License-Identifier: GPL-2.0
/* What a dump itself says that it lacks. */
#include "check/rules.h"

void check_dump(struct check *c)
{
	struct group gaps = GROUP(SEV_WARNING, "dump_incomplete", "sign",
				  "that the dump lacks a part of the fabric");

	for (size_t i = 0; i < c->fabric->num_gaps; i++)
		finding_item(group_finding(c, &gaps), NULL, NULL, "line %u: %s",
			     c->fabric->gaps[i].line, c->fabric->gaps[i].text);
	group_end(&gaps);
}
