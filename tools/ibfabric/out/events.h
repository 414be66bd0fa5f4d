/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `events`. */
#ifndef IBFABRIC_OUT_EVENTS_H
#define IBFABRIC_OUT_EVENTS_H

#include "model/event.h"

void print_event(const struct event *e, bool several_fabrics);

#endif
