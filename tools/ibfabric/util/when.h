/* SPDX-License-Identifier: GPL-2.0 */
/* Times as people type them. */
#ifndef IBFABRIC_UTIL_WHEN_H
#define IBFABRIC_UTIL_WHEN_H

#include "util/util.h"

#define MINUTE_MS	(60 * 1000ULL)
#define HOUR_MS		(60 * MINUTE_MS)
#define DAY_MS		(24 * HOUR_MS)
#define NEVER_MS	((u64)INT64_MAX)

struct period {
	u64 from_ms, to_ms;		/* Unix */
};

/* The part of @period that is in @bounds; empty if there is none. */
struct period period_within(struct period period, struct period bounds);
const char *period_str(struct period period);	/* 2026-01-31 14:05:09 to 15:05:09 */

/* 90s, 10 min, 2h, 1y */
bool parse_duration(const char *arg, u64 *ms);
/* Only a time of day, such as 14:05: the first one after @after_ms. */
bool time_of_day_after(const char *arg, u64 after_ms, u64 *unix_ms);
/* An age such as 2h, or a local time such as 14:05, yesterday or '2026-01-31 14:05'. */
bool parse_when(const char *arg, u64 *unix_ms);

#endif
