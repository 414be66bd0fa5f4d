/* SPDX-License-Identifier: GPL-2.0 */
/* by-name/, for the fabric's worker to keep up. The ABI page says who gets a name. */
#ifndef IBF_SYSFS_NAME_H
#define IBF_SYSFS_NAME_H

#include "export/export.h"

/* One node's claim to one name. */
struct ibf_claim;

int ibf_sysfs_claim(struct ibf_export *ex, struct ibf_claim *slots[2], const char * const names[2],
		    const struct ibf_node_view *node, struct kobject *target);
void ibf_sysfs_drop_claim(struct ibf_export *ex, struct ibf_claim *claim);

#endif
