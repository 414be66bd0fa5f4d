/* SPDX-License-Identifier: GPL-2.0 */
/* A fabric's history.period in equal steps, for plots. The more ports, the fewer steps. */
#ifndef IBFABRIC_MODEL_TIMELINE_H
#define IBFABRIC_MODEL_TIMELINE_H

#include "model/fabric.h"
#include "model/traffic_log.h"

/* What a port sent in one step, and the errors that it counted. */
struct step {
	float known[NUM_PEAKS];		/* the part of the step, from 0 to 1; by enum measure */
	float peak[NUM_PEAKS];
	float share_sum;		/* over .known, it is the mean */
	float errors;
};

struct timeline {
	u64 from_ms, step_ms;		/* from the first record on; the last step may be short */
	u64 to_ms;
	size_t count, ports;
	struct step steps[];		/* by time, then port_index() */
};

static inline struct step *timeline_step(const struct port *p, size_t index)
{
	struct timeline *t = p->node->fabric->history.timeline;

	return &t->steps[index * t->ports + port_index(p)];
}

/* Sets history.timeline, if any of the period was recorded. Ports must not move after it. */
void timeline_begin(struct fabric *f);
/* @log is of one record. The fabric must have a timeline. */
void timeline_add_traffic(const struct port *p, const struct traffic_log *log,
			  struct period period);
void timeline_add_errors(const struct port *p, const struct interval *interval);

#endif
