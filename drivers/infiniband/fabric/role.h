/* SPDX-License-Identifier: GPL-2.0 */
/* Which local port observes which fabric. */
#ifndef IBF_ROLE_H
#define IBF_ROLE_H

#include <linux/fs.h>

/* debugfs's local_ports */
extern const struct file_operations *const ibf_roles_fops;

int ibf_roles_init(void);
void ibf_roles_start(void);
void ibf_roles_exit(void);

#endif
