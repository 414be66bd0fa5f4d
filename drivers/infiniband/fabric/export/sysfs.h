/* SPDX-License-Identifier: GPL-2.0 */
/* The class, and the device of a fabric with its own files. */
#ifndef IBF_SYSFS_H
#define IBF_SYSFS_H

#include "export/export.h"

int ibf_sysfs_init(void);
void ibf_sysfs_exit(void);
int ibf_sysfs_add(struct ibf_export *ex);
void ibf_sysfs_del(struct ibf_export *ex);

#endif
