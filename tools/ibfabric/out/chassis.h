/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `chassis`. */
#ifndef IBFABRIC_OUT_CHASSIS_H
#define IBFABRIC_OUT_CHASSIS_H

#include "model/chassis.h"

/* JSON has the panel ports even without @ports. */
void print_chassis(const struct fabric *f, const struct chassis *c, bool ports);

#endif
