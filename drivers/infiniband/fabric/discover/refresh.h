/* SPDX-License-Identifier: GPL-2.0 */
/* What a pass rereads beside its routine, and what it leaves alone for now. */
#ifndef IBF_REFRESH_H
#define IBF_REFRESH_H

#include <linux/hash.h>
#include <linux/math64.h>

#include "model/topology.h"

/* The share of all cached facts that one pass rereads: an arc of a 32-bit circle. */
struct ibf_refresh {
	u32 from;
	u64 span;
};

#define IBF_REFRESH_ALL		((struct ibf_refresh){ .span = BIT_ULL(32) })

static inline u32 ibf_port_phase(const struct ibf_port *port)
{
	return hash_64(port->node->info.guid * (IBF_MAX_PORTS + 1) + port->num, 32);
}

static inline bool ibf_refresh_covers(const struct ibf_refresh *refresh, u32 phase)
{
	return (u32)(phase - refresh->from) < refresh->span;
}

/*
 * Moves on to the arc of a pass that begins @elapsed_ms after the last. A fact
 * waits for the first pass after its turn, so the circle must turn somewhat
 * faster than once in @interval_ms.
 */
static inline void ibf_refresh_advance(struct ibf_refresh *refresh, u64 elapsed_ms, u64 interval_ms)
{
	u64 slack = elapsed_ms + elapsed_ms / 4;

	refresh->from += refresh->span;
	if (slack + elapsed_ms >= interval_ms)
		refresh->span = IBF_REFRESH_ALL.span;
	else
		refresh->span = div64_u64(elapsed_ms << 32, interval_ms - slack) + 1;
}

/* Passes to sit out after @misses failures in a row: 0, 1, 3, 7, then 15. */
static inline u8 ibf_back_off(u8 *misses)
{
	*misses = min(*misses + 1, 5);
	return BIT(*misses - 1) - 1;
}

#endif
