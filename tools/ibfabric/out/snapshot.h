/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBFABRIC_OUT_SNAPSHOT_H
#define IBFABRIC_OUT_SNAPSHOT_H

#include "check/findings.h"

/* To standard output, as of now_ms(). */
void print_snapshot(struct fabric *list, const struct findings *findings);

#endif
