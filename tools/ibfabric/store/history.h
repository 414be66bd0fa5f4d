/* SPDX-License-Identifier: GPL-2.0 */
/* Live fabrics and the store, which must be open since before they were read. */
#ifndef IBFABRIC_STORE_HISTORY_H
#define IBFABRIC_STORE_HISTORY_H

#include "model/fabric.h"

/* What to add to the model beside lost nodes, cables and names. */
struct recall {
	bool events;			/* the fabrics have their rings */
	bool errors;			/* and their counters */
	bool traffic;			/* of the period */
	bool timeline;			/* the same and errors, in steps */
	bool forgotten;			/* retired nodes too */
	bool all_fabrics;		/* no live one was left out */
	struct period period;		/* with to_ms 0, the last day */
};

void history_merge(struct fabric *list, const struct recall *what);
/* Merges, and saves the result. @list is all live fabrics, with events and counters. */
void history_record(struct fabric *list, bool retire_missing);

#endif
