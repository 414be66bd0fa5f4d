// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "util/when.h"

struct period period_within(struct period period, struct period bounds)
{
	u64 from_ms = MAX(period.from_ms, bounds.from_ms);

	return (struct period){ from_ms, MAX(from_ms, MIN(period.to_ms, bounds.to_ms)) };
}

const char *period_str(struct period period)
{
	const char *from = time_str(period.from_ms / 1000), *to = time_str(period.to_ms / 1000);
	size_t date = strcspn(to, " ") + 1;

	return strf("%s to %s", from, strncmp(from, to, date) ? to : to + date);
}

bool parse_duration(const char *arg, u64 *ms)
{
	static const struct {
		const char *name;
		unsigned int seconds;
	} units[] = {
		{ "seconds", 1 }, { "secs", 1 }, { "minutes", 60 }, { "mins", 60 },
		{ "hours", 3600 }, { "hrs", 3600 }, { "days", 86400 }, { "weeks", 604800 },
		{ "years", 365 * 86400 },
	};
	char *unit;
	double count = strtod(arg, &unit);

	if (unit == arg || !(count >= 0))
		return false;
	unit += strspn(unit, " ");
	for (size_t i = 0; *unit && i < ARRAY_SIZE(units); i++) {
		if (!strncasecmp(unit, units[i].name, strlen(unit))) {
			*ms = MIN(count * units[i].seconds * 1000, 1e18);
			return true;
		}
	}
	return false;
}

/* 2h, 1 day ago */
static bool parse_age(const char *arg, u64 *unix_ms)
{
	const char *ago = strcasestr(arg, " ago");
	u64 now = now_ms(), ms;

	if (!parse_duration(ago && !ago[4] ? strf("%.*s", (int)(ago - arg), arg) : arg, &ms))
		return false;
	*unix_ms = now - MIN(ms, now);
	return true;
}

/* What the format leaves out is that of midnight, @days after the day of @day_ms. */
static bool parse_as(const char *arg, const char *format, u64 day_ms, int days, u64 *unix_ms)
{
	time_t time = day_ms / 1000;
	const char *end;
	struct tm tm;

	localtime_r(&time, &tm);
	tm.tm_hour = 0;
	tm.tm_min = 0;
	tm.tm_sec = 0;
	tm.tm_isdst = -1;
	tm.tm_mday += days;
	end = strptime(arg, format, &tm);
	if (!end || *end)
		return false;
	time = mktime(&tm);
	*unix_ms = MIN((u64)MAX(time, 0), NEVER_MS / 1000) * 1000;
	return true;
}

bool time_of_day_after(const char *arg, u64 after_ms, u64 *unix_ms)
{
	for (int days = 0; days < 2; days++) {
		if (!parse_as(arg, "%T", after_ms, days, unix_ms) &&
		    !parse_as(arg, "%R", after_ms, days, unix_ms))
			return false;
		if (*unix_ms > after_ms)
			break;
	}
	return true;
}

bool parse_when(const char *arg, u64 *unix_ms)
{
	static const char * const formats[] = {
		"%F %T", "%FT%T", "%F %R", "%FT%R", "%F", "%T", "%R", "@%s",
		"today", "today %T", "today %R", "yesterday", "yesterday %T", "yesterday %R",
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (parse_as(arg, formats[i], now_ms(), *formats[i] == 'y' ? -1 : 0, unix_ms))
			return true;
	}
	return parse_age(strcasecmp(arg, "now") ? arg : "0s", unix_ms);
}
