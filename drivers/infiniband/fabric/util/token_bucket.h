/* SPDX-License-Identifier: GPL-2.0 */
/* A token bucket. It counts what was taken, so a zeroed one is full. */
#ifndef IBF_TOKEN_BUCKET_H
#define IBF_TOKEN_BUCKET_H

#include <linux/kernel.h>
#include <linux/ktime.h>

struct ibf_bucket {
	u64 taken;	/* in tokens times refill_ms */
	u64 updated_ms;
	u32 burst;
};

/* Is a token left, if @burst of them come back in @refill_ms? An overdraft is repaid first. */
static inline bool ibf_bucket_has_token(struct ibf_bucket *b, ktime_t now, u32 burst, u32 refill_ms)
{
	u64 now_ms = ktime_to_ms(now);

	/* What a larger burst allowed is no debt. */
	if (burst != b->burst)
		b->taken = min(b->taken, (u64)burst * refill_ms);
	b->burst = burst;
	b->taken -= min(b->taken, min_t(u64, now_ms - b->updated_ms, U32_MAX) * burst);
	b->updated_ms = now_ms;
	return b->taken + refill_ms <= (u64)burst * refill_ms;
}

static inline void ibf_bucket_take(struct ibf_bucket *b, u32 tokens, u32 refill_ms)
{
	b->taken += (u64)tokens * refill_ms;
}

#endif
