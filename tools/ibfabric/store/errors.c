// SPDX-License-Identifier: GPL-2.0
/*
 * A row for each record in which a port gained errors. For each such port its blob
 * has the slot, how long before the record the interval ended, its span, pairs of
 * a counter and its gain, and a 0.
 */
#include "model/absence.h"
#include "model/error_log.h"
#include "store/blob.h"
#include "store/merge.h"

static bool has_errors(const struct interval *interval)
{
	for_each_counter(c) {
		if (interval->gain[c] && counter_is_error(c))
			return true;
	}
	return false;
}

static void log_interval(struct port *p, const struct interval *interval, void *absences)
{
	if (has_errors(interval))
		error_log_add(p, interval, absences);
}

static void log_row(const struct merge *m, sqlite3_stmt *q, struct absences *absences)
{
	u64 row_age_ms = m->clock_ms - store_u64(q, 0), time_ms = store_u64(q, 1);

	for (struct cursor c = cursor_at(q, 2); cursor_more(&c);) {
		struct port *p = m->by_slot[cursor_get(&c, m->slots)];
		u64 age = cursor_get(&c, INT64_MAX);
		struct interval interval = {
			.age_ms = row_age_ms + age,
			.to_ms = time_ms - age,
			.span_ms = cursor_get(&c, INT64_MAX) ?: 1,
		};

		for (u64 counter; (counter = cursor_get(&c, UINT16_MAX));) {
			u64 gain = cursor_get(&c, UINT64_MAX);

			if (counter < NUM_COUNTERS)
				interval.gain[counter] = gain;
		}
		if (p)
			error_log_add(p, &interval, absences);
	}
}

void errors_merge(struct merge *m)
{
	const struct period *period = &m->fabric->history.period;
	struct absences *absences = absences_find(m->fabric);
	sqlite3_stmt *q;

	if (period->to_ms)
		q = store_query("SELECT clock_ms, time_ms, data FROM error "
				"WHERE fabric = ? AND time_ms > ? AND from_ms < ? ORDER BY time_ms",
				m->was.id, period->from_ms, period->to_ms);
	else
		q = store_query("SELECT clock_ms, time_ms, data FROM error "
				"WHERE fabric = ? AND clock_ms > ? ORDER BY clock_ms",
				m->was.id, m->clock_ms - TREND_DAYS * DAY_MS);
	while (store_row(q))
		log_row(m, q, absences);
	readings_compare(m, false, log_interval, absences);
	absences_free(absences);
}

void errors_add(struct new_errors *errors, const struct port *p, const struct interval *interval)
{
	if (!has_errors(interval))
		return;
	blob_put(&errors->blob, p->slot);
	blob_put(&errors->blob, interval->age_ms);
	blob_put(&errors->blob, interval->span_ms);
	for_each_counter(c) {
		if (interval->gain[c] && counter_is_error(c)) {
			blob_put(&errors->blob, c);
			blob_put(&errors->blob, interval->gain[c]);
		}
	}
	blob_put(&errors->blob, 0);
	errors->reach_ms = MAX(errors->reach_ms, interval->age_ms + interval->span_ms);
}

void errors_save(const struct merge *m, struct new_errors *errors)
{
	if (errors->blob.size) {
		sqlite3_stmt *q = store_query("INSERT INTO error (fabric, clock_ms, from_ms, "
					      "time_ms, data) VALUES (?, ?, ?, ?, ?)", m->was.id,
					      m->clock_ms, m->now_ms - errors->reach_ms, m->now_ms);

		store_bind_blob(q, 5, errors->blob.data, errors->blob.size);
		store_row(q);
	}
	free(errors->blob.data);
}
