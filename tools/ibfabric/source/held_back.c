// SPDX-License-Identifier: GPL-2.0
#include "source/decode.h"
#include "source/held_back.h"
#include "source/netlink.h"

struct reader {
	u64 overflow_seq;
	char **variables;
	size_t count;
	u32 events, dropped;
	bool found;
};

static void forget(struct reader *r)
{
	while (r->count)
		free(r->variables[--r->count]);
	free(r->variables);
	r->variables = NULL;
	r->events = 0;
}

static void take(const struct nlmsghdr *nlh, void *data)
{
	struct reader *r = data;
	struct event e = {};
	const struct nlattr *attr = decode_event(nlh, &e);
	const char *at, *end;

	if (e.type == IB_FABRIC_EVENT_OVERFLOW && e.seq == r->overflow_seq) {
		r->found = true;
		r->dropped = e.dropped;
	}
	if (e.seq >= r->overflow_seq)
		return;
	if (e.type == IB_FABRIC_EVENT_OVERFLOW)
		forget(r);
	if (!attr)
		return;

	at = mnl_attr_get_payload(attr);
	for (end = at + mnl_attr_get_payload_len(attr); at < end; at += strnlen(at, end - at) + 1)
		*array_push(r->variables, r->count) = must(strndup(at, end - at));
	*array_push(r->variables, r->count) = xstrdup("");
	r->events++;
}

void held_back_read(const struct fabric *f, u64 overflow_seq, int (*each)(const char *variable))
{
	struct reader r = { .overflow_seq = overflow_seq };

	netlink_dump(IB_FABRIC_CMD_GET_UEVENT, f->index, false, take, &r);
	if (!r.found)
		die("%s remembers no overflow with IB_SEQ=%" PRIu64, f->name, overflow_seq);
	if (r.events < r.dropped)
		warning("%u of the %u events are no longer remembered", r.dropped - r.events,
			r.dropped);
	for (size_t i = 0; i < r.count; i++)
		each(r.variables[i]);
	forget(&r);
}
