// SPDX-License-Identifier: GPL-2.0
#include "model/error_log.h"
#include "store/retention.h"
#include "store/store.h"
#include "store/traffic.h"

static const struct {
	const char *name;
	u64 fallback;
} settings[] = {
	[KEEP_RECORDS] = { "keep_records_ms", 2 * DAY_MS },
	[KEEP_TRAFFIC] = { "keep_traffic_ms", 30 * DAY_MS },
	[KEEP_EVENTS] = { "keep_events_ms", 365 * DAY_MS },
	[MAX_SIZE] = { "max_bytes", 2000000000 },
};

struct clock {
	u64 fabric, now_ms;
};

const char *setting_name(enum setting setting)
{
	return settings[setting].name;
}

u64 setting_get(enum setting setting)
{
	sqlite3_stmt *q = store_query("SELECT value FROM setting WHERE name = ?");

	store_bind_text(q, 1, setting_name(setting));
	return store_number(q) ?: settings[setting].fallback;
}

void setting_set(enum setting setting, u64 value)
{
	sqlite3_stmt *q = store_query("REPLACE INTO setting (value, name) VALUES (?, ?)", value);

	store_bind_text(q, 2, setting_name(setting));
	store_row(q);
}

u64 store_bytes(void)
{
	return (store_do("PRAGMA page_count") - store_do("PRAGMA freelist_count")) *
	       store_do("PRAGMA page_size");
}

/* The record then begins after the last of them. */
static void drop_faults(const struct clock *clock, u64 age_ms)
{
	static const char * const tables[] = { "event", "error" };
	u64 before_ms = clock->now_ms - age_ms;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		const char *old = strf("FROM %s WHERE fabric = ? AND clock_ms < ?", tables[i]);
		u64 last_ms = store_do(strf("SELECT max(+time_ms) %s", old), clock->fabric,
				       before_ms);

		store_do(strf("DELETE %s", old), clock->fabric, before_ms);
		store_do("UPDATE fabric SET first_ms = ?1 WHERE id = ?2 AND first_ms < ?1", last_ms,
			 clock->fabric);
	}
	store_do("DELETE FROM gap WHERE fabric = ? AND clock_ms < ?", clock->fabric, before_ms);
}

static void drop_old(const struct clock *clock)
{
	u64 records_ms = setting_get(KEEP_RECORDS);

	drop_faults(clock, setting_get(KEEP_EVENTS));
	store_do("DELETE FROM traffic WHERE fabric = ? AND coarse IN (0, 1) AND clock_ms < ?",
		 clock->fabric, clock->now_ms - MAX(setting_get(KEEP_TRAFFIC), records_ms));
	traffic_thin(clock->fabric, clock->now_ms - records_ms);
}

/* Traffic goes first. What the verdict rests on stays, whatever its size. */
static void drop_excess(const struct clock *clocks, size_t count)
{
	u64 max = setting_get(MAX_SIZE), age_ms = setting_get(KEEP_EVENTS), oldest;

	while (store_bytes() > max && (oldest = store_do("SELECT min(id) FROM traffic")))
		store_do("DELETE FROM traffic WHERE id = ?", oldest);
	while (store_bytes() > max && age_ms > TREND_DAYS * DAY_MS) {
		age_ms = MAX(age_ms - age_ms / 32, TREND_DAYS * DAY_MS);
		for (size_t i = 0; i < count; i++)
			drop_faults(&clocks[i], age_ms);
	}
	if (store_bytes() > max)
		warning("%s needs %" PRIu64 " MB with no traffic in it; raise --max-size",
			clean_str(store_path), howmany(store_bytes(), 1000000));
	if (store_do("PRAGMA page_count") * store_do("PRAGMA page_size") > max)
		store_do("PRAGMA incremental_vacuum");
}

void retention_apply(void)
{
	sqlite3_stmt *q = store_query("SELECT id, clock_ms FROM fabric");
	struct clock *clocks = NULL;
	size_t count = 0;

	while (store_row(q))
		*array_push(clocks, count) = (struct clock){ store_u64(q, 0), store_u64(q, 1) };
	for (size_t i = 0; i < count; i++)
		drop_old(&clocks[i]);
	drop_excess(clocks, count);
	free(clocks);
}
