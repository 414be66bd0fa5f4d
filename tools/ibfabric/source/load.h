/* SPDX-License-Identifier: GPL-2.0 */
/* Getting fabrics. These die, with advice, on failure. */
#ifndef IBFABRIC_SOURCE_LOAD_H
#define IBFABRIC_SOURCE_LOAD_H

#include "model/fabric.h"

struct load_options {
	const char *fabric;		/* --fabric; NULL: all */
	const char *from;		/* --from: a dump or a snapshot; see from_open() */
	u64 max_age_ms;			/* of a snapshot; 0: any */
	struct period period;		/* of the history; with to_ms 0, the last day */
};

extern struct load_options load_opts;

enum {
	LOAD_SUMMARY	= 0,		/* struct fabric alone */
	LOAD_PORTS	= BIT(0),	/* nodes and ports; the next three imply it */
	LOAD_COUNTERS	= BIT(1),
	LOAD_GAINS	= BIT(2),
	LOAD_ROUTES	= BIT(3),	/* of ports; nodes always have theirs */
	LOAD_EVENTS	= BIT(4),	/* with counters, also the history's errors */
	LOAD_STARTING	= BIT(5),	/* accept a fabric whose first sweep still runs */
	LOAD_LIVE_ONLY	= BIT(6),	/* do not merge the history */
	LOAD_FORGOTTEN	= BIT(7),	/* the history's retired nodes too */
	LOAD_TRAFFIC	= BIT(8),	/* its traffic in load_opts.period; needs LOAD_EVENTS */
	LOAD_TIMELINE	= BIT(9),	/* that and its errors in steps; needs LOAD_TRAFFIC */
	LOAD_NODES	= BIT(10),	/* without their ports or the history */
};

/* If the store is open, its transaction is used. */
struct fabric *fabrics_load(unsigned int flags);	/* a list of at least one */
/* May leave out all that has no bearing on these nodes and their links; see part.h. */
struct fabric *fabrics_load_around(unsigned int flags, int argc, char * const *argv);
struct fabric *fabric_load_one(unsigned int flags);	/* dies if there are several */
/* Opens the store for writing, and adds all fabrics to it. store_close() commits that. */
void fabrics_record(bool retire_missing);
/* Replace its events with those of the ring. False if the fabric is gone. */
bool fabric_load_events(struct fabric *f);
void fabric_require_online(const struct fabric *f);

#endif
