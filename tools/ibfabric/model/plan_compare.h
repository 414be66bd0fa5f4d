/* SPDX-License-Identifier: GPL-2.0 */
/* How a fabric differs from a plan. */
#ifndef IBFABRIC_MODEL_PLAN_COMPARE_H
#define IBFABRIC_MODEL_PLAN_COMPARE_H

#include "model/mismatch.h"

/* Of the rows that plan_locate() gave to @f. With none, nothing is found. */
struct mismatches plan_compare(const struct plan *plan, const struct fabric *f);

#endif
