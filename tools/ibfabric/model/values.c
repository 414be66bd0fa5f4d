// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "model/values.h"

/* How many of @set come before @counter. */
static size_t rank_in(const struct counter_set *set, unsigned int counter)
{
	size_t rank = 0;

	for (size_t i = 0; i < counter / 32; i++)
		rank += __builtin_popcount(set->words[i]);
	if (counter % 32)
		rank += __builtin_popcount(set->words[counter / 32] & (BIT(counter % 32) - 1));
	return rank;
}

static void *pack(const void *head, size_t size, const struct counter_set *set, const u64 *values)
{
	char *all = must(malloc(size + rank_in(set, NUM_COUNTERS) * sizeof(*values)));
	u64 *next = (u64 *)(all + size);

	memcpy(all, head, size);
	for (unsigned int c = 0; c < NUM_COUNTERS; c++) {
		if (counter_set_has(set, c))
			*next++ = values[c];
	}
	return all;
}

struct counters *counters_new(const struct counters *head, const u64 values[NUM_COUNTERS])
{
	return pack(head, offsetof(struct counters, packed), &head->present, values);
}

struct gains *gains_new(u64 span_us, const u64 values[NUM_COUNTERS])
{
	struct gains head = { .span_us = span_us };

	for_each_counter(c) {
		if (values[c])
			counter_set_add(&head.moved, c);
	}
	return pack(&head, offsetof(struct gains, packed), &head.moved, values);
}

static u64 unpack(const struct counter_set *set, const u64 *packed, unsigned int counter)
{
	return counter_set_has(set, counter) ? packed[rank_in(set, counter)] : 0;
}

u64 counter_value(const struct counters *counters, unsigned int counter)
{
	return unpack(&counters->present, counters->packed, counter);
}

u64 gain_value(const struct gains *gains, unsigned int counter)
{
	return unpack(&gains->moved, gains->packed, counter);
}
