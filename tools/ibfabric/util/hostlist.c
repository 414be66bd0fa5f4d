// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "util/hostlist.h"

#define SEPARATORS	",\t\r\n"
#define MAX_DIGITS	18
#define MAX_NAME	1024

struct range {
	u64 first, last;
	int width;			/* Slurm pads to that of the first number */
};

struct expansion {
	const char *list;
	void (*each)(const char *name, bool ranged, void *arg);
	void *arg;
	char name[MAX_NAME + 1];
};

static __noreturn void die_wrong(const struct expansion *x, const char *why)
{
	die("'%s' is not a hostlist like gpu[01-08,12]: %s", clean_str(x->list), why);
}

static const char *skip_spaces(const char *s)
{
	return s + strspn(s, " ");
}

static const char *read_number(const struct expansion *x, const char *s, u64 *value, int *digits)
{
	s = skip_spaces(s);
	*digits = strspn(s, "0123456789");
	if (!*digits || *digits > MAX_DIGITS)
		die_wrong(x, *digits ? "a number is too long" : "a number is missing");
	*value = strtoull(s, NULL, 10);
	return skip_spaces(s + *digits);
}

/* From a '[' or a ',' to the next ',' or ']'. */
static const char *read_range(const struct expansion *x, const char *s, struct range *r)
{
	int digits;

	s = read_number(x, s + 1, &r->first, &r->width);
	r->last = r->first;
	if (*s == '-')
		s = read_number(x, s + 1, &r->last, &digits);
	if (r->last < r->first)
		die_wrong(x, "a range runs backwards");
	if (*s != ',' && *s != ']')
		die_wrong(x, "a range ends with ',' or ']'");
	return s;
}

static bool opens_ranges(const char *s)
{
	if (*s != '[')
		return false;
	for (; *s && *s != ']'; s++) {
		if (isalpha((unsigned char)*s) || *s == '!' || *s == '^')
			return false;
	}
	return true;
}

/* The names in the item at *@at, which moves to its end; or just above the limit. */
static u64 count_item(const struct expansion *x, const char **at)
{
	const char *s = *at;
	size_t length = 0;
	u64 names = 1;

	for (; *s && !strchr(SEPARATORS, *s); s++) {
		u64 numbers = 0;
		struct range r;

		length += opens_ranges(s) ? MAX_DIGITS : 1;
		if (length > MAX_NAME)
			die_wrong(x, "a name is too long");
		if (!opens_ranges(s))
			continue;
		while (*s != ']') {
			s = read_range(x, s, &r);
			numbers = MIN(numbers + r.last - r.first + 1, MAX_HOSTLIST + 1);
		}
		names = MIN(names * numbers, MAX_HOSTLIST + 1);
	}
	*at = s;
	return names;
}

/* Completes the name, which is written up to @out, in every way that @s to @end allows. */
static void expand(struct expansion *x, const char *s, const char *end, char *out, bool ranged)
{
	const char *rest;
	struct range r;

	while (s < end && !opens_ranges(s))
		*out++ = *s++;
	if (s == end) {
		*out = '\0';
		x->each(x->name, ranged, x->arg);
		return;
	}
	rest = strchr(s, ']') + 1;
	while (*s != ']') {
		s = read_range(x, s, &r);
		for (u64 n = r.first; n <= r.last; n++)
			expand(x, rest, end, out + sprintf(out, "%0*" PRIu64, r.width, n), true);
	}
}

static const char *next_item(const char *s)
{
	return s + strspn(s, " " SEPARATORS);
}

void hostlist_expand(const char *list, void (*each)(const char *name, bool ranged, void *arg),
		     void *arg)
{
	struct expansion x = { .list = list, .each = each, .arg = arg };
	u64 names = 0;

	for (const char *s = next_item(list); *s; s = next_item(s))
		names += count_item(&x, &s);
	if (names > MAX_HOSTLIST)
		die("'%s' has more than a million names", clean_str(list));

	for (const char *s = next_item(list); *s; s = next_item(s)) {
		const char *start = s, *end;

		count_item(&x, &s);
		for (end = s; end[-1] == ' ';)
			end--;
		expand(&x, start, end, x.name, false);
	}
}
