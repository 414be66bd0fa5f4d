/* SPDX-License-Identifier: GPL-2.0 */
/* What `check --design` took each switch for, in JSON. */
#ifndef IBFABRIC_OUT_DESIGN_H
#define IBFABRIC_OUT_DESIGN_H

#include "model/fabric.h"

void print_designs(struct fabric *list);

#endif
