// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "util/when.h"

/* 90s, 10 min, 2h, 1 day ago */
static bool parse_age(const char *arg, u64 *unix_ms)
{
	static const struct {
		const char *name;
		unsigned int seconds;
	} units[] = {
		{ "seconds", 1 }, { "secs", 1 }, { "minutes", 60 }, { "mins", 60 },
		{ "hours", 3600 }, { "hrs", 3600 }, { "days", 86400 }, { "weeks", 604800 },
	};
	char *unit;
	double count = strtod(arg, &unit);
	size_t len;

	if (unit == arg || !(count >= 0))
		return false;
	unit += strspn(unit, " ");
	len = strcspn(unit, " ");
	if (!len || (unit[len] && strcasecmp(unit + len, " ago")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncasecmp(unit, units[i].name, len)) {
			*unix_ms = MAX(now_ms() - count * units[i].seconds * 1000, 0);
			return true;
		}
	}
	return false;
}

static bool parse_date(const char *arg, u64 *unix_ms)
{
	static const char * const formats[] = {
		"%F %T", "%FT%T", "%F %R", "%FT%R", "%F", "%T", "%R", "@%s", "today", "yesterday",
	};
	time_t now = now_ms() / 1000;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *end;
		struct tm tm;

		localtime_r(&now, &tm);
		tm.tm_hour = 0;
		tm.tm_min = 0;
		tm.tm_sec = 0;
		tm.tm_isdst = -1;
		tm.tm_mday -= !strcmp(arg, "yesterday");
		end = strptime(arg, formats[i], &tm);
		if (end && !*end) {
			now = mktime(&tm);
			*unix_ms = MAX(now, 0) * 1000ULL;
			return true;
		}
	}
	return false;
}

bool parse_when(const char *arg, u64 *unix_ms)
{
	return parse_date(arg, unix_ms) || parse_age(arg, unix_ms);
}
