/* SPDX-License-Identifier: GPL-2.0 */
/* The cabling as a plan, in CSV. */
#ifndef IBFABRIC_OUT_PLAN_H
#define IBFABRIC_OUT_PLAN_H

#include "model/fabric.h"

void topology_print_plan(const struct fabric *f);

#endif
