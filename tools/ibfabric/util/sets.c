// SPDX-License-Identifier: GPL-2.0
#include "util/sets.h"

size_t *sets_new(size_t count)
{
	size_t *sets = xcalloc(count, sizeof(*sets));

	for (size_t i = 0; i < count; i++)
		sets[i] = i;
	return sets;
}

size_t sets_find(size_t *sets, size_t member)
{
	while (sets[member] != member) {
		sets[member] = sets[sets[member]];
		member = sets[member];
	}
	return member;
}

void sets_join(size_t *sets, size_t a, size_t b)
{
	a = sets_find(sets, a);
	b = sets_find(sets, b);
	sets[MAX(a, b)] = MIN(a, b);
}
