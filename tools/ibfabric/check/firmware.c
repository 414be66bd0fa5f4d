// SPDX-License-Identifier: GPL-2.0
/* Only a note: versions differ during each upgrade, and seldom to any harm. */
#include "check/rules.h"
#include "model/firmware.h"

void check_firmware(struct check *c)
{
	struct group group = GROUP(SEV_OK, "mixed_firmware", "node",
				   "with other firmware than is usual for the board");
	struct firmware_groups all = firmware_group(&c->nodes, NULL);

	for (size_t i = 0; i < all.count; i++) {
		const struct firmware_group *odd = &all.list[i];

		for (size_t j = 0; odd->usual && j < odd->count; j++) {
			const struct node *n = odd->nodes[j];

			finding_item(group_finding(c, &group), n, NULL,
				     "%s has %s; board %s usually has %s", n->name,
				     clean_str(n->fw_ver), clean_str(n->board_id),
				     clean_str(odd->usual));
		}
	}
	group_end(&group);
	firmware_groups_free(&all);
}
