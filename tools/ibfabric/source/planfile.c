// SPDX-License-Identifier: GPL-2.0
#include "model/roster.h"
#include "source/headings.h"
#include "source/planfile.h"
#include "util/textfile.h"

/* The headings must be within this much of the start. */
#define MAX_PREAMBLE	(64 * 1024)

struct reader {
	struct lines lines;		/* for its errors: the number is the row's */
	const char *names;		/* of the columns, or NULL */
	struct columns columns;
	enum headings headings;
	unsigned int header_row;
	char *header;			/* what read_row() makes of that row */
	struct plan *plan;
};

static const char *cell(const struct sheet_row *row, unsigned int column)
{
	return column && column <= row->count ? row->cell[column - 1] : "";
}

static bool has_digit(const struct sheet_row *row, unsigned int column)
{
	return strpbrk(cell(row, column), "0123456789");
}

static bool find_header(void *context, const struct sheet_row *row)
{
	struct reader *r = context;
	enum headings headings = r->names ? headings_named(row, r->names, &r->columns) :
					    headings_guess(row, &r->columns);

	/* With columns by number, all that is above the first cable counts as the header. */
	if (headings && r->names && headings_only_numbers(r->names)) {
		if (!has_digit(row, r->columns.end[0].port) &&
		    !has_digit(row, r->columns.end[1].port))
			return true;
		r->header_row = row->number - 1;
	} else if (headings > r->headings) {
		r->header_row = row->number;
	}
	r->headings = MAX(r->headings, headings);
	return headings != HEADINGS_FOUND;
}

static const char *join_str(const char *a, const char *between, const char *b)
{
	return *a && *b ? strf("%s%s%s", a, between, b) : *a ? a : b;
}

static bool check_end(struct reader *r, const char *device, const char *label, const char *port)
{
	if (strlen(device) > MAX_PLAN_CELL || strlen(label) > MAX_PLAN_CELL)
		return lines_fail(&r->lines, "a name or port is longer than the limit of %u bytes",
				  MAX_PLAN_CELL);
	if (sheet_is_date(port))
		return lines_fail(&r->lines,
				  "the port '%s' is a date: a spreadsheet has changed a label such as 10/1; format the column as text, and enter the labels again",
				  excerpt_str(port));
	if (!*device && *label)
		return lines_fail(&r->lines,
				  "the port '%s' has no device; if cells are merged, fill in each row",
				  excerpt_str(label));
	return true;
}

static bool read_rate(struct reader *r, const struct sheet_row *row, struct plan_rate *rate)
{
	const char *width = cell(row, r->columns.width), *text;

	/* A column of widths may have just the lanes. */
	if (*width && !width[strspn(width, "0123456789")])
		width = strf("%sX", width);
	text = join_str(width, " ", cell(row, r->columns.rate));
	return plan_rate_parse(text, rate) ||
	       lines_fail(&r->lines, "'%s' is not a rate such as 4X NDR, HDR100 or 400G",
			  excerpt_str(text));
}

static bool read_row(void *context, const struct sheet_row *row)
{
	const char *device[2], *label[2], *text;
	struct reader *r = context;
	struct plan_row *cable;
	struct plan_rate rate;
	int ends = 0;

	r->lines.number = row->number;
	if (row->runaway)
		return lines_fail(&r->lines, "a quote is not closed, and takes in the rows below");
	if (row->number < r->header_row)
		return true;
	for (int i = 0; i < 2; i++) {
		const char *port = cell(row, r->columns.end[i].port);

		device[i] = cell(row, r->columns.end[i].device);
		label[i] = join_str(cell(row, r->columns.end[i].adapter), "/", port);
		ends += !!*device[i];
	}
	/* Sheets that were joined, or printed by pages, repeat their headings. */
	text = strf("%s\t%s\t%s\t%s", device[0], label[0], device[1], label[1]);
	if (row->number == r->header_row)
		r->header = xstrdup(text);
	if (r->header && !strcasecmp(text, r->header))
		return true;
	/* An empty row, a subtitle or a note; or the link to a switch's own aggregation node. */
	if (ends + !!*label[0] + !!*label[1] < 2 || names_aggregation_node(text))
		return true;
	for (int i = 0; i < 2; i++) {
		if (!check_end(r, device[i], label[i], cell(row, r->columns.end[i].port)))
			return false;
	}
	if (!read_rate(r, row, &rate))
		return false;
	if (r->plan->count == MAX_PLAN_ROWS)
		return lines_fail(&r->lines, "more than the limit of %u cables", MAX_PLAN_ROWS);

	cable = array_push(r->plan->rows, r->plan->count);
	cable->number = row->number;
	cable->rate = rate;
	for (int i = 0, end = 0; i < 2; i++) {
		if (*device[i])
			cable->end[end++] = (struct plan_end){ .device = xstrdup(device[i]),
							       .label = xstrdup(label[i]) };
	}
	return true;
}

struct plan *planfile_parse(const char *path, const char *columns, char *text, size_t len,
			    char **error)
{
	const char *separator = "\t,;|";
	struct reader r = { .names = columns };

	*error = NULL;
	if (!lines_init(&r.lines, path, text, len)) {
		*error = r.lines.error;
		return NULL;
	}
	len -= r.lines.next - text;
	text = r.lines.next;
	/* The separator is the one that makes headings. */
	for (; *separator; separator++) {
		sheet_read(text, MIN(len, MAX_PREAMBLE), *separator, find_header, &r);
		if (r.headings == HEADINGS_FOUND)
			break;
	}
	if (!r.headings)
		return NULL;

	r.plan = xcalloc(1, sizeof(*r.plan));
	r.plan->file = path;
	if (r.headings == HEADINGS_FOUND)
		sheet_read(text, len, *separator, read_row, &r);
	free(r.header);
	r.lines.number = r.header_row;
	if (r.headings == HEADINGS_UNCLEAR)
		lines_fail(&r.lines,
			   "the headings do not tell which two devices and ports are meant; name them with --columns");
	else if (!r.plan->count)
		lines_fail(&r.lines, "no cable follows the headings");
	*error = r.lines.error;
	if (!*error)
		return r.plan;
	plans_free(r.plan);
	return NULL;
}
