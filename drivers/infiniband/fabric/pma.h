/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of the performance management agent: names, places and gates. */
#ifndef IBF_PMA_H
#define IBF_PMA_H

#include "wire.h"

#define IBF_COUNTERS	(IB_FABRIC_COUNTER_MAX + 1)

#define ibf_for_each_counter(id) \
	for (id = IB_FABRIC_COUNTER_XMIT_DATA; id < IBF_COUNTERS; id++)

/* Which attribute each counter is taken from, as masks of 1 << counter. */
struct ibf_pma_layout {
	u32 basic;
	u32 extended;
};

struct ibf_reading {
	u64 value[IBF_COUNTERS];
	u32 saturated;
};

const char *ibf_pma_counter_name(unsigned int id);
struct ibf_pma_layout ibf_pma_layout(u16 cap_mask, u32 cap_mask2);
struct ibf_pma_layout ibf_pma_class_port_info(const u8 *data);
struct ibf_pma_layout ibf_pma_without_extended(struct ibf_pma_layout layout);
bool ibf_pma_redirect(const u8 *data, struct ibf_address *to);
void ibf_pma_counters(const u8 *data, u32 mask, struct ibf_reading *reading);
void ibf_pma_counters_ext(const u8 *data, u32 mask, struct ibf_reading *reading);

#endif
