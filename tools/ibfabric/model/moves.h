/* SPDX-License-Identifier: GPL-2.0 */
/* Which plugs to move, so that the cables are as planned. */
#ifndef IBFABRIC_MODEL_MOVES_H
#define IBFABRIC_MODEL_MOVES_H

#include "model/survey.h"

/* Settle the rows that are left, as swapped, moved or missing. */
void find_moves(struct survey *s);

#endif
