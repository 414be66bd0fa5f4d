// SPDX-License-Identifier: GPL-2.0
#include "util/vote.h"

void vote(struct ballot *ballot, u64 value)
{
	*array_push(ballot->values, ballot->count) = value;
}

static int ascending(const void *a, const void *b)
{
	return cmp_u64(*(const u64 *)a, *(const u64 *)b);
}

struct majority count_votes(struct ballot *ballot)
{
	struct majority best = { .total = ballot->count };
	size_t run = 0;

	sort(ballot->values, ballot->count, sizeof(*ballot->values), ascending);
	for (size_t i = 0; i < ballot->count; i++) {
		run = i && ballot->values[i] == ballot->values[i - 1] ? run + 1 : 1;
		if (run >= best.votes) {
			best.value = ballot->values[i];
			best.votes = run;
		}
	}
	free(ballot->values);
	*ballot = (struct ballot){};
	return best;
}
