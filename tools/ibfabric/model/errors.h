/* SPDX-License-Identifier: GPL-2.0 */
/* Error counters, and what they gained since a baseline. */
#ifndef IBFABRIC_MODEL_ERRORS_H
#define IBFABRIC_MODEL_ERRORS_H

#include "model/fabric.h"

#define BASELINE_FORMAT		"ibfabric-errors"
#define BASELINE_VERSION	1
/* The output of `errors --since`, which lacks the ports that gained nothing. */
#define GAINS_FORMAT		"ibfabric-error-gains"

struct saved_port {
	u64 guid;
	u64 *value;		/* by counter; NULL if all were zero */
	u8 num;
};

struct baseline {
	struct saved_port *ports;
	size_t count;
	u64 time;		/* Unix seconds */
	u64 until;		/* not 0: no file, but the history from @time to then */
};

void baseline_sort(struct baseline *base);	/* once it is filled */
void baseline_free(struct baseline *base);

struct port_errors {
	u64 value[NUM_COUNTERS];
	struct counter_set nonzero;
	struct counter_set saturated;
	struct counter_set reset;	/* fell since the baseline: the value is a lower bound */
	bool unsaved;			/* not in the baseline: the values are totals */
};

/* What the error counters of @p gained since @base; with NULL, their totals. */
struct port_errors port_errors(const struct port *p, const struct baseline *base);

/* A saturated counter is worth showing even with no gain: it cannot tell of one. */
static inline bool error_notable(const struct port_errors *errors, unsigned int counter)
{
	return errors->value[counter] || counter_set_has(&errors->saturated, counter);
}

#endif
