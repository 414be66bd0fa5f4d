/* SPDX-License-Identifier: GPL-2.0 */
/* The uevents that an overflow stands for. */
#ifndef IBFABRIC_SOURCE_HELD_BACK_H
#define IBFABRIC_SOURCE_HELD_BACK_H

#include "model/fabric.h"

/* Calls @each with every KEY=value of each, oldest first, and with "" after its last. */
void held_back_read(const struct fabric *f, u64 overflow_seq, int (*each)(const char *variable));

#endif
