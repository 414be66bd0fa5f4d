// SPDX-License-Identifier: GPL-2.0
/* Nothing depends on this working: without Reports, polling goes on as it was. */
#include <linux/delay.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_fabric.h>

#include "io/trap.h"

/* An SM that restarted has forgotten us, and the event that says so can be lost. */
#define RENEW_MS		60000
#define FIRST_WAIT_MS		250
#define SILENT_AFTER		3
#define UNSUBSCRIBE_TRIES	3
#define UNSUBSCRIBE_WAIT_MS	100

static const u16 wanted_traps[] = { IBF_TRAP_LINK_STATE, IBF_TRAP_GID_IN, IBF_TRAP_GID_OUT };

#define NR_TRAPS	ARRAY_SIZE(wanted_traps)

static bool is_wanted(const struct ibf_trap *trap)
{
	return ibf_config(trap->config, traps);
}

static void set_status(struct ibf_trap *trap, enum ib_fabric_traps status)
{
	WRITE_ONCE(trap->stats->traps, status);
}

static void send_informs(struct ibf_trap *trap, bool subscribe)
{
	u8 mad[IBF_MAD_SIZE] __aligned(8);
	unsigned int i;

	trap->tid += NR_TRAPS;
	trap->leaving = !subscribe;
	trap->unconfirmed = GENMASK(NR_TRAPS - 1, 0);
	for (i = 0; i < NR_TRAPS; i++) {
		ibf_sa_inform(mad, trap->tid + i, wanted_traps[i], ibf_ud_qpn(trap->ud), subscribe);
		ibf_ud_send(trap->ud, mad);
	}
}

static void take_response(struct ibf_trap *trap, const struct ibf_sa_message *msg)
{
	u32 i = lower_32_bits(msg->tid) - trap->tid;
	u64 refresh_ms;

	if (i >= NR_TRAPS || !(trap->unconfirmed & BIT(i)))
		return;
	/* The SA refuses to end a subscription that it no longer has. */
	if (msg->kind == IBF_SA_REFUSED && !trap->leaving) {
		set_status(trap, IB_FABRIC_TRAPS_REFUSED);
		return;
	}

	trap->unconfirmed &= ~BIT(i);
	if (trap->unconfirmed || trap->leaving)
		return;
	set_status(trap, IB_FABRIC_TRAPS_ACTIVE);
	trap->failures = 0;
	refresh_ms = (u64)ibf_config(trap->config, refresh_interval_s) * MSEC_PER_SEC;
	trap->due = ktime_add_ms(ktime_get(), min_t(u64, RENEW_MS, refresh_ms));
}

/* Handles one datagram, if one has come. @msg tells whether it was a Report. */
bool ibf_trap_receive(struct ibf_trap *trap, struct ibf_sa_message *msg)
{
	u8 mad[IBF_MAD_SIZE] __aligned(8), response[IBF_MAD_SIZE] __aligned(8);

	if (!trap->ud || !ibf_ud_receive(trap->ud, mad))
		return false;

	ibf_sa_decode(mad, msg);
	if (msg->kind == IBF_SA_REPORT) {
		atomic64_inc(&trap->stats->reports);
		ibf_sa_report_response(response, mad);
		ibf_ud_send(trap->ud, response);
	} else if (msg->kind == IBF_SA_ACCEPTED || msg->kind == IBF_SA_REFUSED) {
		take_response(trap, msg);
	}
	return true;
}

static bool find_sm(struct ibf_trap *trap, struct ib_port_attr *attr)
{
	return !ib_query_port(trap->port.device, trap->port.num, attr) &&
	       attr->state == IB_PORT_ACTIVE && ibf_lid_is_unicast(attr->sm_lid);
}

static bool try_unsubscribe(struct ibf_trap *trap)
{
	ktime_t deadline = ktime_add_ms(ktime_get(), UNSUBSCRIBE_WAIT_MS);
	struct ibf_sa_message msg;

	send_informs(trap, false);
	while (trap->unconfirmed && ktime_before(ktime_get(), deadline))
		if (!ibf_trap_receive(trap, &msg))
			usleep_range(500, 1000);
	return !trap->unconfirmed;
}

