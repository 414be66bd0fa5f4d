/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBFABRIC_OUT_REPORT_H
#define IBFABRIC_OUT_REPORT_H

#include "model/report.h"

/* The text has only the worst of each kind, unless @all. */
void print_report(const struct report *report, struct fabric *list, bool all);
/* For JSON: at most so many of each kind, and of gaps, and how many more there are. */
void print_report_brief(const struct report *report, struct fabric *list, size_t most);

#endif
