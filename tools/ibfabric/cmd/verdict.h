/* SPDX-License-Identifier: GPL-2.0 */
/* What `check` and `metrics` share, so that they give one verdict. */
#ifndef IBFABRIC_CMD_VERDICT_H
#define IBFABRIC_CMD_VERDICT_H

#include "check/check.h"
#include "source/expected.h"

enum { OPT_IGNORE = 0x400, OPT_COLUMNS };

#define EXPECT_OPTION	{ "expect", required_argument, NULL, 'e' }
#define COLUMNS_OPTION	{ "columns", required_argument, NULL, OPT_COLUMNS }
#define IGNORE_OPTION	{ "ignore", required_argument, NULL, OPT_IGNORE }

#define COLUMNS_HELP \
	"      --columns LIST a plan's DEVICE,PORT,DEVICE,PORT[,RATE], by their headings\n" \
	"                     or numbers, if they are not found\n"

struct verdict {
	struct fabric *list;
	struct expected expected;
	struct node_set named;
	struct findings *findings;
};

void verdict_option(int val, const char *arg);
/* Loads the fabrics and checks them. @how needs no .expected or .plans. */
struct verdict verdict_reach(struct check_options how);
/* Of those nodes alone, if any are named. */
struct verdict verdict_reach_for(struct check_options how, int argc, char **argv);
void verdict_free(struct verdict *verdict);

#endif
