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

/* An age such as 2h, or a local time such as 14:05, yesterday or '2026-01-31 14:05'. */
bool parse_when(const char *arg, u64 *unix_ms);

#endif
