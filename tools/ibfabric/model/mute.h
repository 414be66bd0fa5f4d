/* SPDX-License-Identifier: GPL-2.0 */
/* Which nodes and links the present mutes take out of the verdict. */
#ifndef IBFABRIC_MODEL_MUTE_H
#define IBFABRIC_MODEL_MUTE_H

#include "model/fabric.h"

struct mute_counts {
	size_t nodes, links;		/* that were named */
	size_t behind, lost_behind;	/* nodes */
};

/* Sets .muted of its nodes and ports, from its excuses. */
void fabric_apply_mutes(struct fabric *f);
/*
 * By node_index(), malloc()ed: the nodes that are not muted, but were at some time
 * since. For switches that were muted, it goes by what is behind them now.
 */
bool *fabric_unmuted_since(struct fabric *f, u64 since_ms);
void mute_counts_add(struct mute_counts *counts, const struct fabric *f);
/* "2 nodes and 1 link muted, and 8 nodes behind them (8 lost)"; NULL if none is. */
const char *mute_counts_str(const struct mute_counts *counts);

#endif
