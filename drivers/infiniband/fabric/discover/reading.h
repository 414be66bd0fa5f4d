/* SPDX-License-Identifier: GPL-2.0 */
/* What the proven readings of a round change, and what they tell of the link. */
#ifndef IBF_READING_H
#define IBF_READING_H

#include "discover/queue.h"

/**
 * struct ibf_sample - one port's counters, fresh from its PMA
 * @reading: the values
 * @layout: where they came from
 * @read_at: when the first came; zero before that
 * @epoch: of the topology when they were asked for
 */
struct ibf_sample {
	struct ibf_reading reading;
	const struct ibf_pma_layout *layout;
	ktime_t read_at;
	u32 epoch;
};

void ibf_store_link_downed(struct ibf_sweep *sweep, struct ibf_port *port,
			   const struct ibf_sample *sample);
void ibf_store_sample(struct ibf_sweep *sweep, struct ibf_port *port,
		      const struct ibf_sample *sample);
bool ibf_port_may_have_had_cable(const struct ibf_port *port);
bool ibf_port_is_watched(const struct ibf_port *port);

#endif
