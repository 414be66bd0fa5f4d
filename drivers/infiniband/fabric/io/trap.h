/* SPDX-License-Identifier: GPL-2.0 */
/* The subscription at the SA, through which the SM tells where to look. */
#ifndef IBF_TRAP_H
#define IBF_TRAP_H

#include "io/subscription.h"
#include "util/config.h"
#include "wire/stats.h"

/**
 * struct ibf_trap - the fabric's worker owns all of it
 * @config: the parameters
 * @stats: where its status and the number of Reports are shown
 * @port: the local port that has QP1
 * @kick: wakes the worker
 * @sub: NULL until there is an SA to ask
 * @due: when to subscribe, again or anew
 * @failures: attempts in a row that were not accepted
 */
struct ibf_trap {
	const struct ibf_config *config;
	struct ibf_stats *stats;
	struct ibf_local_port port;
	struct ibf_kick kick;
	struct ibf_subscription *sub;
	ktime_t due;
	u8 failures;
};

void ibf_trap_init(struct ibf_trap *trap, const struct ibf_config *config, struct ibf_stats *stats);
void ibf_trap_start(struct ibf_trap *trap, const struct ibf_local_port *port, struct ibf_kick kick,
		    struct ibf_subscription *sub);
struct ibf_subscription *ibf_trap_stop(struct ibf_trap *trap);
void ibf_trap_renew(struct ibf_trap *trap);
bool ibf_trap_receive(struct ibf_trap *trap, struct ibf_sa_message *msg);
ktime_t ibf_trap_maintain(struct ibf_trap *trap, ktime_t now);

#endif
