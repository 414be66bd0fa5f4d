/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gets along the routes that the module has cached, or of NVIDIA's vendor class by LID.
 * Most replies carry no GUID, so a route or LID is proved with NodeInfo before its first use.
 */
#ifndef IBFABRIC_LIVE_SMP_H
#define IBFABRIC_LIVE_SMP_H

#include "live/keys.h"

#define SMP_DATA_SIZE		64
#define VENDOR_DATA_SIZE	224
#define REQUEST_SIZE		12

enum smp_result {
	SMP_OK,
	SMP_SILENT,
	SMP_REFUSED,		/* an error status, or a reply to another request */
	SMP_MOVED,		/* another device is at the end of the route */
	SMP_NO_ROUTE,
	SMP_SKIPPED,		/* nothing else answered, so it was not asked */
	SMP_NONSENSE,		/* too short, or impossible */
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
 * @status: of the reply, with SMP_REFUSED
 * @by_lid: of the vendor class, whose blocks have VENDOR_DATA_SIZE bytes
 * @request: the first bytes of the request's data
 */
struct smp_read {
	const struct port *port;
	u8 *data;
	u16 attr;
	u32 first, count, positions;
	enum smp_result result;
	u16 status;
	bool by_lid;
	u8 request[REQUEST_SIZE];
};

struct smp;

/* Is shown each request and reply, with no key in it. @length is 0 if no reply came. */
typedef void smp_watch_fn(const struct port *p, const u8 *mad, size_t length);

/* NULL, with errno, if the umad device cannot be used. @m_key is for ports not in @keys. */
struct smp *smp_open(const struct fabric *f, const struct keys *keys, u64 m_key,
		     unsigned int timeout_ms, smp_watch_fn *watch);
void smp_close(struct smp *smp);
/*
 * Several at once, but one at a time to a node. All or none of them go by LID. @what
 * names them beside the progress bar.
 */
void smp_run(struct smp *smp, struct smp_read *reads, size_t count, const char *what);

/* The port that answers for @p: itself, or port 0 of a switch. */
static inline const struct port *smp_end_port(const struct port *p)
{
	return node_is_switch(p->node) ? p->node->ports : p;
}

#endif
