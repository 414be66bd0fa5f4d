// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols.h>
#include <unistd.h>
#include <wchar.h>

#include "out/print.h"

#define MAX_COLUMNS	16
#define GAP		"  "
/* A last column that would be narrower than this is left to the terminal to wrap. */
#define MIN_WRAP_WIDTH	30

struct row {
	enum colour colour;
	char *text;		/* its cells, each ended by a NUL */
};

struct table {
	struct {
		const char *heading;
		size_t width;	/* 0 while it has no text */
		bool right;
	} columns[MAX_COLUMNS];
	unsigned int num_columns;
	struct row *rows;
	size_t num_rows;
};

static size_t text_width(const char *text)
{
	size_t len = 0;
	wchar_t *wide;
	int width;

	while (text[len] && !(text[len] & 0x80))
		len++;
	if (!text[len])
		return len;
	len = strlen(text);
	wide = xcalloc(len + 1, sizeof(*wide));
	width = mbstowcs(wide, text, len) == (size_t)-1 ? -1 : wcswidth(wide, len);
	free(wide);
	return width < 0 ? len : (size_t)width;
}

struct table *table_new(const char *heading, ...)
{
	struct table *t = xcalloc(1, sizeof(*t));
	va_list ap;

	va_start(ap, heading);
	for (; heading && t->num_columns < MAX_COLUMNS; heading = va_arg(ap, const char *)) {
		t->columns[t->num_columns].right = *heading == '>';
		t->columns[t->num_columns++].heading = heading + (*heading == '>');
	}
	va_end(ap);
	return t;
}

void table_row(struct table *t, enum colour colour, ...)
{
	const char *cells[MAX_COLUMNS];
	size_t size = 0;
	va_list ap;
	char *at;

	va_start(ap, colour);
	for (unsigned int i = 0; i < t->num_columns; i++) {
		size_t width;

		cells[i] = va_arg(ap, const char *) ?: "";
		size += strlen(cells[i]) + 1;
		width = text_width(cells[i]);
		if (width > t->columns[i].width)
			t->columns[i].width = MAX(width, strlen(t->columns[i].heading));
	}
	va_end(ap);
	at = xcalloc(size, 1);
	*array_push(t->rows, t->num_rows) = (struct row){ colour, at };
	for (unsigned int i = 0; i < t->num_columns; i++)
		at = stpcpy(at, cells[i]) + 1;
}

static void print_to_terminal(const struct table *t)
{
	struct libscols_table *scols = must(scols_new_table());
	struct libscols_column *last = NULL;
	size_t start = 0, end = 0;

	scols_table_enable_colors(scols, true);
	scols_table_set_column_separator(scols, GAP);
	for (unsigned int i = 0; i < t->num_columns; i++) {
		if (!t->columns[i].width)
			continue;
		last = must(scols_table_new_column(scols, t->columns[i].heading, 0,
						   t->columns[i].right ? SCOLS_FL_RIGHT : 0));
		start = end;
		end += t->columns[i].width + strlen(GAP);
	}
	/* A narrow terminal must not cost a name its end. */
	if (end <= scols_table_get_termwidth(scols) ||
	    start + MIN_WRAP_WIDTH > scols_table_get_termwidth(scols))
		scols_table_set_termforce(scols, SCOLS_TERMFORCE_NEVER);
	else
		scols_column_set_flags(last, SCOLS_FL_WRAP);

	for (size_t r = 0; r < t->num_rows; r++) {
		struct libscols_line *line = must(scols_table_new_line(scols, NULL));
		const char *cell = t->rows[r].text;

		scols_line_set_color(line, colour_escape(t->rows[r].colour));
		for (unsigned int i = 0, n = 0; i < t->num_columns; i++, cell += strlen(cell) + 1) {
			if (t->columns[i].width)
				scols_line_refer_data(line, n++, xstrdup(cell));
		}
	}
	scols_print_table(scols);
	scols_unref_table(scols);
}

/* With no @cells, the headings. Spaces wait for text, so that no line ends in them. */
static void print_plain_line(const struct table *t, const char *cells)
{
	size_t spaces = 0;

	for (unsigned int i = 0; i < t->num_columns; i++) {
		const char *text = cells ?: t->columns[i].heading;
		size_t padding;

		if (cells)
			cells += strlen(cells) + 1;
		if (!t->columns[i].width)
			continue;
		padding = t->columns[i].width - text_width(text);
		spaces += t->columns[i].right ? padding : 0;
		for (; spaces && *text; spaces--)
			putchar_unlocked(' ');
		fputs_unlocked(text, stdout);
		spaces += (t->columns[i].right ? 0 : padding) + strlen(GAP);
	}
	putchar_unlocked('\n');
}

void table_print(struct table *t)
{
	/* A pipe needs no fitting, and libsmartcols costs more than all else that `links` does. */
	if (t->num_rows && isatty(STDOUT_FILENO)) {
		print_to_terminal(t);
	} else if (t->num_rows) {
		print_plain_line(t, NULL);
		for (size_t r = 0; r < t->num_rows; r++)
			print_plain_line(t, t->rows[r].text);
	}
	for (size_t r = 0; r < t->num_rows; r++)
		free(t->rows[r].text);
	free(t->rows);
	free(t);
}
