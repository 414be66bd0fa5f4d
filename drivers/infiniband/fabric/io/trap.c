// SPDX-License-Identifier: GPL-2.0
/* Nothing depends on this working: without Reports, polling goes on as it was. */
#include "io/trap.h"

/* An SM that restarted has forgotten us, and the event that says so can be lost. */
#define RENEW_MS		60000
#define FIRST_WAIT_MS		250
#define SILENT_AFTER		3

static bool is_wanted(const struct ibf_trap *trap)
{
	return ibf_config(trap->config, traps);
}

static void set_status(struct ibf_trap *trap, enum ib_fabric_traps status)
{
	WRITE_ONCE(trap->stats->traps, status);
}

static bool is_accepted(const struct ibf_trap *trap)
{
	return trap->stats->traps == IB_FABRIC_TRAPS_ACTIVE ||
	       trap->stats->traps == IB_FABRIC_TRAPS_LIMITED;
}

/* The SA accepts a limited member too, but tells it only of ports that it can talk to. */
static void note_accepted(struct ibf_trap *trap)
{
	u64 refresh_ms = (u64)ibf_config(trap->config, refresh_interval_s) * MSEC_PER_SEC;

	set_status(trap, ibf_is_limited_member(&trap->port) ? IB_FABRIC_TRAPS_LIMITED :
							      IB_FABRIC_TRAPS_ACTIVE);
	trap->failures = 0;
	trap->due = ktime_add_ms(ktime_get(), min_t(u64, RENEW_MS, refresh_ms));
}

/* Handles one datagram, if one has come. @msg tells whether it was a Report. */
bool ibf_trap_receive(struct ibf_trap *trap, struct ibf_sa_message *msg)
{
	if (!trap->sub || !is_wanted(trap) || !ibf_subscription_receive(trap->sub, msg))
		return false;

	if (msg->kind == IBF_SA_REPORT)
		atomic64_inc(&trap->stats->reports);
	else if (msg->kind == IBF_SA_ACCEPTED)
		note_accepted(trap);
	else if (msg->kind == IBF_SA_REFUSED)
		set_status(trap, IB_FABRIC_TRAPS_REFUSED);
	return true;
}

static enum ib_fabric_traps subscribe(struct ibf_trap *trap)
{
	enum ib_fabric_traps status;

	if (!trap->port.device)
		return IB_FABRIC_TRAPS_UNAVAILABLE;
	status = ibf_subscribe(&trap->sub, &trap->port, trap->kick);
	if (status != IB_FABRIC_TRAPS_SUBSCRIBING)
		return status;
	if (trap->stats->traps == IB_FABRIC_TRAPS_REFUSED)
		return IB_FABRIC_TRAPS_REFUSED;
	if (trap->failures >= SILENT_AFTER)
		return IB_FABRIC_TRAPS_SILENT;
	return is_accepted(trap) ? trap->stats->traps : IB_FABRIC_TRAPS_SUBSCRIBING;
}

static void reset(struct ibf_trap *trap, enum ib_fabric_traps status)
{
	trap->due = 0;
	trap->failures = 0;
	set_status(trap, status);
}

static void drop_subscription(struct ibf_trap *trap)
{
	ibf_subscription_free(trap->sub);
	trap->sub = NULL;
}

/* Returns when to call it again. */
ktime_t ibf_trap_maintain(struct ibf_trap *trap, ktime_t now)
{
	unsigned int wait_ms = min(FIRST_WAIT_MS << trap->failures, RENEW_MS);

	if (!is_wanted(trap)) {
		if (trap->sub && ibf_subscription_cancel(trap->sub))
			drop_subscription(trap);
		reset(trap, IB_FABRIC_TRAPS_OFF);
		return trap->sub ? trap->sub->cancel_at : KTIME_MAX;
	}
	if (is_accepted(trap) && ibf_ud_is_broken(trap->sub->ud))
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
	reset(trap, is_wanted(trap) ? IB_FABRIC_TRAPS_SUBSCRIBING : IB_FABRIC_TRAPS_OFF);
}

/* Takes over @sub, if @port has one left from an earlier time. */
void ibf_trap_start(struct ibf_trap *trap, const struct ibf_local_port *port, struct ibf_kick kick,
		    struct ibf_subscription *sub)
{
	trap->port = *port;
	trap->kick = kick;
	trap->sub = sub;
	if (sub)
		ibf_ud_set_kick(sub->ud, kick);
	ibf_trap_renew(trap);
}

/* Returns the subscription if the SA may still hold it. The caller must give it another kick. */
struct ibf_subscription *ibf_trap_stop(struct ibf_trap *trap)
{
	struct ibf_subscription *left;

	if (trap->sub && ibf_subscription_cancel_sync(trap->sub))
		drop_subscription(trap);
	left = trap->sub;
	trap->sub = NULL;
	reset(trap, is_wanted(trap) ? IB_FABRIC_TRAPS_NO_SM : IB_FABRIC_TRAPS_OFF);
	return left;
}

/* @trap is zeroed. */
void ibf_trap_init(struct ibf_trap *trap, const struct ibf_config *config, struct ibf_stats *stats)
{
	trap->config = config;
	trap->stats = stats;
	ibf_trap_stop(trap);
}
