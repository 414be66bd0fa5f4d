/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An outage is seen twice, in either order: by a sweep, if it lasts, and in the
 * link_downed of both ends. Each end keeps a balance, so that it is told once.
 */
#ifndef IBF_OUTAGE_H
#define IBF_OUTAGE_H

#include "model/topology.h"

static inline bool ibf_epoch_reached(u32 epoch, u32 mark)
{
	return (s32)(epoch - mark) >= 0;
}

static inline void ibf_outages_add(struct ibf_outages *o, s64 count)
{
	o->untold = clamp_t(s64, o->untold + count, S32_MIN, S32_MAX);
}

/* link_downed has gained @gain, by a read that began in @epoch. */
static inline void ibf_outages_read(struct ibf_outages *o, u64 gain, u32 epoch)
{
	if (ibf_epoch_reached(o->read_in, o->excused_in))
		ibf_outages_add(o, min_t(u64, gain, S32_MAX));
	/* What the counter has not shown by now it never will, and must not hide a later one. */
	if (ibf_epoch_reached(epoch, o->told_in))
		o->untold = max(o->untold, 0);
	o->read_in = epoch;
}

static inline void ibf_outages_told(struct ibf_outages *o, u32 count, u32 epoch)
{
	ibf_outages_add(o, -(s64)count);
	o->told_in = epoch;
}

/* The fall of the local link makes the fabric offline, and shows only at the switch's end. */
static inline bool ibf_port_faces_root(const struct ibf_port *port)
{
	return port->peer && port->peer->is_root && ibf_is_switch(port->node);
}

/* Whatever link_downed shows for the time up to now says nothing about this cable. */
static inline void ibf_outages_excuse(struct ibf_outages *o, u32 epoch)
{
	o->untold = 0;
	o->excused_in = epoch;
}

#endif
