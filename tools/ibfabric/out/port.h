/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `port`. */
#ifndef IBFABRIC_OUT_PORT_H
#define IBFABRIC_OUT_PORT_H

#include "model/lookup.h"

void print_ports(const struct node_set *set);
/* Its error counters that are not 0, and their age if they are stale. @p may be NULL. */
void print_end_errors(const char *key, const char *column, const struct port *p);

#endif
