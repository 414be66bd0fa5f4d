/* SPDX-License-Identifier: GPL-2.0 */
/* Queries to the devices, with an account of what stayed unread. */
#ifndef IBFABRIC_LIVE_LIVE_H
#define IBFABRIC_LIVE_LIVE_H

#include "live/smp.h"

struct live_options {
	u64 m_key;
	u64 timeout_ms;
	smp_watch_fn *watch;
};

extern struct live_options live_opts;

struct live {
	struct fabric *fabric;
	struct smp *smp;		/* NULL: no access, and @error says why */
	struct keys keys;
	char *error;
	u8 *failure;			/* by port_index() of an end port: enum smp_result */
	size_t failures;
	bool cut_short;			/* for a reason that the command has given itself */
};

/* False without access to the umad device; it must be closed all the same. */
bool live_open(struct live *live, struct fabric *f);
void live_close(struct live *live);
/* Enter a failure of the device that has @p in the account. */
void live_fail(struct live *live, const struct port *p, enum smp_result result);
/* smp_run(), with each failure entered in the account. */
void live_read(struct live *live, struct smp_read *reads, size_t count, const char *what);
/* Bring the states of these ports up to date: the cache can be a sweep behind. */
void live_read_states(struct live *live, struct port **ports, size_t count);

static inline bool live_complete(const struct live *live)
{
	return !live->error && !live->failures && !live->cut_short;
}

static inline bool lives_complete(const struct live *lives, size_t count)
{
	while (count && live_complete(&lives[count - 1]))
		count--;
	return !count;
}

/* Why an end port stayed unread; SMP_OK if it did not. */
static inline enum smp_result live_failure(const struct live *live, const struct port *p)
{
	return live->failure[port_index(p)];
}

#endif
