/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The MAD engine: agents, windows and retries. One thread at a time may call
 * it, and queries complete only inside those calls.
 */
#ifndef IBF_ENGINE_H
#define IBF_ENGINE_H

#include "io/port.h"
#include "util/config.h"
#include "wire/stats.h"
#include "wire/transport.h"

struct ibf_transport *ibf_engine_open(const struct ibf_local_port ports[IBF_LANES],
				      const struct ibf_config *config, struct ibf_stats *stats,
				      struct ibf_kick kick);
void ibf_engine_close(struct ibf_transport *t);
void ibf_engine_collect(struct ibf_transport *t);
ktime_t ibf_engine_deadline(struct ibf_transport *t);

#endif
