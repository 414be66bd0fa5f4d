// SPDX-License-Identifier: GPL-2.0
#include "source/decode.h"
#include "source/follow.h"
#include "source/load.h"
#include "source/netlink.h"

/* How soon it is noticed that the module is gone. */
#define IDLE_CHECK_MS 2000

struct received {
	struct event *events;		/* of all fabrics */
	size_t count;
	bool whole;
};

static void add_received(const struct nlmsghdr *nlh, void *data)
{
	struct received *received = data;

	decode_event(nlh, array_push(received->events, received->count));
}

static u64 last_seq(const struct fabric *f)
{
	return f->num_events ? f->events[f->num_events - 1].seq : f->events_before;
}

/* A fabric's number may be given out again. */
static const struct fabric *same_fabric(struct fabric *list, const struct fabric *f)
{
	for_each_fabric(other, list) {
		if (other->index == f->index && other->start_time_ms == f->start_time_ms)
			return other;
	}
	return NULL;
}

/* Give @f the events that follow those of @old. False if there is a gap. */
static bool take_received(struct fabric *f, const struct fabric *old,
			  const struct received *received)
{
	bool any = false;

	for (size_t i = 0; i < received->count; i++) {
		const struct event *e = &received->events[i];

		if (e->fabric != f->index)
			continue;
		if (e->seq > last_seq(f) + 1)
			return false;
		if (e->seq > last_seq(f))
			*array_push(f->events, f->num_events) = *e;
		any = true;
	}
	if (!received->whole)
		return last_seq(f) >= f->event_seq;
	/*
	 * What the module counted a whole wait ago is no longer on its way: it had
	 * no memory for the message, and there may be no later one to show the gap.
	 */
	return any || last_seq(f) >= old->event_seq;
}

static void take_ring(struct fabric *f)
{
	size_t kept = 0;

	fabric_load_events(f);
	for (size_t i = 0; i < f->num_events; i++) {
		if (f->events[i].seq > f->events_before)
			f->events[kept++] = f->events[i];
	}
	f->num_events = kept;
}

struct fabric *follow_begin(void)
{
	/* First, so that nothing falls between the ring and the socket. */
	netlink_listen();
	return fabrics_load(LOAD_EVENTS | LOAD_STARTING);
}

struct fabric *follow_next(struct fabric *batch)
{
	struct received received = {};
	struct fabric *list;

	received.whole = netlink_receive(IDLE_CHECK_MS, add_received, &received);
	list = fabrics_load(LOAD_SUMMARY | LOAD_STARTING);
	for_each_fabric(f, list) {
		const struct fabric *old = same_fabric(batch, f);

		f->events_before = old ? last_seq(old) : 0;
		if (!old || !take_received(f, old, &received))
			take_ring(f);
	}
	free(received.events);
	fabrics_free(batch);
	return list;
}
