/* SPDX-License-Identifier: GPL-2.0 */
/* A port's counters: what each one is, and sets of them. */
#ifndef IBFABRIC_MODEL_COUNTER_H
#define IBFABRIC_MODEL_COUNTER_H

#include <rdma/ib_fabric.h>

#include "util/util.h"

#define NUM_COUNTERS	__IB_FABRIC_COUNTER_MAX	/* entry 0 is unused */

enum counter_kind {
	COUNTS_WORDS = 1,	/* of data, four bytes each */
	COUNTS_PACKETS,
	COUNTS_TICKS,
	COUNTS_ERRORS,
	/* Of FEC, or a cause of errors. It is read apart, and a healthy link may fill it. */
	COUNTS_DETAIL,
};

struct counter_info {
	const char *name;		/* as in sysfs: port_xmit_data */
	const char *metric;		/* infiniband_exporter's: transmit_data_bytes */
	enum counter_kind kind;
	const char *help;
	bool compact;			/* also in `metrics --detail compact` */
};

/* By enum ib_fabric_counter. */
extern const struct counter_info counter_table[];

#define for_each_counter(c) for (unsigned int c = 1; c < NUM_COUNTERS; c++)

static inline const char *counter_name(unsigned int counter)
{
	return counter_table[counter].name;
}

static inline bool counter_is_error(unsigned int counter)
{
	return counter_table[counter].kind == COUNTS_ERRORS;
}

static inline bool counter_is_detail(unsigned int counter)
{
	return counter_table[counter].kind == COUNTS_DETAIL;
}

struct counter_set {
	u32 words[howmany(NUM_COUNTERS, 32)];
};

static inline void counter_set_add(struct counter_set *set, unsigned int counter)
{
	set->words[counter / 32] |= BIT(counter % 32);
}

static inline bool counter_set_has(const struct counter_set *set, unsigned int counter)
{
	return set->words[counter / 32] & BIT(counter % 32);
}

static inline bool counter_set_empty(const struct counter_set *set)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++) {
		if (set->words[i])
			return false;
	}
	return true;
}

#endif
