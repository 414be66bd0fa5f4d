/* SPDX-License-Identifier: GPL-2.0 */
/* Bit errors that a receiver counted in some time, and how many are too many. */
#ifndef IBFABRIC_MODEL_BER_H
#define IBFABRIC_MODEL_BER_H

#include "util/util.h"

/* Before FEC; after it; and after retransmission as well. */
enum ber_kind { BER_RAW, BER_EFFECTIVE, BER_SYMBOL, NUM_BERS };

/* Empty if it has no bits. */
struct bit_errors {
	u64 to_ms;			/* Unix */
	u64 span_ms;			/* by the device's clock */
	u64 bits;
	u64 errors[NUM_BERS];
};

static inline double ber_of(const struct bit_errors *e, enum ber_kind kind)
{
	return e->bits ? (double)e->errors[kind] / e->bits : 0;
}

struct bit_errors bit_errors_sum(const struct bit_errors *first, const struct bit_errors *next);
/* From two readings of the totals. False if the counters were cleared in between. */
bool bit_errors_gain(const struct bit_errors *was, const struct bit_errors *now,
		     struct bit_errors *gain);

/* For symbol errors at an enum ib_fabric_speed; 0 if none is published. */
double ber_limit(unsigned int speed);
bool ber_over_limit(const struct bit_errors *e, unsigned int speed);

const char *ber_kind_name(enum ber_kind kind);
const char *ratio_str(double ratio);		/* 3e-12 */
/* With no errors, the least that so many bits could show: <7e-16. */
const char *ber_str(const struct bit_errors *e, enum ber_kind kind);

#endif
