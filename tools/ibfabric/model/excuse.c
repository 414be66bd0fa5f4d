// SPDX-License-Identifier: GPL-2.0
#include "model/excuse.h"

/*
 * Counters are read at times of their own, so an interval may stick out of an
 * excuse by this much. A longer one counts whole: it could hide anything.
 */
#define READING_SLACK_MS MINUTE_MS

static int by_guid(const void *guid, const void *e)
{
	return cmp_u64(*(const u64 *)guid, ((const struct excuse *)e)->guid);
}

static const struct excuse *first_of(const struct history *h, u64 guid)
{
	return lower_bound(&guid, h->excuses, h->num_excuses, sizeof(*h->excuses), by_guid);
}

#define for_each_excuse_of(e, h, node_guid) \
	for (const struct excuse *e = first_of(h, node_guid); \
	     e && e < (h)->excuses + (h)->num_excuses && e->guid == (node_guid); e++)

static bool covers(const struct excuse *e, const struct period *time)
{
	u64 slack = time->from_ms == time->to_ms ? 0 : READING_SLACK_MS;

	return time->from_ms < e->period.to_ms + !slack && time->to_ms >= e->period.from_ms &&
	       time->from_ms + slack >= e->period.from_ms && time->to_ms <= e->period.to_ms + slack;
}

/* An ack is kept for both ends, so that of @far_end may be about an earlier link. */
static bool excused(const struct history *h, u64 guid, u8 port, bool far_end, struct period time)
{
	for_each_excuse_of(e, h, guid) {
		if ((!e->port || e->port == port) && (!far_end || e->kind == EXCUSE_MUTE) &&
		    covers(e, &time))
			return true;
	}
	return false;
}

bool outage_excused(const struct port *p, const struct event *e)
{
	const struct history *h = &p->node->fabric->history;
	const struct period time = { e->time_ms, e->time_ms };

	return excused(h, p->node->guid, p->num, false, time) ||
	       excused(h, e->node_guid, e->port, true, time) ||
	       excused(h, e->peer_guid, e->peer_port, true, time);
}

bool errors_excused(const struct port *p, u64 from_ms, u64 to_ms)
{
	const struct history *h = &p->node->fabric->history;
	const struct period time = { from_ms, to_ms };

	return excused(h, p->node->guid, p->num, false, time) ||
	       (p->peer && excused(h, p->peer->node->guid, p->peer->num, true, time));
}

static bool was_muted(const struct port *p, u64 from_ms, u64 to_ms)
{
	for_each_excuse_of(e, &p->node->fabric->history, p->node->guid) {
		if (e->kind == EXCUSE_MUTE && (!e->port || e->port == p->num) &&
		    e->period.from_ms < to_ms && from_ms < e->period.to_ms)
			return true;
	}
	return false;
}

bool link_was_muted(const struct port *p, u64 from_ms, u64 to_ms)
{
	return was_muted(p, from_ms, to_ms) || (p->peer && was_muted(p->peer, from_ms, to_ms));
}

u64 port_acked_ms(const struct port *p)
{
	u64 ms = 0;

	for_each_excuse_of(e, &p->node->fabric->history, p->node->guid) {
		if (e->kind == EXCUSE_ACK && e->port == p->num)
			ms = MAX(ms, e->period.to_ms);
	}
	return ms;
}
