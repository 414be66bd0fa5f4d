// SPDX-License-Identifier: GPL-2.0
/*
 * The last reading of each port, from which the next gains are counted. The blob
 * has the number of counters, then for each slot the fabric's clock at the reading
 * and each counter plus 1. A 0 is a counter that it lacks, or a slot with no more.
 */
#include "store/blob.h"
#include "store/merge.h"

/* The time of a reading is known only this well. */
#define JITTER_MS 250

struct reading {
	u64 clock_ms;
	u64 value[NUM_COUNTERS];
};

static struct reading get_reading(struct cursor *c, u64 num_counters)
{
	struct reading r = { .clock_ms = cursor_more(c) ? cursor_get(c, INT64_MAX) : 0 };

	for (u64 counter = 1; r.clock_ms && counter < num_counters; counter++) {
		u64 value = cursor_get(c, UINT64_MAX);

		if (counter < NUM_COUNTERS)
			r.value[counter] = value;
	}
	return r;
}

static void skip_reading(struct cursor *c, u64 num_counters)
{
	if (cursor_more(c) && cursor_get(c, INT64_MAX) && num_counters)
		cursor_skip(c, num_counters - 1);
}

static void put_reading(struct blob *blob, const struct reading *r)
{
	blob_put(blob, r->clock_ms);
	for (unsigned int c = 1; r->clock_ms && c < NUM_COUNTERS; c++)
		blob_put(blob, r->value[c]);
}

static struct reading live_reading(const struct merge *m, const struct port *p)
{
	struct reading r = { .clock_ms = m->clock_ms - m->boot_ms + p->counters->boot_ms };

	for_each_counter(c)
		if (port_has_counter(p, c) && !counter_is_detail(c))
			r.value[c] = counter_value(p->counters, c) + 1;
	return r;
}

/* A counter that falls was reset, unless it keeps nearly all: then it only stepped back. */
static u64 gain_of(u64 before, u64 now)
{
	if (now >= before)
		return now - before;
	return now < before - before / 16 ? now : 0;
}

/* False if it is the same reading. */
static bool find_interval(const struct merge *m, const struct reading *was,
			  const struct reading *now, struct interval *interval)
{
	bool moved = false;

	for_each_counter(c) {
		interval->gain[c] = was->value[c] && now->value[c] ?
				    gain_of(was->value[c] - 1, now->value[c] - 1) : 0;
		moved |= was->value[c] != now->value[c];
	}
	interval->age_ms = m->clock_ms - now->clock_ms;
	interval->to_ms = m->now_ms - interval->age_ms;
	interval->span_ms = MAX(now->clock_ms, was->clock_ms + 1) - was->clock_ms + m->skipped_ms;
	return moved || interval->span_ms > JITTER_MS;
}

void readings_compare(struct merge *m, bool save, interval_fn *each, void *data)
{
	sqlite3_stmt *q = store_query("SELECT data FROM reading WHERE fabric = ?", m->was.id);
	struct cursor old = store_row(q) ? cursor_at(q, 0) : (struct cursor){};
	u64 num_counters = cursor_more(&old) ? cursor_get(&old, UINT16_MAX) : 0;
	struct blob new = {};

	blob_put(&new, NUM_COUNTERS);
	for (u32 slot = 1; slot <= m->slots && store_usable(); slot++) {
		struct port *p = m->by_slot[slot];
		struct interval interval;
		struct reading was, now;

		/* A question about one host has few ports. */
		if (!p && !save) {
			skip_reading(&old, num_counters);
			continue;
		}
		was = get_reading(&old, num_counters);
		now = was;
		if (p && p->counters)
			now = live_reading(m, p);
		if (p && p->counters && was.clock_ms) {
			if (find_interval(m, &was, &now, &interval))
				each(p, &interval, data);
			else
				now = was;
		}
		if (save)
			put_reading(&new, &now);
	}
	sqlite3_reset(q);
	if (save) {
		q = store_query("REPLACE INTO reading VALUES (?, ?)", m->was.id);
		store_bind_blob(q, 2, new.data, new.size);
		store_row(q);
	}
	free(new.data);
}
