// SPDX-License-Identifier: GPL-2.0
/* The times of which the record says nothing, or too little. */
#include "store/merge.h"

/* A smaller difference between the two clocks is drift. */
#define STEP_MS 5000

/* As far as it is in the period of interest, if there is one. */
static void add_gap(struct history *h, enum gap_kind kind, u64 a_ms, u64 b_ms)
{
	struct record_gap *last = h->num_gaps ? &h->gaps[h->num_gaps - 1] : NULL;
	struct period gap = { MIN(a_ms, b_ms), MAX(a_ms, b_ms) };

	if (h->period.to_ms) {
		if (gap.to_ms <= h->period.from_ms || gap.from_ms >= h->period.to_ms)
			return;
		gap = period_within(gap, h->period);
	}
	if (last && last->kind == kind && last->period.to_ms == gap.from_ms)
		last->period.to_ms = gap.to_ms;
	else
		*array_push(h->gaps, h->num_gaps) = (struct record_gap){ gap, kind };
}

static u64 unrecorded_since(const struct merge *m)
{
	return m->same_run ? m->was.last_ms : m->fabric->start_time_ms;
}

static void add_new(const struct merge *m, struct history *h)
{
	u64 from_ms = unrecorded_since(m), due_ms = m->now_ms;

	if (m->same_run)
		due_ms = from_ms + m->clock_ms - m->was.clock_ms;
	else
		add_gap(h, GAP_UNWATCHED, m->was.last_ms, from_ms);
	if (MAX(due_ms, m->now_ms) - MIN(due_ms, m->now_ms) > STEP_MS)
		add_gap(h, GAP_CLOCK, due_ms, m->now_ms);
	else
		due_ms = m->now_ms;
	if (!fabric_watched(m->fabric))
		add_gap(h, GAP_UNWATCHED, from_ms, due_ms);
	else if (due_ms > from_ms + LONGEST_INTERVAL_MS)
		add_gap(h, GAP_UNRECORDED, from_ms, due_ms);
}

static void add_stored(const struct merge *m, struct history *h)
{
	sqlite3_stmt *q = store_query("SELECT kind, from_ms, to_ms FROM gap "
				      "WHERE fabric = ? AND to_ms > ? ORDER BY clock_ms, id",
				      m->was.id, h->period.from_ms);

	if (h->period.from_ms && h->period.from_ms < h->first_ms)
		add_gap(h, GAP_NOT_KEPT, h->period.from_ms, h->first_ms);
	while (store_row(q)) {
		if (store_u64(q, 0) < NUM_GAP_KINDS)
			add_gap(h, store_u64(q, 0), store_u64(q, 1), store_u64(q, 2));
	}
}

void gaps_merge(struct merge *m)
{
	struct history *h = &m->fabric->history;

	if (h->period.to_ms)
		add_stored(m, h);
	if (m->was.last_ms)
		add_new(m, h);
	if (events_were_lost(m))
		add_gap(h, GAP_EVENTS, unrecorded_since(m), m->fabric->events[0].time_ms);
}

void gaps_add_traffic(struct history *h, u64 from_ms, u64 to_ms)
{
	u64 told_ms = 0;

	if (to_ms <= from_ms + MINUTE_MS)
		return;
	for (size_t i = 0; i < h->num_gaps; i++) {
		struct period both = period_within(h->gaps[i].period,
						   (struct period){ from_ms, to_ms });

		if (h->gaps[i].kind == GAP_UNWATCHED || h->gaps[i].kind == GAP_CLOCK)
			told_ms += both.to_ms - both.from_ms;
	}
	if (to_ms > from_ms + told_ms + MINUTE_MS)
		add_gap(h, GAP_TRAFFIC, from_ms, to_ms);
}

/* A record reads no stored ones, so all are new. */
void gaps_save(const struct merge *m)
{
	const struct history *h = &m->fabric->history;

	for (size_t i = 0; i < h->num_gaps; i++)
		store_do("INSERT INTO gap (fabric, clock_ms, from_ms, to_ms, kind) "
			 "VALUES (?, ?, ?, ?, ?)", m->was.id, m->clock_ms,
			 h->gaps[i].period.from_ms, h->gaps[i].period.to_ms, h->gaps[i].kind);
}
