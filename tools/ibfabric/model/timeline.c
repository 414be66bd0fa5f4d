// SPDX-License-Identifier: GPL-2.0
#include "model/timeline.h"

/* Documentation/page.md states these. */
#define MAX_STEPS	288
#define MIN_STEPS	12
#define MAX_PORT_STEPS	1500000
/* The timer's interval. */
#define TICK_MS		(MINUTE_MS / 2)

/* Steps that are shorter than records would make a comb of steady errors. */
static u64 record_ms(const struct history *h)
{
	return MAX(MIN(h->spacing_ms + TICK_MS / 2, 5 * MINUTE_MS) / TICK_MS, 1) * TICK_MS;
}

void timeline_begin(struct fabric *f)
{
	struct history *h = &f->history;
	struct period span = period_within(h->period, (struct period){ h->first_ms, now_ms() });
	size_t count = MAX(MIN(MAX_PORT_STEPS / (f->num_ports ?: 1), MAX_STEPS), MIN_STEPS);
	u64 ms = span.to_ms - span.from_ms, step_ms;

	if (!h->id || span.to_ms <= span.from_ms)
		return;
	step_ms = roundup(howmany(ms, count), record_ms(h));
	count = howmany(ms, step_ms);
	h->timeline = xcalloc(1, sizeof(*h->timeline) + count * f->num_ports * sizeof(struct step));
	*h->timeline = (struct timeline){ span.from_ms, step_ms, span.to_ms, count, f->num_ports };
}

void timeline_add_traffic(const struct port *p, const struct traffic_log *log,
			  struct period period)
{
	const struct timeline *t = p->node->fabric->history.timeline;
	u64 end_ms = MIN(period.to_ms, t->to_ms), next_ms;

	for (u64 at_ms = MAX(period.from_ms, t->from_ms); at_ms < end_ms; at_ms = next_ms) {
		size_t index = (at_ms - t->from_ms) / t->step_ms;
		u64 from_ms = t->from_ms + index * t->step_ms;
		struct step *step = timeline_step(p, index);
		float part;

		next_ms = MIN(from_ms + t->step_ms, t->to_ms);
		part = (float)(MIN(next_ms, end_ms) - at_ms) / (next_ms - from_ms);
		for (enum measure m = 0; m < NUM_PEAKS; m++) {
			if (!log->mean[m].known_ms)
				continue;
			step->known[m] += part;
			step->peak[m] = MAX(step->peak[m], traffic_peak(log, m));
			if (m == MEASURE_SHARE)
				step->share_sum += part * traffic_mean(log, m);
		}
	}
}

/* In the step in which they were read. */
void timeline_add_errors(const struct port *p, const struct interval *interval)
{
	const struct timeline *t = p->node->fabric->history.timeline;
	u64 at_ms = MIN(MAX(interval->to_ms, t->from_ms + 1), t->to_ms) - 1;
	struct step *step = timeline_step(p, (at_ms - t->from_ms) / t->step_ms);

	for_each_counter(c)
		step->errors += counter_is_error(c) ? interval->gain[c] : 0;
}
