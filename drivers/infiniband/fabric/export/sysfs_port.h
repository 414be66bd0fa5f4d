/* SPDX-License-Identifier: GPL-2.0 */
/* nodes/<GUID>/ports/<N>/ */
#ifndef IBF_SYSFS_PORT_H
#define IBF_SYSFS_PORT_H

#include <linux/kobject.h>

#include "model/view.h"

struct ibf_port_dir;

void ibf_sysfs_counters_init(void);
struct ibf_port_dir *ibf_sysfs_add_port(const struct ibf_port_view *port, struct kobject *parent);
int ibf_sysfs_link_port(struct ibf_port_dir *dir, struct ibf_port_dir *far);
int ibf_sysfs_update_counters(struct ibf_port_dir *dir);
void ibf_sysfs_drop_port(struct ibf_port_dir *dir);

#endif
