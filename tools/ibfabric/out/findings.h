/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict and its findings, as a monitoring plugin gives them. */
#ifndef IBFABRIC_OUT_FINDINGS_H
#define IBFABRIC_OUT_FINDINGS_H

#include "check/findings.h"
#include "model/lookup.h"

/* note, warning, critical or unknown */
const char *finding_level(const struct finding *finding);
void print_findings(const struct findings *all, const struct fabric *list, bool all_items);
void print_named_findings(const struct findings *all, const struct node_set *named, bool all_items);

#endif
