/* SPDX-License-Identifier: GPL-2.0 */
/* The families of `ibfabric metrics`, in out/metrics_*.c. */
#ifndef IBFABRIC_OUT_METRICS_H
#define IBFABRIC_OUT_METRICS_H

#include "check/findings.h"

enum detail { DETAIL_LINKS, DETAIL_COMPACT, DETAIL_FULL };

struct pma_failures {
	unsigned int errors, timeouts;
};

/* Devices whose counters could not be read, by node_is_switch(), are added to @failures. */
void metrics_ports(struct fabric *list, enum detail detail, struct pma_failures failures[2]);
void metrics_fabrics(struct fabric *list, const struct pma_failures failures[2]);
void metrics_findings(const struct findings *findings);

#endif
