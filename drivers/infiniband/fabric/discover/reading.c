// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "discover/inspect.h"
#include "discover/outage.h"
#include "discover/reading.h"
#include "discover/trigger.h"

#define LINK_DOWNED	IB_FABRIC_COUNTER_LINK_DOWNED
#define RECOVERIES	IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY
#define RCV_PACKETS	IB_FABRIC_COUNTER_RCV_PACKETS

/* A counter that falls was reset, unless it keeps most of its value: then it only stepped back. */
static u64 gain_of(u64 before, u64 now)
{
	if (now >= before)
		return now - before;
	return now < before / 2 ? now : 0;
}

/* Returns false if there is no memory, and then changes nothing. */
static bool store_gains(struct ibf_gains *gains, const u64 *before, const u64 *now)
{
	struct ibf_gains new = {};
	unsigned int id;

	ibf_for_each_counter(id) {
		u64 gain = gain_of(before[id], now[id]);

		if (!gain)
			continue;
		if (!ibf_gain_place(&new, id)) {
			new.errors = kcalloc(IBF_COUNTERS, sizeof(*new.errors), GFP_KERNEL);
			if (!new.errors)
				return false;
		}
		*(u64 *)ibf_gain_place(&new, id) = gain;
	}
	kfree(gains->errors);
	*gains = new;
	return true;
}

/* link_downed is the only trace of an outage, or a recabling, between two reads of a port. */
void ibf_store_link_downed(struct ibf_sweep *sweep, struct ibf_port *port,
			   const struct ibf_sample *sample)
{
	u64 *before = &port->view.counters.reading.value[LINK_DOWNED];
	u64 now = sample->reading.value[LINK_DOWNED], downs = 0;
	u8 row = sample->layout->row[LINK_DOWNED];

	/* All that a first reading shows may have come since the port was last looked through. */
	if (port->num && now != (port->downs_row == row ? *before : 0)) {
		ibf_trigger_port(sweep, port, IBF_WANT_LOOK | IBF_WANT_REFRESH, false);
		ibf_inspection_doubt_link(port);
		/* After a reset, what is new cannot be told from what came with a reboot. */
		downs = port->downs_row == row && now > *before ? now - *before : 0;
	}
	port->had_cable |= downs > 0;
	port->fell_before |= now > 0;
	port->downs_row = row;
	*before = now;
	ibf_outages_read(&port->history.outages, downs, sample->epoch);
}

static bool any_fell(const u64 *before, const u64 *now, unsigned int first, unsigned int last)
{
	unsigned int id;

	for (id = first; id <= last; id++)
		if (now[id] < before[id])
			return true;
	return false;
}

/* That can hide any change, even a swap. */
static bool was_reset(const u64 *before, const u64 *now)
{
	return any_fell(before, now, IB_FABRIC_COUNTER_XMIT_DATA, IBF_COUNTERS - 1);
}

/* Not traffic or waits: a performance manager resets those one by one, as they fill. */
static bool errors_were_cleared(const u64 *before, const u64 *now)
{
	return any_fell(before, now, IB_FABRIC_COUNTER_SYMBOL_ERROR,
			IB_FABRIC_COUNTER_VL15_DROPPED);
}

/*
 * Might the link have changed, though link_downed has not? A recovery may end
 * at another rate, and a port that is shut off only falls idle.
 */
static bool is_suspect(const struct ibf_counters *last, const u64 *now)
{
	const u64 *before = last->reading.value;

	return now[RECOVERIES] != before[RECOVERIES] ||
	       (now[RCV_PACKETS] == before[RCV_PACKETS] && ibf_counter_gain(last, RCV_PACKETS));
}

/* A host's port is read from its peer. */
static void unsettle(struct ibf_port *port)
{
	port->calm = false;
	if (port->linked && !ibf_port_is_visited(port))
		port->peer->calm = false;
}

static void doubt(struct ibf_port *port)
{
	unsettle(port);
	ibf_inspection_doubt_link(port);
}

void ibf_store_sample(struct ibf_sweep *sweep, struct ibf_port *port,
		      const struct ibf_sample *sample)
{
	struct ibf_counters *counters = &port->view.counters;
	const u64 *before = counters->reading.value, *now = sample->reading.value;
	bool reset = was_reset(before, now);

	lockdep_assert_held_write(&sweep->topo->view.lock);

	/* Hosts clear theirs with each boot. */
	if (reset && ibf_is_switch(port->node))
		sweep->errors_cleared |= errors_were_cleared(before, now);

	/* Readings of different widths are not one series. */
	if (!memcmp(&counters->layout, sample->layout, sizeof(counters->layout))) {
		if (reset || is_suspect(counters, now))
			doubt(port);
		/* The next round will measure from the same reading. */
		if (!store_gains(&counters->gains, before, now)) {
			unsettle(port);
			return;
		}
		counters->gain_span_us = ktime_us_delta(sample->read_at, counters->read_at);
	} else {
		doubt(port);
		counters->layout = *sample->layout;
		counters->gain_span_us = 0;
		ibf_topology_mark_unsynced(sweep->topo, port->node);
	}
	ibf_store_link_downed(sweep, port, sample);
	if (reset && port->num)
		ibf_trigger_port(sweep, port, IBF_WANT_LOOK, false);
	/* Nothing else tells that the observer's own switch was off. */
	if (reset && ibf_port_faces_root(port))
		ibf_outages_excuse(&port->history.outages, sample->epoch);
	counters->reading = sample->reading;
	counters->read_at = sample->read_at;
}

/* Only link_downed can tell that there was none before we came. */
bool ibf_port_may_have_had_cable(const struct ibf_port *port)
{
	return port->peer || port->had_cable || port->fell_before || !port->downs_row;
}

static bool can_count(const struct ibf_port *port)
{
	const struct ibf_counters *counters = &port->view.counters;

	return counters->status == IB_FABRIC_PMA_OK &&
	       !test_bit(LINK_DOWNED, counters->reading.saturated) &&
	       !test_bit(RECOVERIES, counters->reading.saturated);
}

/* Will a round notice if its link, as last read, falls or trains anew? One end may not. */
bool ibf_port_is_watched(const struct ibf_port *port)
{
	return port->calm && can_count(port) &&
	       (ibf_port_is_visited(port->peer) || can_count(port->peer));
}
