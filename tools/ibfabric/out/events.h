/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `events`. */
#ifndef IBFABRIC_OUT_EVENTS_H
#define IBFABRIC_OUT_EVENTS_H

#include "model/fabric.h"

/* The ports of the list @known, which may be NULL, get their panel labels. */
void print_event(const struct event *e, struct fabric *known, bool several_fabrics);

#endif
