// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols.h>
#include <unistd.h>
#include <wchar.h>

#include "out/table.h"
#include "util/util.h"

#define GAP		"  "
/* A last column that would be narrower than this is left to the terminal to wrap. */
#define MIN_WRAP_WIDTH	30

struct row {
	enum colour colour;
	char *text;		/* its cells, each ended by a NUL */
};

struct column {
	const char *heading;
	size_t width;		/* 0 while it has no text */
	bool right;
	/* Its cell in the present row. */
	char *text;
	size_t len, room;
	bool filled;
};

/* Every row asks for the same columns, by the same constant strings. */
struct answer {
	const char *name;
	const struct column *left;
	struct column *column;
};

struct table {
	struct answer answers[61];
	struct column *columns;
	unsigned int num_columns;
	struct row *rows;
	size_t num_rows, longest_row;	/* in bytes */
};

static struct table current;

#define for_each_column(c, t) \
	for (struct column *c = (t)->columns; c && c < (t)->columns + (t)->num_columns; c++)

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

static void add_column(const char *heading)
{
	bool right = *heading == '>';

	memset(current.answers, 0, sizeof(current.answers));
	*array_push(current.columns, current.num_columns) =
		(struct column){ .heading = heading + right, .right = right };
}

void table_begin(const char *heading, ...)
{
	va_list ap;

	va_start(ap, heading);
	for (; heading; heading = va_arg(ap, const char *)) {
		if (*heading)
			add_column(heading);
	}
	va_end(ap);
}

void table_add_column(const char *heading)
{
	if (!table_column(heading, NULL))
		add_column(heading);
}

static struct column *find_column(const char *name, const struct column *left)
{
	for (size_t i = left ? left - current.columns + 1 : 0; i < current.num_columns; i++) {
		struct column *c = &current.columns[i];

		if (!strcmp(c->heading, name))
			return c;
	}
	return NULL;
}

struct column *table_column(const char *name, const struct column *left)
{
	struct answer *a = &current.answers[((uintptr_t)name + (uintptr_t)left) %
					    ARRAY_SIZE(current.answers)];

	if (a->name != name || a->left != left)
		*a = (struct answer){ name, left, find_column(name, left) };
	return a->column;
}

void column_put(struct column *column, const char *text)
{
	size_t len;

	if (!column || !text)
		return;
	len = strlen(text);
	if (column->len + len >= column->room) {
		column->room = 2 * (column->len + len + 1);
		column->text = must(realloc(column->text, column->room));
	}
	memcpy(column->text + column->len, text, len + 1);
	column->len += len;
	column->filled = true;
}

void table_end_row(enum colour colour)
{
	size_t size = 0;
	char *at;

	for_each_column(c, &current)
		size += c->len + 1;
	at = xcalloc(size, 1);
	current.longest_row = MAX(current.longest_row, size);
	*array_push(current.rows, current.num_rows) = (struct row){ colour, at };
	for_each_column(c, &current) {
		size_t width = c->len ? text_width(c->text) : 0;

		if (width > c->width)
			c->width = MAX(width, strlen(c->heading));
		if (c->len)
			memcpy(at, c->text, c->len);
		at += c->len + 1;
		c->len = 0;
	}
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
static void print_plain_line(const struct table *t, const char *cells, char *line)
{
	size_t spaces = 0;
	char *end = line;

	for_each_column(c, t) {
		const char *text = cells ?: c->heading;
		size_t padding = c->width ? c->width - text_width(text) : 0;

		spaces += c->right ? padding : 0;
		if (c->width && *text) {
			end = (char *)memset(end, ' ', spaces) + spaces;
			for (spaces = 0; *text; text++)
				*end++ = *text;
		}
		spaces += c->width ? (c->right ? 0 : padding) + strlen(GAP) : 0;
		/* Even a column of no width may have text, such as a lone accent. */
		cells = cells ? text + (*text ? strlen(text) : 0) + 1 : NULL;
	}
	*end++ = '\n';
	fwrite_unlocked(line, 1, end - line, stdout);
}

static void print_plain(const struct table *t)
{
	size_t size = t->longest_row + 1;
	char *line;

	for_each_column(c, t)
		size += c->width + strlen(GAP);
	line = xcalloc(size, 1);
	print_plain_line(t, NULL, line);
	for (size_t r = 0; r < t->num_rows; r++)
		print_plain_line(t, t->rows[r].text, line);
	free(line);
}

static void table_free(struct table *t)
{
	for (size_t r = 0; r < t->num_rows; r++)
		free(t->rows[r].text);
	for_each_column(c, t)
		free(c->text);
	free(t->rows);
	free(t->columns);
	*t = (struct table){};
}

void table_print(void)
{
	struct table *t = &current;

	/* A pipe needs no fitting, and libsmartcols costs more than all else that `links` does. */
	if (t->num_rows && isatty(STDOUT_FILENO))
		print_to_terminal(t);
	else if (t->num_rows)
		print_plain(t);
	table_free(t);
}

void table_print_form(int label_width)
{
	for_each_column(c, &current) {
		if (c->filled)
			printf("  %-*s %s\n", label_width, *c->heading == '-' ? "" : c->heading,
			       c->text);
	}
	table_free(&current);
}

void table_print_line(void)
{
	bool any = false;

	for_each_column(c, &current) {
		if (c->filled)
			fputs(c->text, stdout);
		any |= c->filled;
	}
	if (any)
		putchar('\n');
	table_free(&current);
}
