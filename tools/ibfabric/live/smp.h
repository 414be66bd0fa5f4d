/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Directed-route Gets along the routes that the module has cached. Most replies
 * carry no GUID, so a route is proved with NodeInfo before it is first used.
 */
#ifndef IBFABRIC_LIVE_SMP_H
#define IBFABRIC_LIVE_SMP_H

#include "live/keys.h"

#define SMP_DATA_SIZE	64

enum smp_result {
	SMP_OK,
	SMP_SILENT,
	SMP_REFUSED,		/* an error status, or a reply to another request */
	SMP_MOVED,		/* another device is at the end of the route */
	SMP_NO_ROUTE,
	SMP_SKIPPED,		/* nothing else answered, so it was not asked */
	NUM_SMP_RESULTS
};

/* Of a failure: a word for scripts, and the cause for people. */
const char *smp_result_name(enum smp_result result);
const char *smp_result_text(enum smp_result result);

/**
 * struct smp_read - consecutive blocks of one attribute
 * @port: an end port, or any port of a switch
 * @data: gets @count * SMP_DATA_SIZE bytes
 * @attr: the attribute
 * @first: modifier of the first block
 * @count: replies to get
 * @positions: if not 0, each block is asked for this many times, counting in bits 31:28
 * @result: SMP_OK if all of @data is good
 */
struct smp_read {
	const struct port *port;
	u8 *data;
	u16 attr;
	u32 first, count, positions;
	enum smp_result result;
};

struct smp;

/* NULL, with errno, if the umad device cannot be used. @m_key is for ports not in @keys. */
struct smp *smp_open(const struct fabric *f, const struct keys *keys, u64 m_key,
		     unsigned int timeout_ms);
void smp_close(struct smp *smp);
/* Several at once, but one at a time to a node. @what names them in the progress line. */
void smp_run(struct smp *smp, struct smp_read *reads, size_t count, const char *what);

/* The port that answers for @p: itself, or port 0 of a switch. */
static inline const struct port *smp_end_port(const struct port *p)
{
	return node_is_switch(p->node) ? p->node->ports : p;
}

#endif
