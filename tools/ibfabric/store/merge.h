/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One live fabric, held against its rows in the store. Each part has a function
 * that adds the past to the model, and one that saves what the store lacks.
 *
 * The wall clock may step, so a stored fabric has a clock of its own. Within a
 * run it follows the time since boot. Between runs it follows the wall clock,
 * but never back, nor by more than a day. It decides what is old.
 */
#ifndef IBFABRIC_STORE_MERGE_H
#define IBFABRIC_STORE_MERGE_H

#include "model/fabric.h"
#include "store/blob.h"
#include "store/rows.h"

/* Far enough from 0 that no age or retention reaches before it. */
#define FIRST_CLOCK_MS (100000 * DAY_MS)

struct merge {
	struct fabric *fabric;
	struct fabric_row was;		/* of the last record; but for .id, 0 if it is new */
	u64 now_ms, clock_ms, boot_ms;	/* this moment */
	u64 skipped_ms;			/* since the last record, and not on its clock */
	bool same_run;
	/* By node_index() and port_index(); .fabric is 0 in those that were never stored. */
	struct node_row *nodes;
	struct port_row *ports;
	size_t first_new_event;		/* those from here on are not stored */
	struct port **by_slot;		/* from 0 to @slots; any may be NULL */
	u32 slots;
};

/* members.c: nodes and cables. This moves the fabric's nodes and ports, so it comes first. */
void members_merge(struct merge *m, bool forgotten_too);
void members_save(struct merge *m);

/* excuses.c: after members_merge(). A record also retires adapters that were replaced. */
void excuses_merge(struct merge *m);
void excuses_save(const struct merge *m);

/* events.c: those of the last day, and all since the start of history.period. */
void events_merge(struct merge *m);
void events_save(const struct merge *m);
bool events_were_lost(const struct merge *m);	/* before events_merge() */

/* gaps.c: before events_merge(). */
void gaps_merge(struct merge *m);
void gaps_add_traffic(struct history *h, u64 from_ms, u64 to_ms);	/* unless it is told */
void gaps_save(const struct merge *m);

/* readings.c: calls @each for the ports that were read since the last record. */
typedef void interval_fn(struct port *p, const struct interval *interval, void *data);
void readings_compare(struct merge *m, bool save, interval_fn *each, void *data);

/* errors.c: after events_merge(). */
struct new_errors {
	struct blob blob;
	u64 reach_ms;			/* how far back the intervals go */
};

void errors_merge(struct merge *m);
void errors_add(struct new_errors *errors, const struct port *p, const struct interval *interval);
void errors_save(const struct merge *m, struct new_errors *errors);	/* and frees them */

/* traffic.c: what is saved is the ports' gains. */
void traffic_merge(struct merge *m);
void traffic_save(const struct merge *m, u64 span_ms);

#endif
