/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes and counters of the performance management agent. */
#ifndef IBF_PMA_H
#define IBF_PMA_H

#include <linux/bitmap.h>
#include <rdma/ib_fabric.h>

#include "wire/query.h"

/* Those that a round reads. The others are in phy.h. */
#define IBF_COUNTERS	(IB_FABRIC_COUNTER_QP1_DROPPED + 1)

#define ibf_for_each_counter(id) \
	for (id = IB_FABRIC_COUNTER_PAD + 1; id < IBF_COUNTERS; id++)

/* A round reads a port's counters in the order of their rows. */
enum {
	IBF_PMA_ROW_CLASS_PORT_INFO,
	IBF_PMA_ROW_COUNTERS_EXT,
	IBF_PMA_ROW_COUNTERS,
	IBF_PMA_ROW_SPEEDS_COUNTERS,
	IBF_PMA_ROW_SAMPLES_CONTROL,
	IBF_PMA_ROW_RCV_DETAILS,
	IBF_PMA_ROW_DISCARD_DETAILS,
	IBF_PMA_ROW_GENERAL_INFO,
};

extern const struct ibf_attr ibf_pma_attrs[];

#define IBF_PMA(name)		(&ibf_pma_attrs[IBF_PMA_ROW_##name])
#define IBF_PMA_CLASS_PORT_INFO	IBF_PMA(CLASS_PORT_INFO)

/* The row that each counter is taken from; 0 if the agent lacks it. */
struct ibf_pma_layout {
	u8 row[IBF_COUNTERS];
};

struct ibf_reading {
	u64 value[IBF_COUNTERS];
	DECLARE_BITMAP(saturated, IBF_COUNTERS);
};

static inline u16 ibf_pma_bit(const struct ibf_attr *attr)
{
	return BIT(attr - ibf_pma_attrs);
}

const char *ibf_pma_counter_name(unsigned int id);
u64 ibf_pma_caps(const u8 *class_port_info);
u16 ibf_pma_layout(u64 caps, struct ibf_pma_layout *layout);
bool ibf_pma_redirect(const u8 *class_port_info, struct ibf_address *to);
void ibf_pma_decode(const struct ibf_attr *attr, const u8 *data,
		    const struct ibf_pma_layout *layout, struct ibf_reading *reading);

#endif
