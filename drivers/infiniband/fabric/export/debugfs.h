/* SPDX-License-Identifier: GPL-2.0 */
/* Diagnostics. All are read-only, which keeps them readable under lockdown. */
#ifndef IBF_DEBUGFS_H
#define IBF_DEBUGFS_H

#include <linux/fs.h>

#include "export/export.h"

void ibf_debugfs_init(const struct file_operations *local_ports);
void ibf_debugfs_exit(void);
void ibf_debugfs_add(struct ibf_export *ex);

#endif
