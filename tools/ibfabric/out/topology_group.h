/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `ibnetdiscover -g`. */
#ifndef IBFABRIC_OUT_TOPOLOGY_GROUP_H
#define IBFABRIC_OUT_TOPOLOGY_GROUP_H

#include "model/fabric.h"

void topology_print_grouped(const struct fabric *f);

#endif
