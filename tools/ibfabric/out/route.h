/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `route`. */
#ifndef IBFABRIC_OUT_ROUTE_H
#define IBFABRIC_OUT_ROUTE_H

#include "routing/trace.h"

void print_route(const struct port *from, const struct port *to, u16 lid,
		 const struct trace *trace);

#endif