/* An SM drops the subscriptions of a port that it has lost, so those need no word. */
static void unsubscribe(struct ibf_trap *trap)
{
	unsigned int tries = UNSUBSCRIBE_TRIES;
	struct ib_port_attr attr;

	if (!trap->ud)
		return;
	if (!ibf_ud_is_broken(trap->ud) && find_sm(trap, &attr))
		while (tries-- && !try_unsubscribe(trap))
			;
	ibf_ud_close(trap->ud);
	trap->ud = NULL;
}

static enum ib_fabric_traps subscribe(struct ibf_trap *trap)
{
	struct ib_port_attr attr;
	struct ibf_ud *ud;
	u16 pkey_index;

	if (!trap->port.device)
		return IB_FABRIC_TRAPS_UNAVAILABLE;
	if (!find_sm(trap, &attr) ||
	    ib_find_cached_pkey(trap->port.device, trap->port.num, IB_DEFAULT_PKEY_FULL,
				&pkey_index))
		return IB_FABRIC_TRAPS_NO_SM;

	if (trap->ud && (ibf_ud_is_broken(trap->ud) || trap->pkey_index != pkey_index))
		unsubscribe(trap);
	if (!trap->ud) {
		ud = ibf_ud_open(&trap->port, pkey_index, trap->kick);
		if (IS_ERR(ud))
			return IB_FABRIC_TRAPS_UNAVAILABLE;
		trap->ud = ud;
		trap->pkey_index = pkey_index;
		set_status(trap, IB_FABRIC_TRAPS_SUBSCRIBING);
	}
	if (ibf_ud_aim(trap->ud, attr.sm_lid, attr.sm_sl))
		return IB_FABRIC_TRAPS_UNAVAILABLE;

	/* The SA takes a repeated subscription for the one that it has. */
	send_informs(trap, true);
	if (trap->stats->traps == IB_FABRIC_TRAPS_REFUSED)
		return IB_FABRIC_TRAPS_REFUSED;
	if (trap->failures >= SILENT_AFTER)
		return IB_FABRIC_TRAPS_SILENT;
	return trap->stats->traps == IB_FABRIC_TRAPS_ACTIVE ? IB_FABRIC_TRAPS_ACTIVE :
							      IB_FABRIC_TRAPS_SUBSCRIBING;
}

/* Returns when to call it again. */
ktime_t ibf_trap_maintain(struct ibf_trap *trap, ktime_t now)
{
	unsigned int wait_ms = min(FIRST_WAIT_MS << trap->failures, RENEW_MS);

	if (!is_wanted(trap)) {
		ibf_trap_stop(trap);
		return KTIME_MAX;
	}
	if (trap->stats->traps == IB_FABRIC_TRAPS_ACTIVE && ibf_ud_is_broken(trap->ud))
		trap->due = 0;
	if (ktime_before(now, trap->due))
		return trap->due;

	set_status(trap, subscribe(trap));
	trap->failures += wait_ms < RENEW_MS;
	trap->due = ktime_add_ms(now, wait_ms);
	return trap->due;
}

/* The SM, our LID or our P_Keys may have changed. */
void ibf_trap_renew(struct ibf_trap *trap)
{
	trap->due = 0;
	trap->failures = 0;
	set_status(trap, is_wanted(trap) ? IB_FABRIC_TRAPS_SUBSCRIBING : IB_FABRIC_TRAPS_OFF);
}

void ibf_trap_start(struct ibf_trap *trap, const struct ibf_local_port *port, struct ibf_kick kick)
{
	trap->port = *port;
	trap->kick = kick;
	ibf_trap_renew(trap);
}

void ibf_trap_stop(struct ibf_trap *trap)
{
	unsubscribe(trap);
	trap->due = 0;
	trap->failures = 0;
	set_status(trap, is_wanted(trap) ? IB_FABRIC_TRAPS_NO_SM : IB_FABRIC_TRAPS_OFF);
}

/* @trap is zeroed. */
void ibf_trap_init(struct ibf_trap *trap, const struct ibf_config *config, struct ibf_stats *stats)
{
	trap->config = config;
	trap->stats = stats;
	ibf_trap_stop(trap);
}
