/* SPDX-License-Identifier: GPL-2.0 */
/* The labels on the front panels of Quantum and Quantum-2 switches of one chip. */
#ifndef IBFABRIC_MODEL_PANEL_H
#define IBFABRIC_MODEL_PANEL_H

#include "model/fabric.h"

/* Such as 10/1 for port 19; NULL if the label is the port's number, or is not known. */
const char *panel_label_str(const struct port *p);
/* " (panel 10/1)", to follow the number; "" if it has none, or @p is NULL. */
const char *panel_suffix_str(const struct port *p);
/* The same of a node, or NULL, whose ports need not be loaded. */
const char *panel_label_at_str(const struct node *n, unsigned int num);
const char *panel_suffix_at_str(const struct node *n, unsigned int num);
/*
 * The port behind 10/1, ibdiagnet's 1/10/1 or the switch's own IB1/10/1; 0 if there
 * is none. A bare number is a port's, and no label.
 */
unsigned int panel_port(const struct node *n, const char *label);

#endif
