// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>
#include <math.h>
#include <unistd.h>

#include "out/print.h"
#include "out/table.h"

bool json_output, json_in_html;

static const struct column *left_bound;

static struct {
	unsigned int depth;	/* the command's document is 1 */
	u32 lined;		/* BIT(depth), where each value starts a line */
	bool after_value;
} json;

static bool is_lined(void)
{
	return json.depth < 32 && (json.lined & BIT(json.depth));
}

static void put(const char *text)
{
	fputs_unlocked(text, stdout);
}

static void descend(char bracket, bool lined)
{
	putchar_unlocked(bracket);
	json.depth++;
	json.after_value = false;
	if (lined)
		json.lined |= BIT(json.depth);
}

static void ascend(const char *bracket)
{
	put(bracket);
	if (is_lined())
		json.lined &= ~BIT(json.depth);
	json.after_value = --json.depth;
	if (!json.depth)
		put("\n");
}

/* Keys are our own, and need no escaping. */
static void begin_value(const char *key)
{
	if (key && !json.depth)
		descend('{', true);
	if (json.after_value)
		put(",");
	if (is_lined())
		put(json.depth == 1 ? "\n " : "\n  ");
	if (key) {
		put("\"");
		put(key);
		put("\":");
	}
	json.after_value = true;
}

static void put_literal(const char *key, const char *literal)
{
	if (!json_output)
		return;
	begin_value(key);
	for (const char *tag; json_in_html && (tag = strchr(literal, '<')); literal = tag + 1)
		printf("%.*s\\u003c", (int)(tag - literal), literal);
	put(literal);
}

static const char *quoted(const char *text)
{
	static struct json_object *string;

	json_object_put(string);
	string = must(json_object_new_string(text));
	return json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
}

static struct column *shown(const char *column)
{
	return column && !json_output ? table_column(column, left_bound) : NULL;
}

void print_right_of(const char *column)
{
	left_bound = column ? table_column(column, NULL) : NULL;
}

void print_cell(const char *column, const char *text)
{
	if (text)
		column_put(shown(column), text);
}

void print_str(const char *key, const char *column, const char *text)
{
	if (json_output)
		put_literal(key, text ? quoted(text) : "null");
	else
		print_cell(column, text);
}

void print_u64(const char *key, const char *column, u64 value)
{
	char digits[sizeof("18446744073709551615")];
	struct column *c = shown(column);

	if (!json_output && !c)
		return;
	*put_u64(digits, value) = '\0';
	put_literal(key, digits);
	column_put(c, digits);
}

void print_number(const char *key, const char *column, u64 value, const char *fmt, ...)
{
	struct column *c = shown(column);
	va_list ap;

	print_u64(key, NULL, value);
	if (!c)
		return;
	va_start(ap, fmt);
	column_put(c, short_lived(xvasprintf(fmt, ap)));
	va_end(ap);
}

void print_known(const char *key, const char *column, bool known, u64 value)
{
	if (known)
		print_u64(key, column, value);
	else
		print_null(key);
}

void print_nonzero(const char *key, const char *column, u64 value)
{
	print_known(key, column, value || !json_output, value);
}

void print_guid(const char *key, const char *column, u64 guid)
{
	if (json_output && !guid)
		print_null(key);
	else if (json_output || shown(column))
		print_str(key, column, guid_str(guid));
}

void print_double(const char *key, const char *column, double value, const char *text)
{
	put_literal(key, value < 0 ? "null" : strf("%.3f", value));
	print_cell(column, text);
}

void print_real(const char *key, double value)
{
	put_literal(key, isfinite(value) ? strf("%.4g", value) : "null");
}

void print_bool(const char *key, bool value)
{
	put_literal(key, value ? "true" : "false");
}

void print_null(const char *key)
{
	put_literal(key, "null");
}

static void open_value(const char *key, char bracket, bool lined)
{
	if (!json_output)
		return;
	begin_value(key);
	descend(bracket, lined);
}

void open_object(const char *key)
{
	open_value(key, '{', false);
}

void close_object(void)
{
	if (json_output)
		ascend("}");
}

void open_array(const char *key)
{
	open_value(key, '[', false);
}

void close_array(void)
{
	if (json_output)
		ascend("]");
}

void open_list(const char *key)
{
	open_value(key, '[', true);
}

void close_list(void)
{
	if (json_output)
		ascend(json.depth == 2 && json.after_value ? "\n ]" : "]");
}

void print_end(void)
{
	if (json.depth)
		ascend("\n}");
}

void print_text(const char *fmt, ...)
{
	va_list ap;

	if (json_output)
		return;
	va_start(ap, fmt);
	vprintf(fmt, ap);
	va_end(ap);
}

void remark(const char *text)
{
	if (!json_output && isatty(STDOUT_FILENO))
		puts(text);
}

void row_begin(void)
{
	open_object(NULL);
}

void row_end(enum colour colour)
{
	if (json_output)
		close_object();
	else
		table_end_row(colour);
}
