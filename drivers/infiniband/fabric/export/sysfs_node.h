/* SPDX-License-Identifier: GPL-2.0 */
/*
 * nodes/<GUID>/, for the fabric's worker to keep up. The directories of nodes
 * and ports are plain kobjects, which cost udev nothing. Removing one waits for
 * its readers, and a node is freed only after that, so it may point to its view.
 */
#ifndef IBF_SYSFS_NODE_H
#define IBF_SYSFS_NODE_H

#include "export/export.h"

int ibf_sysfs_add_node(struct ibf_export *ex, const struct ibf_node_view *node);
int ibf_sysfs_update_node(struct ibf_export *ex, const struct ibf_node_view *node);
void ibf_sysfs_drop_node(struct ibf_export *ex, const struct ibf_node_view *node);
void ibf_sysfs_drop_nodes(struct ibf_export *ex);

#endif
