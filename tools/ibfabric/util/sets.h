/* SPDX-License-Identifier: GPL-2.0 */
/* Disjoint sets of the numbers below a count. */
#ifndef IBFABRIC_UTIL_SETS_H
#define IBFABRIC_UTIL_SETS_H

#include "util/util.h"

/* Each number by itself. free() it. */
size_t *sets_new(size_t count);
/* The member that stands for the set of @member. */
size_t sets_find(size_t *sets, size_t member);
void sets_join(size_t *sets, size_t a, size_t b);

#endif
