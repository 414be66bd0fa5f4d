/* SPDX-License-Identifier: GPL-2.0 */
/* The fabric as a Graphviz picture. */
#ifndef IBFABRIC_OUT_DOT_H
#define IBFABRIC_OUT_DOT_H

#include "out/picture.h"

void topology_print_dot(struct fabric *f, enum dot_hosts hosts);
/* Text for the inside of a quoted Graphviz string; short-lived. */
const char *dot_str(const char *clean);

#endif
