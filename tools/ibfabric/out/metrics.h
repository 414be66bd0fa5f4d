/* SPDX-License-Identifier: GPL-2.0 */
/* The families of `ibfabric metrics`, in out/metrics_*.c. */
#ifndef IBFABRIC_OUT_METRICS_H
#define IBFABRIC_OUT_METRICS_H

#include "check/findings.h"
#include "out/metrics_rows.h"

enum detail { DETAIL_SUMMARY, DETAIL_LINKS, DETAIL_COMPACT, DETAIL_FULL };

void metrics_ports(const struct selection *s, enum detail detail);
void metrics_summary(const struct selection *s);
void metrics_suspects(const struct selection *s);
void metrics_fabrics(struct fabric *list, const struct pma_failures failures[2]);
void metrics_findings(const struct findings *findings);

#endif
