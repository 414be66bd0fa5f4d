/* SPDX-License-Identifier: GPL-2.0 */
/* --since and --until, which set load_opts.period. */
#ifndef IBFABRIC_CMD_PERIOD_H
#define IBFABRIC_CMD_PERIOD_H

#include "model/fabric.h"

enum { OPT_UNTIL = 0x800 };

#define UNTIL_OPTION { "until", required_argument, NULL, OPT_UNTIL }
#define WHEN_HELP \
	"WHEN is an age (30m, 2h, 1d) or a time (14:05, 'yesterday 14:05', today,\n" \
	"'2026-01-31 14:05').\n\n"

/* Takes OPT_UNTIL, or else --since. */
void period_option(int val, const char *arg);
/* After the options. Without --since the period has no start; false if it has neither. */
bool period_begin(void);
/* Before that: --since if it names a baseline, and so is no time. */
const char *period_baseline(void);
/* Dies unless the fabrics have a history. */
void period_require_history(struct fabric *list);
/* Says on standard error where the record is not whole. */
void period_warn_of_gaps(struct fabric *list);

#endif
