// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/slab.h>

#include "io/subscription.h"
#include "wire/query.h"

#define SYNC_TRIES		3
#define SYNC_WAIT_MS		100
#define FIRST_CANCEL_WAIT_MS	1000U
#define MAX_CANCEL_WAIT_MS	60000U
#define RECEIVES_PER_CANCEL	64

static const u16 traps[] = {
	IBF_TRAP_LINK_STATE, IBF_TRAP_GID_IN, IBF_TRAP_GID_OUT, IBF_TRAP_LOCAL_CHANGE,
};

#define NR_TRAPS	ARRAY_SIZE(traps)

struct sa_path {
	u16 lid, pkey_index;
	u8 sl;
};

static bool find_sa(const struct ibf_local_port *port, struct sa_path *path)
{
	struct ib_port_attr attr;

	if (ib_query_port(port->device, port->num, &attr) || attr.state != IB_PORT_ACTIVE ||
	    !ibf_lid_is_unicast(attr.sm_lid))
		return false;
	path->lid = attr.sm_lid;
	path->sl = attr.sm_sl;
	return !ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL,
				    &path->pkey_index);
}

static bool aim(struct ibf_subscription *sub, const struct sa_path *path)
{
	if ((ibf_ud_is_broken(sub->ud) || sub->pkey_index != path->pkey_index) &&
	    ibf_ud_restart(sub->ud, path->pkey_index))
		return false;
	sub->pkey_index = path->pkey_index;
	return !ibf_ud_aim(sub->ud, path->lid, path->sl);
}

static void send_informs(struct ibf_subscription *sub)
{
	u8 mad[IBF_MAD_SIZE] __aligned(8);
	unsigned int i;

	for (i = 0; i < NR_TRAPS; i++) {
		if (!(sub->held & BIT(i)))
			continue;
		ibf_sa_inform(mad, sub->tid + i, traps[i], ibf_ud_qpn(sub->ud), !sub->cancelling);
		ibf_ud_send(sub->ud, mad);
	}
}

static struct ibf_subscription *create(const struct ibf_local_port *port, u16 pkey_index,
				       struct ibf_kick kick)
{
	struct ibf_subscription *sub = kzalloc(sizeof(*sub), GFP_KERNEL);

	if (!sub)
		return NULL;
	sub->port = *port;
	sub->pkey_index = pkey_index;
	sub->ud = ibf_ud_open(port, pkey_index, kick);
	if (!IS_ERR(sub->ud))
		return sub;
	kfree(sub);
	return NULL;
}

/**
 * ibf_subscribe() - ask the SA, which takes a repeated subscription for the one that it has
 * @sub: created if it is NULL
 * @port: from where
 * @kick: for a new one: called when a datagram has come
 *
 * Return: IB_FABRIC_TRAPS_SUBSCRIBING, or why nothing was sent.
 */
enum ib_fabric_traps ibf_subscribe(struct ibf_subscription **sub,
				   const struct ibf_local_port *port, struct ibf_kick kick)
{
	struct ibf_subscription *s;
	struct sa_path path;

	if (!find_sa(port, &path))
		return IB_FABRIC_TRAPS_NO_SM;
	s = *sub ?: create(port, path.pkey_index, kick);
	*sub = s;
	if (!s || !aim(s, &path))
		return IB_FABRIC_TRAPS_UNAVAILABLE;

	s->tid += NR_TRAPS;
	s->cancelling = false;
	s->held = GENMASK(NR_TRAPS - 1, 0);
	s->unconfirmed = s->held;
	send_informs(s);
	return IB_FABRIC_TRAPS_SUBSCRIBING;
}

/* Returns whether the answer decides an attempt to subscribe. */
static bool take_answer(struct ibf_subscription *sub, const struct ibf_sa_message *msg)
{
	u32 i = lower_32_bits(msg->tid) - sub->tid;

	if (i >= NR_TRAPS)
		return false;
	/* The SA refuses to end a subscription that it does not have. */
	if (sub->cancelling)
		sub->held &= ~BIT(i);
	if (sub->cancelling || !(sub->unconfirmed & BIT(i)))
		return false;
	if (msg->kind == IBF_SA_REFUSED)
		return true;
	sub->unconfirmed &= ~BIT(i);
	return !sub->unconfirmed;
}

/* Handles one datagram, if one has come. IBF_SA_ACCEPTED in @msg stands for all traps. */
bool ibf_subscription_receive(struct ibf_subscription *sub, struct ibf_sa_message *msg)
{
	u8 mad[IBF_MAD_SIZE] __aligned(8), response[IBF_MAD_SIZE] __aligned(8);

	if (!ibf_ud_receive(sub->ud, mad))
		return false;

	ibf_sa_decode(mad, msg);
	if (msg->kind == IBF_SA_REPORT) {
		ibf_sa_report_response(response, mad);
		ibf_ud_send(sub->ud, response);
	} else if ((msg->kind == IBF_SA_ACCEPTED || msg->kind == IBF_SA_REFUSED) &&
		   !take_answer(sub, msg)) {
		msg->kind = IBF_SA_OTHER;
	}
	return true;
}

/* All tries have the same TIDs, so that the answers of a slow SA count. */
static bool send_cancel(struct ibf_subscription *sub)
{
	struct sa_path path;

	if (!sub->cancelling) {
		sub->cancelling = true;
		sub->tid += NR_TRAPS;
		sub->cancel_wait_ms = FIRST_CANCEL_WAIT_MS;
	}
	sub->cancel_at = ktime_add_ms(ktime_get(), sub->cancel_wait_ms);
	if (!find_sa(&sub->port, &path) || !aim(sub, &path))
		return false;
	send_informs(sub);
	return true;
}

/* Never waits. Returns true once the SA holds nothing; else call it at a kick, and at cancel_at. */
bool ibf_subscription_cancel(struct ibf_subscription *sub)
{
	unsigned int left = RECEIVES_PER_CANCEL;
	struct ibf_sa_message msg;

	while (left-- && ibf_subscription_receive(sub, &msg))
		;
	if (sub->held && (!sub->cancelling || !ktime_before(ktime_get(), sub->cancel_at))) {
		send_cancel(sub);
		sub->cancel_wait_ms = min(2 * sub->cancel_wait_ms, MAX_CANCEL_WAIT_MS);
	}
	return !sub->held;
}

/* The same, but it gives an SA that can be reached a moment to answer. */
bool ibf_subscription_cancel_sync(struct ibf_subscription *sub)
{
	unsigned int tries = SYNC_TRIES;
	struct ibf_sa_message msg;

	while (sub->held && tries-- && send_cancel(sub)) {
		ktime_t deadline = ktime_add_ms(ktime_get(), SYNC_WAIT_MS);

		while (sub->held && ktime_before(ktime_get(), deadline))
			if (!ibf_subscription_receive(sub, &msg))
				usleep_range(500, 1000);
	}
	return !sub->held;
}

void ibf_subscription_free(struct ibf_subscription *sub)
{
	ibf_ud_close(sub->ud);
	kfree(sub);
}
