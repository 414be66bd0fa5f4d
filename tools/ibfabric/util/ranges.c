// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "util/ranges.h"

/* Slurm keeps a number in 32 bits. */
#define MAX_DIGITS 9

struct numbered {
	const char *name;
	int stem, digits;	/* lengths; with no digits, the stem is the name */
	unsigned int number;
};

static struct numbered split(const char *name)
{
	int length = strlen(name), stem = length;

	while (stem && isdigit((unsigned char)name[stem - 1]))
		stem--;
	if (length - stem > MAX_DIGITS)
		stem = length;
	return (struct numbered){ name, stem, length - stem, strtoul(name + stem, NULL, 10) };
}

static int stem_cmp(const struct numbered *a, const struct numbered *b)
{
	return memcmp(a->name, b->name, MIN(a->stem, b->stem)) ?: a->stem - b->stem ?:
	       !!a->digits - !!b->digits;
}

static int by_stem(const void *pa, const void *pb)
{
	const struct numbered *a = pa, *b = pb;

	return stem_cmp(a, b) ?: a->digits - b->digits ?: cmp_u64(a->number, b->number);
}

/* A range is padded to the width of its first number: 9-10 and 09-10, but not 9, 010. */
static bool continues(const struct numbered *first, const struct numbered *next)
{
	return next->number == next[-1].number + 1 &&
	       (next->digits == first->digits || next->name[next->stem] != '0');
}

static void put_ranges(FILE *out, const struct numbered *first, const struct numbered *end)
{
	fprintf(out, "%.*s", first->stem, first->name);
	for (const struct numbered *from = first, *to; from < end; from = to + 1) {
		for (to = from; to + 1 < end && continues(from, to + 1);)
			to++;
		fprintf(out, "%c%s", from == first ? '[' : ',', from->name + from->stem);
		if (to > from)
			fprintf(out, "-%s", to->name + to->stem);
	}
	fputc(']', out);
}

char *ranges_compress(const char * const *names, size_t count)
{
	struct numbered *all = xcalloc(count, sizeof(*all));
	size_t size, end;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; i < count; i++)
		all[i] = split(names[i]);
	sort(all, count, sizeof(*all), by_stem);
	for (size_t i = 0; i < count; i = end) {
		for (end = i + 1; end < count && !stem_cmp(&all[i], &all[end]);)
			end++;
		fputs(i ? "," : "", out);
		if (end - i == 1)
			fputs(all[i].name, out);
		else
			put_ranges(out, &all[i], &all[end]);
	}
	free(all);
	return must(fclose(out) ? NULL : text);
}
