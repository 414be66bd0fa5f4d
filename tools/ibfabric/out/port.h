/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `port`. */
#ifndef IBFABRIC_OUT_PORT_H
#define IBFABRIC_OUT_PORT_H

#include "model/lookup.h"

void print_ports(const struct node_set *set);

#endif
