// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols.h>
#include <unistd.h>

#include "command.h"

static const char * const escapes[] = {
	[RED] = "\033[31m", [YELLOW] = "\033[33m", [GREEN] = "\033[32m", [BOLD] = "\033[1m",
};

static bool use_colour(void)
{
	const char *no = getenv("NO_COLOR"), *term = getenv("TERM");

	return !(no && *no) && !(term && !strcmp(term, "dumb")) && isatty(STDOUT_FILENO);
}

const char *colour_str(enum colour colour, const char *text)
{
	return colour != PLAIN && use_colour() ? strf("%s%s\033[0m", escapes[colour], text) : text;
}

void remark(const char *text)
{
	if (!opts.json && isatty(STDOUT_FILENO))
		puts(text);
}

#define MAX_COLUMNS 16

struct table {
	struct libscols_table *scols;
	unsigned int columns;
	bool used[MAX_COLUMNS];
};

struct table *table_new(const char *heading, ...)
{
	struct table *t = xcalloc(1, sizeof(*t));
	va_list ap;

	t->scols = must(scols_new_table());
	scols_table_enable_colors(t->scols, use_colour());
	/* A narrow terminal must not cost a name its end, or the table a column. */
	scols_table_set_termforce(t->scols, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(t->scols, "  ");
	va_start(ap, heading);
	for (; heading && t->columns < MAX_COLUMNS; heading = va_arg(ap, const char *)) {
		bool right = *heading == '>';

		must(scols_table_new_column(t->scols, heading + right, 0,
					    right ? SCOLS_FL_RIGHT : 0));
		t->columns++;
	}
	va_end(ap);
	return t;
}

void table_row(struct table *t, enum colour colour, ...)
{
	struct libscols_line *line = must(scols_table_new_line(t->scols, NULL));
	va_list ap;

	if (colour != PLAIN)
		scols_line_set_color(line, escapes[colour]);
	va_start(ap, colour);
	for (unsigned int i = 0; i < t->columns; i++) {
		const char *text = va_arg(ap, const char *);

		if (text && *text) {
			scols_line_refer_data(line, i, xstrdup(text));
			t->used[i] = true;
		}
	}
	va_end(ap);
}

void table_print(struct table *t)
{
	for (unsigned int i = 0; i < t->columns; i++) {
		if (!t->used[i])
			scols_column_set_flags(scols_table_get_column(t->scols, i),
					       SCOLS_FL_HIDDEN);
	}
	if (!scols_table_is_empty(t->scols))
		scols_print_table(t->scols);
	scols_unref_table(t->scols);
	free(t);
}

static struct {
	size_t members, items;
	bool in_list;
} jout;

static void put_value(struct json_object *value)
{
	fputs(json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE), stdout);
	json_object_put(value);
}

static void end_list(void)
{
	if (jout.in_list)
		fputs(jout.items ? "\n ]" : "]", stdout);
	jout.in_list = false;
}

static void put_key(const char *key)
{
	end_list();
	printf("%s\n \"%s\":", jout.members++ ? "," : "{", key);
}

void jout_member(const char *key, struct json_object *value)
{
	put_key(key);
	put_value(value);
}

void jout_list(const char *key)
{
	put_key(key);
	putchar('[');
	jout.in_list = true;
	jout.items = 0;
}

void jout_item(struct json_object *value)
{
	fputs(jout.items++ ? ",\n  " : "\n  ", stdout);
	put_value(value);
}

void jout_item_open(struct json_object *members, const char *list_key)
{
	const char *text = json_object_to_json_string_ext(members, JSON_C_TO_STRING_NOSLASHESCAPE);

	printf("%s\n  %.*s,\"%s\":[", jout.items ? "," : "", (int)strlen(text) - 1, text, list_key);
	json_object_put(members);
	jout.items = 0;
}

void jout_item_close(void)
{
	fputs("]}", stdout);
	jout.items = 1;
}

void jout_end(void)
{
	end_list();
	puts(jout.members ? "\n}" : "{}");
	jout.members = 0;
}

void jout_line(struct json_object *value)
{
	put_value(value);
	putchar('\n');
}

void jadd(struct json_object *obj, const char *key, struct json_object *value)
{
	if (json_object_object_add_ex(must(obj), key, value, JSON_C_OBJECT_KEY_IS_CONSTANT))
		die("out of memory");
}

void jadd_str(struct json_object *obj, const char *key, const char *clean)
{
	jadd(obj, key, clean ? json_object_new_string(clean) : NULL);
}

void jadd_u64(struct json_object *obj, const char *key, u64 value)
{
	jadd(obj, key, json_object_new_uint64(value));
}

void jadd_nonzero(struct json_object *obj, const char *key, u64 value)
{
	jadd(obj, key, value ? json_object_new_uint64(value) : NULL);
}

void jadd_bool(struct json_object *obj, const char *key, bool value)
{
	jadd(obj, key, json_object_new_boolean(value));
}

void jadd_double(struct json_object *obj, const char *key, double value)
{
	jadd(obj, key, json_object_new_double_s(value, strf("%.3f", value)));
}

void jadd_guid(struct json_object *obj, const char *key, u64 guid)
{
	jadd_str(obj, key, guid ? guid_str(guid) : NULL);
}

struct json_object *json_node(const struct node *n)
{
	struct json_object *obj;

	if (!n)
		return NULL;
	obj = json_object_new_object();
	jadd_guid(obj, "guid", n->guid);
	jadd_str(obj, "name", n->name);
	jadd_str(obj, "type", node_type_name(n->type));
	return obj;
}

struct json_object *json_port(const struct port *p)
{
	struct json_object *obj;

	if (!p)
		return NULL;
	obj = json_node(p->node);
	jadd_u64(obj, "port", p->num);
	jadd_nonzero(obj, "lid", p->lid);
	jadd_str(obj, "place", port_place(p));
	return obj;
}
