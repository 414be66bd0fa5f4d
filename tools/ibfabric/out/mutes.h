/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBFABRIC_OUT_MUTES_H
#define IBFABRIC_OUT_MUTES_H

#include "model/fabric.h"

/* The present ones, by name. */
void print_mutes(struct fabric *list);

#endif
