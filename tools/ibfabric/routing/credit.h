/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Credit loops. A packet keeps its buffer until the next link has room, so the exits that
 * a route takes wait for each other. With one VL, a cycle of them can deadlock.
 */
#ifndef IBFABRIC_ROUTING_CREDIT_H
#define IBFABRIC_ROUTING_CREDIT_H

#include "model/fabric.h"

struct dependencies {
	const struct fabric *fabric;
	u64 (*next)[MAX_PORT / 64 + 1];	/* by port_index(): a bit for each exit of the far switch */
};

struct dependencies dependencies_new(const struct fabric *f);
void dependencies_free(struct dependencies *d);

/* A route leaves by @exit, and then by @next, of the switch behind it. */
static inline void dependency_add(struct dependencies *d, const struct port *exit,
				  const struct port *next)
{
	d->next[port_index(exit)][next->num / 64] |= 1ULL << next->num % 64;
}

/* The exits of one cycle in their order, malloc()ed; NULL if there is none. */
const struct port **credit_loop(const struct dependencies *d, size_t *count);

#endif
