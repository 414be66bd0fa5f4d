// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>

#include "model/fields.h"
#include "source/cells.h"

static const char *string_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static bool read_number(struct json_object *value, u16 size, u64 max, void *at)
{
	const char *text = string_of(value);
	u64 number;

	max &= UINT64_MAX >> (64 - 8 * size);
	if (text ? !parse_number(text, max, &number) : !json_number(value, max, &number))
		return false;
	field_set(&(struct field){ .size = size }, at, number);
	return true;
}

/* A newer writer may know more counters. */
static bool read_numbers(struct json_object *list, u16 size, size_t count, void *at)
{
	if (!json_object_is_type(list, json_type_array))
		return false;
	for (size_t i = 0; i < MIN(json_object_array_length(list), count); i++) {
		if (!read_number(json_object_array_get_idx(list, i), size, UINT64_MAX,
				 (char *)at + i * size))
			return false;
	}
	return true;
}

/* The exit port of each hop, then the port at which it enters. */
static bool read_route(struct json_object *list, struct route **route)
{
	u8 ports[MAX_HOPS + 1] = {};
	size_t hops;

	if (!list)
		return true;
	if (!read_numbers(list, 1, sizeof(ports), ports))
		return false;
	hops = json_object_array_length(list) - 1;
	if (hops > MAX_HOPS)
		return false;
	*route = xcalloc(1, sizeof(**route) + hops);
	(*route)->hops = hops;
	(*route)->entry_port = ports[hops];
	memcpy((*route)->hop, ports, hops);
	return true;
}

static bool read_real(const char *text, double *real)
{
	char *end;

	if (!text)
		return false;
	*real = strtod(text, &end);
	return end > text && !*end && isfinite(*real) && *real >= 0;
}

static char *unescaped(const char *s)
{
	char *text = xstrdup(s), *end = text;

	for (; *s; s++) {
		if (*s == '%' && isxdigit((u8)s[1]) && isxdigit((u8)s[2])) {
			*end++ = strtoul((char[]){ s[1], s[2], '\0' }, NULL, 16);
			s += 2;
		} else {
			*end++ = *s;
		}
	}
	*end = '\0';
	return text;
}

static bool read_text(const struct snapshot_column *c, const char *escaped, void *at)
{
	const char *text = escaped && strchr(escaped, '%') ? short_lived(unescaped(escaped)) :
							     escaped;

	if (!text || strlen(text) >= c->size)
		return false;
	text = c->raw || !*text ? text : clean_str(text);
	if (c->type == CELL_TEXT)
		*(char **)at = xstrdup(text);
	else
		memcpy(at, text, strlen(text) + 1);
	return true;
}

bool cell_read(const struct snapshot_column *c, struct json_object *value, void *row)
{
	void *at = (char *)row + c->offset;

	switch (c->type) {
	case CELL_FLAG:
		return read_number(value, c->size, 1, at);
	case CELL_REAL:
		return read_real(string_of(value), at);
	case CELL_NUMBERS:
		return read_numbers(value, c->size, c->count, at);
	case CELL_ROUTE:
		return read_route(value, at);
	case CELL_TEXT:
	case CELL_CHARS:
		return (!value && c->type == CELL_TEXT) || read_text(c, string_of(value), at);
	default:
		return read_number(value, c->size, UINT64_MAX, at);
	}
}
