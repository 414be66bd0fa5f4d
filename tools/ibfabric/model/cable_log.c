// SPDX-License-Identifier: GPL-2.0
#include "model/cable_log.h"
#include "model/excuse.h"
#include "model/link.h"
#include "model/names.h"

/* An hour, to a timer that is not punctual. */
#define WINDOW_MS		(50 * MINUTE_MS)

/* No rule for a worsening cable is published; these are ours. */
#define WORSE			100
#define WORSE_IF_HIGH		10
#define HIGH_RAW_BER		0.000001
#define ENOUGH_ERRORS		1000
#define LEAST_ERRORS		10	/* a ratio of fewer is chance */

static double cautious_raw_ber(const struct bit_errors *e)
{
	return (double)MAX(e->errors[BER_RAW], LEAST_ERRORS) / e->bits;
}

struct bit_errors cable_log_present(const struct cable_log *log)
{
	if (log->recent.span_ms >= WINDOW_MS)
		return log->recent;
	return bit_errors_sum(&log->previous, &log->recent);
}

static bool is_worsening(const struct cable_log *log)
{
	struct bit_errors now = cable_log_present(log);
	double ber = ber_of(&now, BER_RAW);

	return log->best.bits && now.errors[BER_RAW] >= ENOUGH_ERRORS &&
	       ber >= cautious_raw_ber(&log->best) * (ber > HIGH_RAW_BER ? WORSE_IF_HIGH : WORSE);
}

void cable_log_interrupt(struct cable_log *log)
{
	if (is_worsening(log)) {
		log->rose_from = log->best;
		log->rose_to = cable_log_present(log);
	}
	log->total = (struct bit_errors){};
	log->recent = (struct bit_errors){};
	log->previous = (struct bit_errors){};
}

static void forget_errors(struct cable_log *log)
{
	cable_log_interrupt(log);
	log->best = (struct bit_errors){};
	log->burst = (struct bit_errors){};
	log->rose_from = (struct bit_errors){};
	log->rose_to = (struct bit_errors){};
	log->lanes = 0;
}

void cable_log_forget(struct cable_log *log)
{
	forget_errors(log);
	*log->light = '\0';
	*log->heat = '\0';
}

static bool is_judged(const struct gauge *g)
{
	return g->count && gauge_has_limits(g);
}

static void renew(char *finding, u64 *read_ms, const char *excess)
{
	snprintf(finding, EXCESS_SIZE, "%s", excess ?: "");
	*read_ms = excess ? now_ms() : 0;
}

bool cable_log_add_serial(struct cable_log *log, const char *serial)
{
	bool replaced = *serial && *log->serial && strcmp(serial, log->serial);

	if (replaced) {
		strcpy(log->old_serial, log->serial);
		log->replaced_ms = now_ms();
	}
	if (*serial)
		strcpy(log->serial, serial);
	return replaced;
}

/* A finding stands if this reading cannot tell. A link that is down is dark for many reasons. */
void cable_log_add_module(struct cable_log *log, const struct port *p, const struct module *m)
{
	bool empty = m->kind == MODULE_NONE;

	if (empty || (port_linked(p) && (is_judged(&m->rx) || is_judged(&m->tx))))
		renew(log->light, &log->light_ms, module_light_str(m));
	if (empty || is_judged(&m->temperature))
		renew(log->heat, &log->heat_ms, module_heat_str(m));
	log->read_ms = now_ms();
}

bool cable_log_continues(const struct cable_log *log, const struct port *p,
			 const struct bit_errors *total)
{
	struct bit_errors gain;

	return !log->total.bits ||
	       (log->last_change == link_last_change(p) &&
		bit_errors_gain(&log->total, total, &gain) &&
		!link_was_muted(p, log->total.to_ms, total->to_ms));
}

static bool note_burst(struct cable_log *log, const struct bit_errors *errors)
{
	if (!ber_over_limit(errors, log->speed))
		return false;
	log->burst = *errors;
	log->burst_speed = log->speed;
	return true;
}

