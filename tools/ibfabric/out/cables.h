/* SPDX-License-Identifier: GPL-2.0 */
/* A row for each cable. */
#ifndef IBFABRIC_OUT_CABLES_H
#define IBFABRIC_OUT_CABLES_H

#include "model/cable.h"

void print_cable_table(const struct cables *all);	/* the worse end of each figure */
void print_cable_sheet(const struct cables *all);	/* CSV, with both ends */

#endif
