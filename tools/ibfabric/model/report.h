/* SPDX-License-Identifier: GPL-2.0 */
/* What befell some hosts' links in the fabrics' history.period. */
#ifndef IBFABRIC_MODEL_REPORT_H
#define IBFABRIC_MODEL_REPORT_H

#include "model/link.h"
#include "model/lookup.h"

/* Worst first. */
enum episode_kind {
	EPISODE_SWITCH_LOST,
	EPISODE_OUTAGE,
	EPISODE_NODE_LOST,		/* with no outage or lost switch to explain it */
	EPISODE_SLOW,
	EPISODE_ERRORS,
	EPISODE_CONGESTION,
	EPISODE_LOAD,
	EPISODE_UNREAD,
	NUM_EPISODE_KINDS
};

struct episode {
	enum episode_kind kind;
	const struct node *node;
	const struct port *port, *peer;	/* of that time; either may be NULL */
	struct period period;		/* as far as it is in the report's */
	bool earlier, later;		/* it began before that, or lasted beyond it */
	double weight;			/* among those of its kind */
	u32 flaps;			/* outages that were too short to be timed */
	struct rate rate, best;		/* of a slow link */
	size_t previous;		/* that explains faults of @node; an index plus 1 */
};

struct report {
	struct period period;		/* it ends no later than now */
	struct episode *episodes;	/* worst first */
	size_t count, links;
};

/* The fabrics need events, errors and traffic. An empty @set stands for all nodes. */
struct report report_make(struct fabric *list, const struct node_set *set);

#endif
