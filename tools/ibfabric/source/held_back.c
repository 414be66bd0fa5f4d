// SPDX-License-Identifier: GPL-2.0
#include "source/decode.h"
#include "source/held_back.h"
#include "source/netlink.h"

struct uevent {
	struct event event;
	char *lines;
};

struct reader {
	u64 overflow_seq;
	struct uevent *uevents;
	size_t count;
	u32 dropped;
	bool found;
};

static void forget(struct reader *r)
{
	while (r->count)
		free(r->uevents[--r->count].lines);
	free(r->uevents);
	r->uevents = NULL;
}

/* The module ends each variable with a NUL. */
static char *lines_new(const struct nlattr *attr)
{
	size_t len = mnl_attr_get_payload_len(attr);
	char *lines = memcpy(xcalloc(len + 1, 1), mnl_attr_get_payload(attr), len);

	while (len--)
		lines[len] = lines[len] ?: '\n';
	return lines;
}

static void take(const struct nlmsghdr *nlh, void *data)
{
	struct reader *r = data;
	struct event e = {};
	const struct nlattr *attr = decode_event(nlh, &e);

	if (e.type == IB_FABRIC_EVENT_OVERFLOW && e.seq == r->overflow_seq) {
		r->found = true;
		r->dropped = e.dropped;
	}
	if (e.seq >= r->overflow_seq)
		return;
	if (e.type == IB_FABRIC_EVENT_OVERFLOW)
		forget(r);
	if (attr)
		*array_push(r->uevents, r->count) = (struct uevent){ e, lines_new(attr) };
}

void held_back_read(struct fabric *f, u64 overflow_seq,
		    void (*each)(struct fabric *f, const struct event *e, const char *lines))
{
	struct reader r = { .overflow_seq = overflow_seq };

	netlink_dump(IB_FABRIC_CMD_GET_UEVENT, f->index, false, take, &r);
	if (!r.found)
		die("%s remembers no overflow with IB_SEQ=%" PRIu64, f->name, overflow_seq);
	if (r.count < r.dropped)
		warning("%zu of the %u events are no longer remembered", r.dropped - r.count,
			r.dropped);
	for (size_t i = 0; i < r.count; i++)
		each(f, &r.uevents[i].event, r.uevents[i].lines);
	forget(&r);
}
