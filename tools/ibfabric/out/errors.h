/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `errors`, whose JSON is a baseline. */
#ifndef IBFABRIC_OUT_ERRORS_H
#define IBFABRIC_OUT_ERRORS_H

#include "model/errors.h"
#include "model/lookup.h"

struct error_row {
	const struct port *port;
	double total;
};

/* What they gained since @base; with NULL, their totals. */
void print_errors(const struct error_row *rows, size_t count, const struct baseline *base);
/* In JSON only, so that a later reader can tell "had no errors" from "was not read". */
void print_clean_ports(struct fabric *list, const struct node_set *set);

#endif
