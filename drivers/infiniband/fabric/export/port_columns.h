/* SPDX-License-Identifier: GPL-2.0 */
/* All that sysfs and netlink show of a port, but for the values of its counters. */
#ifndef IBF_PORT_COLUMNS_H
#define IBF_PORT_COLUMNS_H

#include "export/column.h"

extern struct ibf_columns ibf_port_columns;

#endif
