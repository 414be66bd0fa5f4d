// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "model/link.h"
#include "model/names.h"
#include "model/place.h"
#include "out/print.h"

bool json_output;

const char *colour_escape(enum colour colour)
{
	static const char * const escapes[] = {
		[RED] = "\033[31m", [YELLOW] = "\033[33m", [GREEN] = "\033[32m", [BOLD] = "\033[1m",
	};
	const char *no = getenv("NO_COLOR"), *term = getenv("TERM");

	if (colour == PLAIN || (no && *no) || (term && !strcmp(term, "dumb")))
		return NULL;
	return isatty(STDOUT_FILENO) ? escapes[colour] : NULL;
}

const char *colour_str(enum colour colour, const char *text)
{
	const char *escape = colour_escape(colour);

	return escape ? strf("%s%s\033[0m", escape, text) : text;
}

void remark(const char *text)
{
	if (!json_output && isatty(STDOUT_FILENO))
		puts(text);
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

void jadd_link(struct json_object *obj, const struct port *p)
{
	struct slowness slow = link_slowness(p);
	struct rate rate = link_rate(p);
	struct json_object *why = NULL;

	jadd_str(obj, "state", state_name(link_state(p)));
	jadd_bool(obj, "silent", link_silent(p));
	jadd_str(obj, "width", width_name(rate.width));
	jadd_str(obj, "speed", speed_name(rate.speed));
	jadd_nonzero(obj, "data_rate_bps", data_rate(rate.width, rate.speed));
	if (slow.cause) {
		why = json_object_new_object();
		jadd_str(why, "cause", slow_cause_name(slow.cause));
		jadd_str(why, "expected_width", width_name(slow.expected.width));
		jadd_str(why, "expected_speed", speed_name(slow.expected.speed));
		jadd_bool(why, "below_siblings", slow.below_siblings);
	}
	jadd(obj, "slow", why);
	jadd_u64(obj, "link_down_count", link_down_count(p));
	jadd_nonzero(obj, "last_change", link_last_change(p));
}
