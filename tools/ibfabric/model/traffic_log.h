/* SPDX-License-Identifier: GPL-2.0 */
/* What a port sent in the fabric's history.period. */
#ifndef IBFABRIC_MODEL_TRAFFIC_LOG_H
#define IBFABRIC_MODEL_TRAFFIC_LOG_H

#include "util/when.h"

/* As in struct flow. The order is stored. Those that have peaks come first. */
enum measure { MEASURE_SHARE, MEASURE_WAIT, MEASURE_BITS, MEASURE_PACKETS, NUM_MEASURES };

#define NUM_PEAKS	2
/* From these on, a link is busy or congested. */
#define HIGH_SHARE	80
#define HIGH_WAIT	100000

struct traffic_log {
	struct mean {
		double sum;
		u64 known_ms;
	} mean[NUM_MEASURES];
	struct peak {
		double value;
		struct period high;	/* from the first time that it was, to the last */
	} peak[NUM_PEAKS];
	u64 unread_ms;			/* the link was up, and its load is not known */
	bool wait_saturated;
};

/* Negative if it is not known. */
static inline double traffic_mean(const struct traffic_log *log, enum measure measure)
{
	return log->mean[measure].known_ms ? log->mean[measure].sum / log->mean[measure].known_ms :
					     -1;
}

static inline double traffic_peak(const struct traffic_log *log, enum measure measure)
{
	return log->mean[measure].known_ms ? log->peak[measure].value : -1;
}

#endif
