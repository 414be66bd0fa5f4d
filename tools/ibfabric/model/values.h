/* SPDX-License-Identifier: GPL-2.0 */
/* What a port's counters read and gained. A large fabric can afford room only for those it has. */
#ifndef IBFABRIC_MODEL_VALUES_H
#define IBFABRIC_MODEL_VALUES_H

#include "model/counter.h"

#define MAX_PORT_LANES	12

struct counters {
	struct counter_set present, saturated;
	u64 age_ms;
	u64 boot_ms;			/* when they were read */
	u32 lane_errors[MAX_PORT_LANES];
	u8 num_lanes;
	u64 packed[];			/* those that are @present */
};

/* Between the last two reads. */
struct gains {
	u64 span_us;
	struct counter_set moved;
	u64 packed[];			/* those that have @moved */
};

struct counters *counters_new(const struct counters *head, const u64 values[NUM_COUNTERS]);
struct gains *gains_new(u64 span_us, const u64 values[NUM_COUNTERS]);
/* Both are 0 for one that is not there. */
u64 counter_value(const struct counters *counters, unsigned int counter);
u64 gain_value(const struct gains *gains, unsigned int counter);

#endif
