/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `events`. */
#ifndef IBFABRIC_OUT_EVENTS_H
#define IBFABRIC_OUT_EVENTS_H

#include "model/fabric.h"

/* The switches of the list @known get their panel labels. */
void print_event(const struct event *e, struct fabric *known, bool several_fabrics);
/* Those labels as variables for udev. The module does not know them. */
void print_panel_variables(const struct event *e, struct fabric *known);

#endif
