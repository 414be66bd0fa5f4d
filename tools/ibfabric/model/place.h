/* SPDX-License-Identifier: GPL-2.0 */
/* Where a technician finds a node or a port, and what to call it. */
#ifndef IBFABRIC_MODEL_PLACE_H
#define IBFABRIC_MODEL_PLACE_H

#include "model/board.h"
#include "model/chassis.h"

/*
 * Where a technician finds it, as a short-lived string such as
 * "chassis core1 slot L07 panel port 6"; NULL if it is in no chassis.
 */
const char *node_place(const struct node *n);
const char *port_place(const struct port *p);
bool link_on_backplane(const struct port *p);	/* so there is no cable to look for */

const char *port_str(const struct port *p);	/* leaf1:7, then its place or panel label */
const char *port_cell_str(const struct port *p);	/* the same, by its short name */
const char *link_str(const struct port *p);	/* leaf1:7 <-> gpu1 HCA-1:1 */
const char *cable_str(const struct port *a, const struct port *b);	/* the same, of any two */
/* A name, or for a port of a CA with several, name:port. */
const char *end_port_str(const struct port *p);

#endif
