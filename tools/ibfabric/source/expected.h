/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a fabric is held against: topologies and plans, told by their content. */
#ifndef IBFABRIC_SOURCE_EXPECTED_H
#define IBFABRIC_SOURCE_EXPECTED_H

#include "model/plan.h"

struct expected {
	struct fabric *topologies;
	struct plan *plans;
};

/* Append the file to its list. @columns may be NULL. Dies with file, line and cause. */
void expected_load(struct expected *e, const char *path, const char *columns);
void expected_free(struct expected *e);

#endif
