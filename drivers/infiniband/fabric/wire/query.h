/* SPDX-License-Identifier: GPL-2.0 */
/* One Get and its answer: all that passes between a pass and the MAD engine. */
#ifndef IBF_QUERY_H
#define IBF_QUERY_H

#include <linux/ktime.h>
#include <rdma/ib_smi.h>

#include "wire/attr.h"

#define IBF_MAD_SIZE	IB_MGMT_MAD_SIZE
#define IBF_DATA_OFFSET	offsetof(struct ib_smp, data)	/* a PMA's data too */
#define IBF_MAX_HOPS	(IB_SMP_MAX_PATH_HOPS - 1)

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

/* How long to keep asking, in units of timeout_ms. */
enum ibf_patience {
	IBF_WAIT_FULL,		/* retries + 1 */
	IBF_WAIT_MOST,		/* one fewer: the caller makes the last try itself */
	IBF_WAIT_BRIEF,		/* one */
};

/* As a query's lag_ms: wait as long as any slow node is given. */
#define IBF_MAX_LAG	U16_MAX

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
 * @attr: what it asks for
 * @patience: how long to retry
 * @lag_ms: how long the answer may take, if the node is slow; tries then wait longer
 * @modifier: attribute modifier
 * @port: the port that it is about; PortSelect of a PMA query
 * @route: of a directed SMP
 * @to: address of any other MAD
 * @from_guid: of the port that sends a directed SMP
 * @to_guid: of the port that should get an SMP, or 0. Both choose its M_Key.
 * @node: the node that it counts against, if the destination is known
 * @owner: for @complete's own use
 * @abandoned: if it turns true, there is no point in another try
 * @complete: called once, from the fabric's worker
 * @result: how it ended
 * @retried: the answer took more than one try
 * @late_ms: how long the answer took from the first try, if it was late; or else 0
 * @ended_at: when it ended
 * @reply: the whole MAD. It may hold the M_Key, so never show it.
 */
struct ibf_query {
	const struct ibf_attr *attr;
	enum ibf_patience patience;
	u16 lag_ms;
	u32 modifier;
	u8 port;
	struct ibf_route route;
	struct ibf_address to;
	u64 from_guid, to_guid;
	struct ibf_node *node;
	void *owner;
	const bool *abandoned;
	void (*complete)(struct ibf_query *q);

	enum ibf_result result;
	bool retried;
	u16 late_ms;
	ktime_t ended_at;
	u8 reply[IBF_MAD_SIZE] __aligned(8);
};

static inline bool ibf_lid_is_unicast(u16 lid)
{
	return lid && lid < be16_to_cpu(IB_MULTICAST_LID_BASE);
}

static inline const u8 *ibf_query_data(const struct ibf_query *q)
{
	return q->reply + IBF_DATA_OFFSET;
}

#endif
