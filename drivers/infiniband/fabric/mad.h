/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The MAD engine: agents, windows and retries. One thread at a time may call
 * these functions, and queries complete only inside those calls.
 */
#ifndef IBF_MAD_H
#define IBF_MAD_H

#include <linux/ktime.h>

#include "query.h"

struct ib_device;
struct ibf_mad;
struct ibf_stats;

/* SMPs and PMA queries have a QP, a window and perhaps a device each. */
enum ibf_lane {
	IBF_LANE_SMP,
	IBF_LANE_PMA,
	IBF_LANES,
};

struct ibf_local_port {
	struct ib_device *device;	/* NULL: this lane is not to be had */
	u32 num;
};

/* Asks for another run of the owner's worker. Called in any context. */
struct ibf_kick {
	void (*call)(void *owner);
	void *owner;
};

struct ibf_mad *ibf_mad_open(const struct ibf_local_port ports[IBF_LANES],
			     struct ibf_stats *stats, struct ibf_kick kick);
void ibf_mad_close(struct ibf_mad *mad);

void ibf_mad_collect(struct ibf_mad *mad);
bool ibf_mad_has_room(const struct ibf_mad *mad, enum ibf_lane lane);
bool ibf_mad_retry(struct ibf_mad *mad, enum ibf_lane lane);
struct ibf_query *ibf_mad_blank(struct ibf_mad *mad, enum ibf_lane lane, bool urgent);
void ibf_mad_submit(struct ibf_mad *mad);
ktime_t ibf_mad_deadline(struct ibf_mad *mad);
bool ibf_mad_is_idle(const struct ibf_mad *mad);

#endif
