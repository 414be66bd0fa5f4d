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
#include "store/rows.h"

/* Far enough from 0 that no age or retention reaches before it. */
#define FIRST_CLOCK_MS (100000 * DAY_MS)

struct merge {
	struct fabric *fabric;
	struct fabric_row was;		/* of the last record; but for .id, 0 if it is new */
	u64 now_ms, clock_ms, boot_ms;	/* this moment */
	bool same_run;
	/* By node_index() and port_index(); .fabric is 0 in those that were never stored. */
	struct node_row *nodes;
	struct port_row *ports;
	size_t first_new_event;		/* those from here on are not stored */
	u32 slots;
};

/* members.c: nodes and cables. This moves the fabric's nodes and ports, so it comes first. */
void members_merge(struct merge *m, bool forgotten_too);
void members_save(struct merge *m);

/* events.c: those of the last day, and those from @since_ms on. */
void events_merge(struct merge *m, u64 since_ms);
void events_save(const struct merge *m);
bool events_were_lost(const struct merge *m);	/* before events_merge() */

/* gaps.c: before events_merge(). Stored ones are read only if they end after @since_ms. */
void gaps_merge(struct merge *m, u64 since_ms);
void gaps_save(const struct merge *m);

#endif