static void add_gain(struct cable_log *log, const struct bit_errors *gain)
{
	struct bit_errors both;

	if (log->recent.span_ms >= WINDOW_MS) {
		if (!log->best.bits ||
		    cautious_raw_ber(&log->recent) < cautious_raw_ber(&log->best))
			log->best = log->recent;
		log->previous = log->recent;
		log->recent = (struct bit_errors){};
	}
	log->recent = bit_errors_sum(&log->recent, gain);
	both = bit_errors_sum(&log->previous, &log->recent);
	if (both.span_ms >= WINDOW_MS) {
		log->rose_from = (struct bit_errors){};
		log->rose_to = (struct bit_errors){};
	}
	if (gain->to_ms >= log->burst.to_ms + DAY_MS)
		log->burst = (struct bit_errors){};

	/* Errors that were judged before must not prolong their finding. */
	if (gain->errors[BER_SYMBOL] && !note_burst(log, gain) && !note_burst(log, &log->recent))
		note_burst(log, &both);
}

void cable_log_add_errors(struct cable_log *log, const struct port *p,
			  const struct bit_errors *total)
{
	struct bit_errors gain;

	if (log->peer_guid != p->peer_guid)
		forget_errors(log);
	/* Neither the ratios nor the lanes of two speeds compare. */
	if (log->speed != link_rate(p).speed) {
		cable_log_interrupt(log);
		log->best = (struct bit_errors){};
		log->lanes = 0;
	}
	if (log->total.bits && bit_errors_gain(&log->total, total, &gain) && gain.bits)
		add_gain(log, &gain);
	log->read_ms = total->to_ms;
	log->total = *total;
	log->peer_guid = p->peer_guid;
	log->speed = link_rate(p).speed;
	log->lanes = MAX(log->lanes, width_lanes(link_rate(p).width));
	log->last_change = link_last_change(p);
}

bool cable_log_has(const struct cable_log *log, enum concern concern)
{
	switch (concern) {
	case CONCERN_BER:
		return log->burst.bits;
	case CONCERN_LIGHT:
		return *log->light;
	case CONCERN_HEAT:
		return *log->heat;
	default:
		return log->rose_to.bits || is_worsening(log);
	}
}

bool cable_log_has_any(const struct cable_log *log)
{
	for (enum concern concern = 0; concern < NUM_CONCERNS; concern++) {
		if (cable_log_has(log, concern))
			return true;
	}
	return false;
}

const char *concern_str(const struct cable_log *log, enum concern concern)
{
	struct bit_errors now = log->rose_to.bits ? log->rose_to : cable_log_present(log);
	const struct bit_errors *was = log->rose_to.bits ? &log->rose_from : &log->best;

	switch (concern) {
	case CONCERN_BER:
		return strf("symbol BER %s in the %s to %s, above the limit of %s",
			    ber_str(&log->burst, BER_SYMBOL), duration_str(log->burst.span_ms),
			    time_str(log->burst.to_ms / 1000),
			    ratio_str(ber_limit(log->burst_speed ?: log->speed)));
	case CONCERN_LIGHT:
		return log->light;
	case CONCERN_HEAT:
		return log->heat;
	default:
		return strf("raw BER rose to %s, from %s at %s", ber_str(&now, BER_RAW),
			    ber_str(was, BER_RAW), time_str(was->to_ms / 1000));
	}
}

u64 concern_age_ms(const struct cable_log *log, enum concern concern)
{
	const u64 read_ms[NUM_CONCERNS] = {
		[CONCERN_BER] = log->recent.to_ms ?: log->burst.to_ms,
		[CONCERN_LIGHT] = log->light_ms,
		[CONCERN_HEAT] = log->heat_ms,
		[CONCERN_WORSENING] = log->rose_to.to_ms ?: log->recent.to_ms,
	};

	return age_ms(read_ms[concern] ?: log->read_ms);
}

const char *concern_name(enum concern concern)
{
	static const char * const names[] = {
		"cable_ber", "cable_light", "cable_heat", "cable_worsening",
	};

	static_assert(ARRAY_SIZE(names) == NUM_CONCERNS, "a name is missing");
	return names[concern];
}
