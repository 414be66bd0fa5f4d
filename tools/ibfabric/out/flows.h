/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `top`. */
#ifndef IBFABRIC_OUT_FLOWS_H
#define IBFABRIC_OUT_FLOWS_H

#include "model/flow.h"

const char *scaled_str(double value);	/* 850, 1.5k, 12.0G; - if it is negative */
void print_flows(const struct flow *flows, size_t count);

#endif
