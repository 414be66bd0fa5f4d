/* SPDX-License-Identifier: GPL-2.0 */
/* All that sysfs and netlink show of a node. */
#ifndef IBF_NODE_COLUMNS_H
#define IBF_NODE_COLUMNS_H

#include "export/column.h"

extern struct ibf_columns ibf_node_columns;

#endif
