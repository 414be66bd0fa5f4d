// SPDX-License-Identifier: GPL-2.0
/* Error counters, and counters that cannot be trusted. */
#include "check/rules.h"
#include "model/error_log.h"
#include "model/errors.h"
#include "model/names.h"
#include "model/place.h"

static bool exceeds(const struct limit *limit, u64 gain, u64 span_ms)
{
	return gain > limit_allows(limit, span_ms);
}

static const char *gains_span_str(const struct port *p)
{
	u64 span = p->gains->span_us / 1000, age = p->counters->age_ms;

	if (age <= span)
		return strf("the last %s", duration_str(span));
	return strf("%s, read %s ago", duration_str(span), duration_str(age));
}

static const char *excess_str(const struct check *c, const struct port *p,
			      const struct port_errors *errors, const struct limit *limit)
{
	const char *name = counter_name(limit->counter);
	const struct limit_log *log = p->errors ? &p->errors->limits[limit - limits] : NULL;
	u64 value = errors->value[limit->counter];

	/* The history has every gain up to now, and knows which came with a reboot. */
	if (c->fabric->history.id && !c->fabric->history.trouble && !c->baseline)
		return log && log->excess > 1 ? strf("%s %s", name, burst_str(&log->worst)) : NULL;
	if (port_gains_current(p) &&
	    exceeds(limit, gain_value(p->gains, limit->counter), p->gains->span_us / 1000))
		return strf("%s +%" PRIu64 " in %s", name, gain_value(p->gains, limit->counter),
			    gains_span_str(p));
	if (c->baseline && !errors->unsaved) {
		u64 span = age_ms(c->baseline->time * 1000);

		return !exceeds(limit, value, span) ? NULL :
		       strf("%s +%" PRIu64 " in %s", name, value, duration_str(span));
	}
	return limit->physical && value > limit->count ? strf("%s %" PRIu64, name, value) : NULL;
}

static const char *append(const char *list, const char *item)
{
	return list && item ? strf("%s, %s", list, item) : item ?: list;
}

/* A quick look, as most ports have none. */
static bool may_have_errors(const struct port *p)
{
	u64 any = 0;

	for (size_t i = 0; p->counters && i < NUM_LIMITS; i++)
		any |= counter_value(p->counters, limits[i].counter) |
		       (p->gains ? gain_value(p->gains, limits[i].counter) : 0);
	return any || p->errors;
}

static void check_errors(struct check *c)
{
	struct group group = GROUP(SEV_WARNING, "errors", "port", "with too many errors");

	for_each_checked_port(p, c) {
		struct port_errors errors;
		const char *text = NULL;
		bool physical = false;

		if (!may_have_errors(p) || !port_linked(p))
			continue;
		errors = port_errors(p, c->baseline);
		for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
			const char *excess = excess_str(c, p, &errors, &limits[i]);

			text = append(text, excess);
			physical |= excess && limits[i].physical;
		}
		if (!text)
			continue;
		finding_item(group_finding(c, &group), NULL, p, "%s: %s", link_str(p), text);
		group.finding->items[group.finding->num_items - 1].physical = physical;
	}
	group_end(&group);
}

static const char *rise_str(const struct port *p)
{
	const char *text = NULL;

	for (size_t i = 0; i < NUM_LIMITS; i++) {
		const struct limit_log *log = &p->errors->limits[i];

		if (limit_log_rising(log))
			text = append(text, strf("%s +%.0f, +%.0f and +%.0f",
						 counter_name(limits[i].counter), log->daily[2],
						 log->daily[1], log->daily[0]));
	}
	return text;
}

static void check_rising(struct check *c)
{
	struct group group = GROUP(SEV_WARNING, "errors_rising", "port",
				   "with more errors on each of the last three days");

	for_each_checked_port(p, c) {
		const char *text = p->errors && port_linked(p) ? rise_str(p) : NULL;

		if (text)
			finding_item(group_finding(c, &group), NULL, p, "%s: %s", link_str(p),
				     text);
	}
	group_end(&group);
}

static void check_saturated(struct check *c)
{
	struct group blind = GROUP(SEV_WARNING, "saturated", "port",
				   "with counters stuck at their maximum; 'perfquery -R' clears them");
	/* 32 bits of ticks fill within minutes of honest congestion. */
	struct group wait = GROUP(SEV_OK, "wait_saturated", "port",
				  "with port_xmit_wait stuck at its maximum");

	for_each_checked_port(p, c) {
		struct group *group = &wait;
		const char *text = NULL;

		if (!p->counters || counter_set_empty(&p->counters->saturated) || !port_linked(p))
			continue;
		for_each_counter(counter) {
			if (!counter_set_has(&p->counters->saturated, counter) ||
			    counter_is_detail(counter))
				continue;
			text = append(text, counter_name(counter));
			if (counter != IB_FABRIC_COUNTER_XMIT_WAIT)
				group = &blind;
		}
		if (text)
			finding_item(group_finding(c, group), NULL, p, "%s: %s", port_str(p), text);
	}
	group_end(&blind);
	group_end(&wait);
}

static const char *failure_of(const struct port *p)
{
	return pma_failure_text(p->pma_status);
}

static bool is_unreadable(const struct port *p)
{
	return failure_of(p) && port_linked(p) && !port_counters_unasked(p);
}

static void check_unreadable(struct check *c)
{
	struct group group = GROUP(unseen_severity(c), "counters_unreadable", "node",
				   "whose counters cannot be read");

	group_by_node(c, &group, is_unreadable, failure_of);
	group_end(&group);
}

/* Only a note: it is so for one round after each link comes up. */
static void check_pending(struct check *c)
{
	struct group group = GROUP(SEV_OK, "counters_pending", "active link",
				   "whose counters have not been read yet");

	for_each_checked_port(p, c) {
		if (port_leads(p) && port_linked(p) && p->state == IB_FABRIC_PORT_ACTIVE &&
		    p->peer->state == IB_FABRIC_PORT_ACTIVE &&
		    (p->pma_status == IB_FABRIC_PMA_IDLE ||
		     p->peer->pma_status == IB_FABRIC_PMA_IDLE))
			finding_item(group_finding(c, &group), NULL, p, "%s", link_str(p));
	}
	group_end(&group);
}

void check_counters(struct check *c)
{
	check_errors(c);
	if (!c->baseline)
		check_rising(c);
	check_saturated(c);
	check_unreadable(c);
	if (!c->fabric->file)
		check_pending(c);
}
