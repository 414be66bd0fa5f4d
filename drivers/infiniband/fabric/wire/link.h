/* SPDX-License-Identifier: GPL-2.0 */
/* Width, speed and rate of a link, and the names of link and node properties. */
#ifndef IBF_LINK_H
#define IBF_LINK_H

#include "wire/smp.h"

/* A width or a speed: a value of the interface's enum, and masks of 1 << value. */
struct ibf_scale {
	u16 enabled;
	u16 supported;
	u8 active;
};

struct ibf_link {
	struct ibf_scale width;
	struct ibf_scale speed;
};

static inline bool ibf_state_is_up(u8 state)
{
	return state > IB_FABRIC_PORT_DOWN;
}

static inline bool ibf_link_is_known(const struct ibf_link *link)
{
	return link->width.active != IB_FABRIC_WIDTH_NONE &&
	       link->width.active != IB_FABRIC_WIDTH_UNKNOWN &&
	       link->speed.active != IB_FABRIC_SPEED_NONE &&
	       link->speed.active != IB_FABRIC_SPEED_UNKNOWN;
}

void ibf_link_decode(const struct ibf_port_info *info, const struct ibf_port_info *caps,
		     struct ibf_link *link);
bool ibf_link_same(const struct ibf_port_info *a, const struct ibf_port_info *b);
u8 ibf_link_degraded(const struct ibf_link *a, const struct ibf_link *b);
unsigned int ibf_link_lanes(const struct ibf_link *link);
unsigned int ibf_link_rate(const struct ibf_link *link);

const char *ibf_width_name(unsigned int width);
const char *ibf_speed_name(unsigned int speed);
const char *ibf_degraded_name(u8 degraded);
const char *ibf_state_name(u8 state);
const char *ibf_phys_state_name(u8 phys_state);

#endif
