/* SPDX-License-Identifier: GPL-2.0 */
/* One Get and its answer: all that passes between a pass and the MAD engine. */
#ifndef IBF_QUERY_H
#define IBF_QUERY_H

#include <linux/types.h>

#define IBF_MAD_SIZE	256
#define IBF_DATA_OFFSET	64
#define IBF_MAX_HOPS	63

struct ibf_node;

/* A directed route: the port by which to leave each node, the local one first. */
struct ibf_route {
	u8 hops;
	u8 path[IBF_MAX_HOPS];
};

/* Where a LID-routed MAD goes. SMPs use only the LID. */
struct ibf_address {
	u32 qpn;
	u16 lid;
	u16 pkey;
	u8 sl;
};

enum ibf_channel {
	IBF_SMP_DIRECTED,
	IBF_SMP_BY_LID,
	IBF_PMA,
};

/* How long to keep asking, in units of timeout_ms. */
enum ibf_patience {
	IBF_WAIT_FULL,		/* retries + 1 */
	IBF_WAIT_MOST,		/* one fewer: the caller makes the last try itself */
	IBF_WAIT_BRIEF,		/* one */
};

enum ibf_result {
	IBF_OK,
	IBF_TIMEOUT,
	IBF_BUSY,
	IBF_REDIRECT,
	IBF_UNSUPPORTED,
	IBF_REFUSED,
	IBF_MALFORMED,
	IBF_UNSENT,		/* our own device failed: no news about the fabric */
};

/**
 * struct ibf_query - one Get
 * @channel: how it travels
 * @patience: how long to retry
 * @attr: attribute ID
 * @modifier: attribute modifier
 * @port: the port that it is about; PortSelect of a PMA query
 * @step: for @complete's own use
 * @route: of a directed SMP
 * @to: address of any other MAD
 * @node: the node that it counts against, if the destination is known
 * @owner: for @complete's own use
 * @abandoned: if it turns true, there is no point in another try
 * @complete: called once, from the fabric's worker
 * @result: how it ended
 * @retried: the answer took more than one try
 * @reply: the whole MAD. It may hold the M_Key, so never show it.
 */
struct ibf_query {
	enum ibf_channel channel;
	enum ibf_patience patience;
	u16 attr;
	u32 modifier;
	u8 port;
	u8 step;
	struct ibf_route route;
	struct ibf_address to;
	struct ibf_node *node;
	void *owner;
	const bool *abandoned;
	void (*complete)(struct ibf_query *q);

	enum ibf_result result;
	bool retried;
	u8 reply[IBF_MAD_SIZE] __aligned(8);
};

static inline const u8 *ibf_query_data(const struct ibf_query *q)
{
	return q->reply + IBF_DATA_OFFSET;
}

#endif
