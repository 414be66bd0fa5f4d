/* SPDX-License-Identifier: GPL-2.0 */
/* What `check` and `metrics` share, so that they give one verdict. */
#ifndef IBFABRIC_CMD_VERDICT_H
#define IBFABRIC_CMD_VERDICT_H

#include "check/check.h"

enum { OPT_IGNORE = 0x400 };

#define EXPECT_OPTION	{ "expect", required_argument, NULL, 'e' }
#define IGNORE_OPTION	{ "ignore", required_argument, NULL, OPT_IGNORE }

struct verdict {
	struct fabric *list, *expected;
	struct findings *findings;
};

void verdict_option(int val, const char *arg);
/* Loads the fabrics and checks them. @how needs no .expected. */
struct verdict verdict_reach(struct check_options how);
void verdict_free(struct verdict *verdict);

#endif
