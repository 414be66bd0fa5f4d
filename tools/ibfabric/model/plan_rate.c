// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/names.h"
#include "model/plan_rate.h"

/* No link has so many Gb/s, so a bare number from here on is Mb/s. */
#define MIN_BARE_MBPS	2500
#define MAX_MBPS	10000000

static bool take_word(const char **s, const char *word)
{
	if (strncasecmp(*s, word, strlen(word)))
		return false;
	*s += strlen(word);
	return true;
}

static bool take_any(const char **s, const char * const *words)
{
	while (*words && !take_word(s, *words))
		words++;
	return *words;
}

static bool take_width(const char **s, struct plan_rate *rate)
{
	for (u8 width = IB_FABRIC_WIDTH_1X; width_lanes(width); width++) {
		if (take_word(s, width_name(width))) {
			rate->width = width;
			return true;
		}
	}
	return false;
}

static bool take_speed(const char **s, struct plan_rate *rate)
{
	/* FDR10 comes before FDR. */
	for (u8 speed = IB_FABRIC_SPEED_SDR; data_rate(IB_FABRIC_WIDTH_1X, speed); speed++) {
		if (take_word(s, speed_name(speed))) {
			rate->speed = speed;
			return true;
		}
	}
	return false;
}

static bool take_number(const char **s, struct plan_rate *rate)
{
	static const char * const giga[] = { "gbit", "gbe", "gb", "g", NULL };
	static const char * const mega[] = { "mbit", "mb", "m", NULL };
	static const char * const per_second[] = { "/sec", "/s", "ps", "s", NULL };
	double value;
	char *end;

	if (!isdigit((unsigned char)**s))
		return false;
	value = strtod(*s, &end);
	*s = end + (*end == ' ');
	if (take_any(s, giga) || (!take_any(s, mega) && value < MIN_BARE_MBPS))
		value *= 1000;
	if (isalpha((unsigned char)(*s)[-1]))
		take_any(s, per_second);
	rate->mbps = value <= MAX_MBPS ? value : 0;
	return rate->mbps;
}

bool plan_rate_parse(const char *text, struct plan_rate *rate)
{
	static const char * const fillers[] = {
		" ", "-", "/", "(", ")", "'", "?", "infiniband", "ib", "n/a", "auto", "tbd", NULL
	};
	char *copy = xstrdup(text);
	const char *s = copy;
	bool whole;

	for (char *comma = copy; (comma = strchr(comma, ','));)
		*comma = '.';
	*rate = (struct plan_rate){};
	while (take_any(&s, fillers) || take_width(&s, rate) || take_speed(&s, rate) ||
	       take_number(&s, rate))
		;
	whole = !*s;
	free(copy);
	return whole;
}

/* QDR is sold as 40G and carries 32; FDR as 56G, and carries 54.5. */
static bool near(u32 mbps, double bits)
{
	return mbps * 1e6 > 0.98 * bits && mbps * 1e6 < 1.02 * bits;
}

bool plan_rate_met(struct plan_rate planned, struct rate rate)
{
	double data = data_rate(rate.width, rate.speed);

	if (!data)
		return true;
	if (planned.width && planned.width != rate.width)
		return false;
	/* HDR100 may be 2X HDR or 4X EDR, so a figure outranks the speed's name. */
	if (planned.mbps)
		return near(planned.mbps, data) ||
		       near(planned.mbps, signal_rate(rate.width, rate.speed));
	return !planned.speed ||
	       (planned.speed == rate.speed && (planned.width || width_lanes(rate.width) >= 4));
}

const char *plan_rate_str(struct plan_rate rate)
{
	if (rate.mbps)
		return strf("%g Gb/s%s", rate.mbps / 1000.0,
			    rate.width ? strf(" on %s", width_name(rate.width)) : "");
	return rate.speed ? rate_str(rate.width ?: IB_FABRIC_WIDTH_4X, rate.speed) :
			    width_name(rate.width);
}
