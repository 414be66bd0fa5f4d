/* SPDX-License-Identifier: GPL-2.0 */
/* How many errors are too many, and a port's recorded errors held against that. */
#ifndef IBFABRIC_MODEL_ERROR_LOG_H
#define IBFABRIC_MODEL_ERROR_LOG_H

#include "model/absence.h"

#define NUM_LIMITS	6
#define TREND_DAYS	3
#define RECENT_MS	(5 * MINUTE_MS)

/* More than @count in @seconds is a finding. */
struct limit {
	enum ib_fabric_counter counter;
	unsigned int count, seconds;
	bool physical;		/* the total tells, even when its period is not known */
	bool wear;		/* it grows as a cable ages */
};

extern const struct limit limits[NUM_LIMITS];

/* The most that @limit allows in @span_ms. */
double limit_allows(const struct limit *limit, u64 span_ms);

struct burst {
	u64 gain, span_ms, to_ms;
};

const char *burst_str(const struct burst *burst);	/* +500 in 30 s, up to (a time) */

/* Of the fabric's history.period. */
struct error_log {
	u64 gained[NUM_COUNTERS];
	struct period when;			/* from the first of them to the last */
	double recent;				/* of all limits, in the last RECENT_MS */
	/* By limit, and without those that came with a reboot, or are excused. */
	struct limit_log {
		struct burst worst, latest;
		double excess;			/* of @worst: above 1, it is too many */
		double daily[TREND_DAYS];	/* the last 24 hours first */
	} limits[NUM_LIMITS];
};

/* Give a port's intervals oldest first. */
void error_log_add(struct port *p, const struct interval *interval,
		   const struct absences *absences);
/* Each day had clearly more than the one before. */
bool limit_log_rising(const struct limit_log *log);

#endif
