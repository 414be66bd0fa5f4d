/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QP, and what the SA may hold for it. OpenSM keeps the subscriptions of a
 * port that it has lost, and ends one only at the request of the same QP. So
 * the QP must outlive an outage, and keep its number. For one thread at a time.
 */
#ifndef IBF_SUBSCRIPTION_H
#define IBF_SUBSCRIPTION_H

#include <rdma/ib_fabric.h>

#include "io/ud.h"
#include "wire/sa.h"

/**
 * struct ibf_subscription - to all the traps that the module follows
 * @entry: in its local port's list, while no fabric uses it
 * @port: the local port that has QP1
 * @ud: the QP
 * @pkey_index: the QP's
 * @tid: of the request for the first trap
 * @held: mask of the traps that the SA may have on record
 * @unconfirmed: mask of those that it has not accepted in the current attempt
 * @cancelling: the current attempt is to unsubscribe
 * @cancel_at: when to repeat that
 * @cancel_wait_ms: and the pause after it
 */
struct ibf_subscription {
	struct list_head entry;
	struct ibf_local_port port;
	struct ibf_ud *ud;
	u16 pkey_index;
	u32 tid;
	u8 held, unconfirmed;
	bool cancelling;
	ktime_t cancel_at;
	unsigned int cancel_wait_ms;
};

enum ib_fabric_traps ibf_subscribe(struct ibf_subscription **sub,
				   const struct ibf_local_port *port, struct ibf_kick kick);
bool ibf_subscription_receive(struct ibf_subscription *sub, struct ibf_sa_message *msg);
bool ibf_subscription_cancel(struct ibf_subscription *sub);
bool ibf_subscription_cancel_sync(struct ibf_subscription *sub);
void ibf_subscription_free(struct ibf_subscription *sub);

#endif
