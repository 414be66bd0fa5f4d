// SPDX-License-Identifier: GPL-2.0
/* The times of which the record says nothing, or too little. */
#include "store/merge.h"

/* A smaller difference between the two clocks is drift. */
#define STEP_MS 5000

static void add_gap(struct history *h, enum gap_kind kind, u64 from_ms, u64 to_ms)
{
	struct record_gap *last = h->num_gaps ? &h->gaps[h->num_gaps - 1] : NULL;

	if (last && last->kind == kind && last->to_ms == from_ms && to_ms >= from_ms)
		last->to_ms = to_ms;
	else
		*array_push(h->gaps, h->num_gaps) =
			(struct record_gap){ MIN(from_ms, to_ms), MAX(from_ms, to_ms), kind };
}

static u64 unrecorded_since(const struct merge *m)
{
	return m->same_run ? m->was.last_ms : m->fabric->start_time_ms;
}

static void add_new(const struct merge *m, struct history *h)
{
	const struct fabric *f = m->fabric;
	u64 from_ms = unrecorded_since(m);
	u64 due_ms = m->was.last_ms + m->clock_ms - m->was.clock_ms;

	if (!m->same_run)
		add_gap(h, GAP_UNWATCHED, m->was.last_ms, f->start_time_ms);
	if (m->same_run && MAX(due_ms, m->now_ms) - MIN(due_ms, m->now_ms) > STEP_MS)
		add_gap(h, GAP_CLOCK, due_ms, m->now_ms);
	else if (!fabric_watched(f))
		add_gap(h, GAP_UNWATCHED, from_ms, m->now_ms);
	else if (m->now_ms > from_ms + LONGEST_INTERVAL_MS)
		add_gap(h, GAP_UNRECORDED, from_ms, m->now_ms);
}

void gaps_merge(struct merge *m, u64 since_ms)
{
	sqlite3_stmt *q = store_query("SELECT kind, from_ms, to_ms FROM gap "
				      "WHERE fabric = ? AND to_ms > ? ORDER BY id",
				      m->was.id, since_ms);
	struct history *h = &m->fabric->history;

	while (since_ms < NEVER_MS && store_row(q)) {
		if (store_u64(q, 0) < NUM_GAP_KINDS)
			add_gap(h, store_u64(q, 0), store_u64(q, 1), store_u64(q, 2));
	}
	if (m->was.last_ms)
		add_new(m, h);
	if (events_were_lost(m))
		add_gap(h, GAP_EVENTS, unrecorded_since(m), m->fabric->events[0].time_ms);
}

/* A record reads no stored ones, so all are new. */
void gaps_save(const struct merge *m)
{
	const struct history *h = &m->fabric->history;

	for (size_t i = 0; i < h->num_gaps; i++)
		store_do("INSERT INTO gap (fabric, clock_ms, from_ms, to_ms, kind) "
			 "VALUES (?, ?, ?, ?, ?)", m->was.id, m->clock_ms, h->gaps[i].from_ms,
			 h->gaps[i].to_ms, h->gaps[i].kind);
}
