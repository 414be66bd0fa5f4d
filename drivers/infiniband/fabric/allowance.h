/* SPDX-License-Identifier: GPL-2.0 */
/* A token bucket. It counts what was used, so a zeroed one is full. */
#ifndef IBF_ALLOWANCE_H
#define IBF_ALLOWANCE_H

#include <linux/ktime.h>
#include <linux/minmax.h>

struct ibf_allowance {
	u64 used;	/* in tokens times refill_ms */
	u64 updated_ms;
	u32 burst;
};

/* Is a token left, if @burst of them come back in @refill_ms? An overdraft is repaid first. */
static inline bool ibf_allowance_left(struct ibf_allowance *a, u32 burst, u32 refill_ms)
{
	u64 now_ms = ktime_to_ms(ktime_get());

	/* What a larger burst allowed is no debt. */
	if (burst != a->burst)
		a->used = min(a->used, (u64)burst * refill_ms);
	a->burst = burst;
	a->used -= min(a->used, min_t(u64, now_ms - a->updated_ms, U32_MAX) * burst);
	a->updated_ms = now_ms;
	return a->used + refill_ms <= (u64)burst * refill_ms;
}

static inline void ibf_allowance_use(struct ibf_allowance *a, u32 tokens, u32 refill_ms)
{
	a->used += (u64)tokens * refill_ms;
}

#endif
