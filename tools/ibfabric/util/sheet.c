// SPDX-License-Identifier: GPL-2.0
#include <csv.h>
#include <ctype.h>

#include "util/paste.h"
#include "util/sheet.h"

#define DIGITS		"0123456789"
#define CHUNK		4096
/* Days since 1900: the years 1982 to 2119. */
#define FIRST_SERIAL	30000
#define LAST_SERIAL	80000

struct reader {
	struct sheet_row row;
	sheet_row_fn *take;
	void *context;
	char separator;
	bool after_cr, stopped;
};

/* A note may have several lines, but hardly one with as many separators as a row. */
static bool holds_rows(const char *cell, char separator)
{
	unsigned int separators = 0;

	for (const char *s = strpbrk(cell, "\r\n"); s && *s && separators < 3; s++)
		separators = *s == '\n' ? 0 : separators + (*s == separator);
	return separators == 3;
}

static void end_cell(void *data, size_t len __maybe_unused, void *context)
{
	struct reader *r = context;

	r->row.runaway |= holds_rows(data, r->separator);
	if (r->row.count == MAX_COLUMNS)
		return;
	paste_plain(data);
	r->row.cell[r->row.count++] = text_clean(data);
}

static void end_row(int terminator, void *context)
{
	struct reader *r = context;

	r->row.number += r->row.count || terminator != '\n' || !r->after_cr;
	r->after_cr = terminator == '\r';
	if (r->row.count && !r->stopped)
		r->stopped = !r->take(r->context, &r->row);
	while (r->row.count)
		free(r->row.cell[--r->row.count]);
	r->row.runaway = false;
}

static int is_blank(unsigned char c)
{
	return c == ' ';
}

void sheet_read(const char *text, size_t len, char separator, sheet_row_fn *take, void *context)
{
	struct reader r = { .take = take, .context = context, .separator = separator };
	struct csv_parser parser;

	csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
	csv_set_delim(&parser, separator);
	csv_set_space_func(&parser, is_blank);
	/* It grows its buffer by this much at a time, so let one step do. */
	csv_set_blk_size(&parser, len + 2);
	for (size_t at = 0; at < len && !r.stopped; at += CHUNK) {
		size_t size = MIN(CHUNK, len - at);

		if (csv_parse(&parser, text + at, size, end_cell, end_row, &r) != size)
			die("%s", csv_strerror(csv_error(&parser)));
	}
	csv_fini(&parser, end_cell, end_row, &r);
	csv_free(&parser);
}

/* Oct-01 or MARCH1, in the languages of western Europe. */
static bool starts_with_month(const char *s)
{
	static const char months[] = "jan feb mar apr may jun jul aug sep oct nov dec "
				     "mrz mai okt dez avr ene abr ago dic gen mag giu lug set ott "
				     "mrt mei ";
	size_t letters = strcspn(s, DIGITS " -./");
	const char *rest = s + letters + strspn(s + letters, " -./");

	return letters >= 3 && letters <= strlen("september") && *rest &&
	       !rest[strspn(rest, DIGITS " -./,")] && strcasestr(months, strf("%.3s ", s));
}

bool sheet_is_date(const char *cell)
{
	size_t first = strspn(cell, DIGITS), second;
	const char *s = cell + first;
	u64 serial;

	if (!first)
		return starts_with_month(cell);
	if (!*s)
		return parse_number(cell, LAST_SERIAL, &serial) && serial >= FIRST_SERIAL;
	if (strstr(s, "\u6708") || strstr(s, "\uc6d4"))	/* "month", in East Asia */
		return true;
	if (!strchr(" -./", *s))
		return false;
	s += strspn(s, " -./");
	second = strspn(s, DIGITS);
	if (!second)
		return first <= 2 && strcspn(s, DIGITS " -./") >= 3;
	/* A label's third part has one digit. */
	return s[second] && strchr("-./", s[second]) &&
	       (first == 4 || strspn(s + second + 1, DIGITS) >= 2);
}

static bool stays_text(const char *s)
{
	u64 guid;

	if (!strncmp(s, "0x", 2) && parse_guid(s, &guid))
		return true;
	return isalpha((unsigned char)*s) && !starts_with_month(s) && strcasecmp(s, "true") &&
	       strcasecmp(s, "false");
}

void sheet_put(FILE *out, const char *text)
{
	char *safe = xcalloc(2, strlen(text) + 1), *end = safe;
	bool cell_start = false;

	if (*text && !stays_text(text))
		*end++ = '\'';
	for (const char *s = text; *s; s++) {
		/* Opened with another separator than ours, the text falls into several cells. */
		if (cell_start && strchr("=+-@", *s))
			*end++ = '\'';
		cell_start = strchr(",;", *s) || (cell_start && strchr(" \"", *s));
		*end++ = *s;
	}
	if (strpbrk(safe, ",;\""))
		csv_fwrite(out, safe, end - safe);
	else
		fputs(safe, out);
	free(safe);
}
