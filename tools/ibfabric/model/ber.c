// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_fabric.h>

#include "model/ber.h"
#include "util/when.h"

/* A reading is stamped when all have been taken. */
#define STAMP_SLACK_MS	(10 * MINUTE_MS)
/* UFM lets so many symbol errors pass in 125 minutes, though not in 12. */
#define FEW_ERRORS	3

struct bit_errors bit_errors_sum(const struct bit_errors *first, const struct bit_errors *next)
{
	struct bit_errors sum = *next;

	sum.span_ms += first->span_ms;
	sum.bits += first->bits;
	for (enum ber_kind k = 0; k < NUM_BERS; k++)
		sum.errors[k] += first->errors[k];
	return sum;
}

bool bit_errors_gain(const struct bit_errors *was, const struct bit_errors *now,
		     struct bit_errors *gain)
{
	/* The count of bits wraps after 533 days at 400 Gb/s, which does a difference no harm. */
	*gain = (struct bit_errors){ now->to_ms, now->span_ms - was->span_ms,
				     now->bits - was->bits, {} };
	if (now->span_ms < was->span_ms || gain->bits > INT64_MAX ||
	    was->to_ms + gain->span_ms + STAMP_SLACK_MS < now->to_ms)
		return false;
	for (enum ber_kind k = 0; k < NUM_BERS; k++) {
		gain->errors[k] = now->errors[k] - was->errors[k];
		if (gain->errors[k] > gain->bits)
			return false;
	}
	return true;
}

/* NDR's is UFM's, and the older one ibdiagnet's, which has none for XDR. */
double ber_limit(unsigned int speed)
{
	if (speed == IB_FABRIC_SPEED_NDR)
		return 1 / 1e15;
	return speed >= IB_FABRIC_SPEED_SDR && speed <= IB_FABRIC_SPEED_HDR ? 1 / 1e12 : 0;
}

bool ber_over_limit(const struct bit_errors *e, unsigned int speed)
{
	u64 errors = e->errors[BER_SYMBOL];

	return ber_limit(speed) && errors >= FEW_ERRORS &&
	       ber_of(e, BER_SYMBOL) > ber_limit(speed) * (errors == FEW_ERRORS ? 10 : 1);
}

const char *ber_kind_name(enum ber_kind kind)
{
	static const char * const names[] = { "raw", "effective", "symbol" };

	return names[kind];
}

const char *ratio_str(double ratio)
{
	const char *text = strf("%.0e", ratio);

	return strf("%ce%d", *text, atoi(strchrnul(text, 'e') + !!strchr(text, 'e')));
}

const char *ber_str(const struct bit_errors *e, enum ber_kind kind)
{
	return e->errors[kind] ? ratio_str(ber_of(e, kind)) : strf("<%s", ratio_str(1.0 / e->bits));
}
