/* SPDX-License-Identifier: GPL-2.0 */
/* The subscription at the SA, through which the SM tells where to look. */
#ifndef IBF_TRAP_H
#define IBF_TRAP_H

#include "io/ud.h"
#include "util/config.h"
#include "wire/sa.h"
#include "wire/stats.h"

/**
 * struct ibf_trap - the fabric's worker owns all of it
 * @config: the parameters
 * @stats: where its status and the number of Reports are shown
 * @port: the local port that has QP1
 * @kick: wakes the worker
 * @ud: the QP, while there is one
 * @pkey_index: the QP's
 * @due: when to subscribe, again or anew
 * @tid: of the first request of the current attempt
 * @leaving: that attempt is to unsubscribe
 * @unconfirmed: mask of the requests of that attempt that the SA has not accepted
 * @failures: attempts in a row that were not accepted
 */
struct ibf_trap {
	const struct ibf_config *config;
	struct ibf_stats *stats;
	struct ibf_local_port port;
	struct ibf_kick kick;
	struct ibf_ud *ud;
	u16 pkey_index;
	ktime_t due;
	u32 tid;
	bool leaving;
	u8 unconfirmed, failures;
};

void ibf_trap_init(struct ibf_trap *trap, const struct ibf_config *config, struct ibf_stats *stats);
void ibf_trap_start(struct ibf_trap *trap, const struct ibf_local_port *port, struct ibf_kick kick);
void ibf_trap_stop(struct ibf_trap *trap);
void ibf_trap_renew(struct ibf_trap *trap);
bool ibf_trap_receive(struct ibf_trap *trap, struct ibf_sa_message *msg);
ktime_t ibf_trap_maintain(struct ibf_trap *trap, ktime_t now);

#endif
