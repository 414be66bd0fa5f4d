/* SPDX-License-Identifier: GPL-2.0 */
/* The uevents that an overflow stands for. */
#ifndef IBFABRIC_SOURCE_HELD_BACK_H
#define IBFABRIC_SOURCE_HELD_BACK_H

#include "model/fabric.h"

/* Calls @each, oldest first, with a line for every KEY=value. */
void held_back_read(struct fabric *f, u64 overflow_seq,
		    void (*each)(struct fabric *f, const struct event *e, const char *lines));

#endif
