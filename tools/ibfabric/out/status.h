/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `status`. */
#ifndef IBFABRIC_OUT_STATUS_H
#define IBFABRIC_OUT_STATUS_H

#include "model/fabric.h"

void print_statuses(struct fabric *list);

#endif
