// SPDX-License-Identifier: GPL-2.0
#include "model/error_log.h"
#include "model/excuse.h"
#include "model/timeline.h"

/* A rise is by half each day, to a number that chance seldom gives. */
#define RISE_FACTOR	1.5
#define RISE_MINIMUM	30

/* The numbers are NVSentinel's defaults. */
const struct limit limits[NUM_LIMITS] = {
	{ IB_FABRIC_COUNTER_SYMBOL_ERROR, 120, 3600, .physical = true, .wear = true },
	{ IB_FABRIC_COUNTER_LOCAL_LINK_INTEGRITY_ERRORS, 0, 1, .physical = true },
	{ IB_FABRIC_COUNTER_EXCESSIVE_BUFFER_OVERRUN_ERRORS, 0, 1, .physical = true },
	{ IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY, 5, 60, .wear = true },
	{ IB_FABRIC_COUNTER_RCV_ERRORS, 10, 1, .wear = true },
	{ IB_FABRIC_COUNTER_XMIT_DISCARDS, 100, 1, .wear = false },
};

/* One error in ten seconds is not 360 an hour: a short span counts as a whole period. */
double limit_allows(const struct limit *limit, u64 span_ms)
{
	return limit->count * MAX(span_ms / 1000.0 / limit->seconds, 1);
}

const char *burst_str(const struct burst *burst)
{
	return strf("+%" PRIu64 " in %s, up to %s", burst->gain, duration_str(burst->span_ms),
		    time_str(burst->to_ms / 1000));
}

/* Short intervals add up to the limit's period. A long one may hide a burst, so it counts less. */
static void judge(struct limit_log *log, const struct limit *limit, const struct interval *interval)
{
	u64 since_ms = interval->to_ms - (log->latest.to_ms - log->latest.span_ms);
	struct burst *burst = &log->latest;
	double allowed, excess;

	if (burst->gain && since_ms <= limit->seconds * 1000ULL)
		burst->span_ms = since_ms;
	else
		*burst = (struct burst){ .span_ms = interval->span_ms };
	burst->gain += interval->gain[limit->counter];
	burst->to_ms = interval->to_ms;

	allowed = limit_allows(limit, MIN(burst->span_ms, LONGEST_INTERVAL_MS));
	excess = allowed ? burst->gain / allowed : 1.0 + burst->gain;
	if (excess >= log->excess) {
		log->excess = excess;
		log->worst = *burst;
	}
}

/* An interval that crosses into another day is shared by their lengths. */
static void add_to_days(struct limit_log *log, u64 gain, const struct interval *interval)
{
	for (u64 day = interval->age_ms / DAY_MS; day < TREND_DAYS; day++) {
		u64 newest = MAX(interval->age_ms, day * DAY_MS);
		u64 oldest = MIN(interval->age_ms + interval->span_ms, (day + 1) * DAY_MS);

		if (oldest <= newest)
			break;
		log->daily[day] += (double)gain * (oldest - newest) / interval->span_ms;
	}
}

static bool in_period(const struct period *period, const struct interval *interval, u64 from_ms)
{
	if (!period->to_ms)
		return interval->age_ms < DAY_MS;
	return interval->to_ms > period->from_ms && from_ms < period->to_ms;
}

static void add_to_totals(struct error_log *log, const struct interval *interval, u64 from_ms)
{
	for_each_counter(c)
		log->gained[c] += counter_is_error(c) ? interval->gain[c] : 0;
	log->when.from_ms = log->when.to_ms ? MIN(log->when.from_ms, from_ms) : from_ms;
	log->when.to_ms = MAX(log->when.to_ms, interval->to_ms);
}

static void add_to_recent(struct error_log *log, const struct interval *interval)
{
	u64 inside_ms = MIN(interval->span_ms, RECENT_MS - MIN(interval->age_ms, RECENT_MS));

	for (size_t i = 0; inside_ms && i < NUM_LIMITS; i++)
		log->recent += (double)interval->gain[limits[i].counter] * inside_ms /
			       interval->span_ms;
}

void error_log_add(struct port *p, const struct interval *interval,
		   const struct absences *absences)
{
	u64 from_ms = interval->to_ms - MIN(interval->span_ms, interval->to_ms);
	const struct period *period = &p->node->fabric->history.period;
	bool wanted = in_period(period, interval, from_ms);

	if (!p->errors)
		p->errors = xcalloc(1, sizeof(*p->errors));
	if (wanted)
		add_to_totals(p->errors, interval, from_ms);
	if (wanted && p->node->fabric->history.timeline)
		timeline_add_errors(p, interval);
	add_to_recent(p->errors, interval);
	if (errors_excused(p, from_ms, interval->to_ms))
		return;
	/* Links count errors as they fall and train. */
	if (absences_overlap(absences, p->node, from_ms, interval->to_ms) ||
	    (p->peer && absences_overlap(absences, p->peer->node, from_ms, interval->to_ms)))
		return;

	for (size_t i = 0; i < NUM_LIMITS; i++) {
		u64 gain = interval->gain[limits[i].counter];

		/* What was on its way to a link that fell is dropped. */
		if (!gain || (limits[i].counter == IB_FABRIC_COUNTER_XMIT_DISCARDS &&
			      interval->gain[IB_FABRIC_COUNTER_LINK_DOWNED]))
			continue;
		if (wanted)
			judge(&p->errors->limits[i], &limits[i], interval);
		if (limits[i].wear && !period->to_ms)
			add_to_days(&p->errors->limits[i], gain, interval);
	}
}

bool limit_log_rising(const struct limit_log *log)
{
	for (size_t day = 1; day < TREND_DAYS; day++) {
		if (log->daily[day] < 1 || log->daily[day - 1] < RISE_FACTOR * log->daily[day])
			return false;
	}
	return log->daily[0] >= RISE_MINIMUM;
}
