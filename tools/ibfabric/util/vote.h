/* SPDX-License-Identifier: GPL-2.0 */
/* The commonest of some numbers. */
#ifndef IBFABRIC_UTIL_VOTE_H
#define IBFABRIC_UTIL_VOTE_H

#include "util/util.h"

/* Starts as {}. */
struct ballot {
	u64 *values;
	size_t count;
};

struct majority {
	u64 value;		/* the greatest, in a tie; 0 with no votes */
	size_t votes, total;
};

void vote(struct ballot *ballot, u64 value);
/* Leaves @ballot as {}. */
struct majority count_votes(struct ballot *ballot);

#endif
