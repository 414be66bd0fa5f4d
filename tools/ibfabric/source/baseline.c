// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>

#include "source/baseline.h"
#include "util/textfile.h"

#define MAX_SAVED_PORTS	1000000
/* Of one list element, or one other member. */
#define MAX_VALUE_BYTES	65536

/*
 * A tree of the whole file would take some 3 kB a port, so this walks the outer
 * object and its lists, and hands each element to json-c.
 */
struct reader {
	struct lines lines;
	struct json_tokener *tokener;
	struct baseline *base;
	const char *start, *at, *end;
	const char *element;	/* where the list element that was last taken starts */
	bool has_format, has_version, has_ports;
};

static bool fail(struct reader *r, const char *cause)
{
	r->lines.number = 1;
	for (const char *s = r->start; s < r->at; s++)
		r->lines.number += *s == '\n';
	return lines_fail(&r->lines, "%s", cause);
}

static bool take(struct reader *r, char c)
{
	r->at += strspn(r->at, " \t\r\n");
	if (*r->at != c)
		return false;
	r->at++;
	return true;
}

static bool expect(struct reader *r, char c)
{
	return take(r, c) ||
	       fail(r, *r->at ? strf("expected '%c'", c) : "the file is cut short");
}

static bool take_value(struct reader *r, struct json_object **value)
{
	enum json_tokener_error err;

	json_tokener_reset(r->tokener);
	*value = json_tokener_parse_ex(r->tokener, r->at, MIN(r->end - r->at, MAX_VALUE_BYTES));
	err = json_tokener_get_error(r->tokener);
	r->at += r->tokener->char_offset;
	if (err == json_tokener_continue)
		return fail(r, r->at == r->end ? "the file is cut short" :
				strf("a value longer than %u bytes", MAX_VALUE_BYTES));
	/* Leave errors that are found later at the value's own line. */
	while (r->at > r->start && strchr(" \t\r\n", r->at[-1]))
		r->at--;
	return err == json_tokener_success || fail(r, json_tokener_error_desc(err));
}

/* Anything from INT64_MAX up comes as that. */
static bool get_number(struct json_object *value, u64 max, u64 *number)
{
	int64_t signed_number = json_object_get_int64(value);

	*number = signed_number;
	return json_object_is_type(value, json_type_int) && signed_number >= 0 && *number <= max;
}

/* Move from the start of an object to the value of one of its members. */
static bool seek_member(struct reader *r, const char *key)
{
	for (bool more = take(r, '{'); more; more = take(r, ',')) {
		struct json_object *name, *value = NULL;
		bool ok = take_value(r, &name) && take(r, ':');
		bool found = ok && !strcmp(json_object_get_string(name) ?: "", key);

		ok = ok && (found || take_value(r, &value));
		json_object_put(name);
		json_object_put(value);
		if (found || !ok)
			return found;
	}
	return false;
}

/* json-c 0.13 has no integers past INT64_MAX, so such a counter is read from the text. */
static bool get_counter(struct reader *r, struct json_object *value, const char *name, u64 *number)
{
	const char *resume = r->at;
	bool found;

	if (!get_number(value, INT64_MAX, number))
		return false;
	if (*number < INT64_MAX)
		return true;
	r->at = r->element;
	found = seek_member(r, "counters") && seek_member(r, name);
	*number = strtoull(r->at, NULL, 10);
	r->at = resume;
	return found && *number >= INT64_MAX;
}

static struct saved_port *add_port(struct reader *r, struct json_object *item,
				   struct json_object *port)
{
	const char *text = json_object_get_string(json_object_object_get(item, "guid"));
	struct saved_port *saved;
	u64 guid, num;

	if (!text || !parse_guid(text, &guid) || !get_number(port, MAX_PORT, &num)) {
		fail(r, "an entry lacks a valid \"guid\" or port number");
		return NULL;
	}
	if (r->base->count >= MAX_SAVED_PORTS) {
		fail(r, strf("more than the limit of %u ports", MAX_SAVED_PORTS));
		return NULL;
	}
	saved = array_push(r->base->ports, r->base->count);
	saved->guid = guid;
	saved->num = num;
	return saved;
}

static bool read_port(struct reader *r, struct json_object *item)
{
	struct saved_port *saved = add_port(r, item, json_object_object_get(item, "port"));
	struct json_object *counters = json_object_object_get(item, "counters"), *value;

	if (!saved)
		return false;
	if (!json_object_is_type(counters, json_type_object))
		return fail(r, "an entry lacks \"counters\"");
	saved->value = xcalloc(NUM_COUNTERS, sizeof(*saved->value));
	for_each_counter(c) {
		if (json_object_object_get_ex(counters, counter_name(c), &value) &&
		    !get_counter(r, value, counter_name(c), &saved->value[c]))
			return fail(r, strf("%s is not a whole number from 0 up", counter_name(c)));
	}
	return true;
}

static bool read_clean(struct reader *r, struct json_object *item)
{
	struct json_object *ports = json_object_object_get(item, "ports");

	if (!json_object_is_type(ports, json_type_array))
		return fail(r, "an entry of \"clean\" lacks \"ports\"");
	for (size_t i = 0; i < json_object_array_length(ports); i++) {
		if (!add_port(r, item, json_object_array_get_idx(ports, i)))
			return false;
	}
	return true;
}

/* After the '['. Without @read, the elements are skipped. */
static bool read_list(struct reader *r, bool (*read)(struct reader *, struct json_object *))
{
	if (take(r, ']'))
		return true;
	do {
		struct json_object *item;
		bool ok;

		r->element = r->at;
		ok = take_value(r, &item) && (!read || read(r, item));
		json_object_put(item);
		if (!ok)
			return false;
	} while (take(r, ','));
	return expect(r, ']');
}

static bool read_scalar(struct reader *r, const char *key, struct json_object *value)
{
	const char *text = json_object_get_string(value) ?: "";
	u64 version;

	if (!strcmp(key, "format")) {
		if (!strcmp(text, GAINS_FORMAT))
			return fail(r, "this is the output of 'errors --since'; save one without");
		r->has_format = !strcmp(text, BASELINE_FORMAT);
	} else if (!strcmp(key, "version")) {
		r->has_version = get_number(value, UINT32_MAX, &version) && version;
		if (r->has_version && version > BASELINE_VERSION)
			return fail(r, strf("version %s is from a newer ibfabric; upgrade this one",
					    text));
	} else if (!strcmp(key, "time") && !get_number(value, UINT32_MAX * 16ULL, &r->base->time)) {
		return fail(r, "\"time\" is not in Unix seconds");
	}
	return true;
}

static bool read_member(struct reader *r)
{
	struct json_object *name, *value = NULL;
	bool ok = take_value(r, &name) && expect(r, ':');
	const char *key = json_object_get_string(name) ?: "";

	if (ok && take(r, '[')) {
		bool ports = !strcmp(key, "ports");

		r->has_ports |= ports;
		ok = read_list(r, ports ? read_port : !strcmp(key, "clean") ? read_clean : NULL);
	} else if (ok) {
		ok = take_value(r, &value) && read_scalar(r, key, value);
	}
	json_object_put(name);
	json_object_put(value);
	return ok;
}

static void read_file(struct reader *r)
{
	const char *advice = "not a baseline; save one with 'ibfabric errors --json > FILE'";

	/* Whatever 2>&1 put above it. */
	while (!take(r, '{')) {
		if (!*r->at) {
			lines_fail(&r->lines, "%s", advice);
			return;
		}
		r->at += strcspn(r->at, "\r\n");
	}
	if (!take(r, '}')) {
		while (read_member(r) && take(r, ','))
			;
		if (r->lines.error || !expect(r, '}'))
			return;
	}
	if (take(r, '{'))
		fail(r, "a second baseline starts here; save with > and not >>");
	else if (!r->has_format || !r->has_version || !r->has_ports || !r->base->time)
		lines_fail(&r->lines, "%s", advice);
}

char *baseline_parse(struct baseline *base, const char *path, char *text, size_t len)
{
	struct reader r = { .base = base, .start = text, .end = text + len };

	*base = (struct baseline){};
	if (!lines_init(&r.lines, path, text, len))
		return r.lines.error;
	r.at = r.lines.next;
	r.tokener = must(json_tokener_new());
	read_file(&r);
	json_tokener_free(r.tokener);
	if (r.lines.error)
		baseline_free(base);
	baseline_sort(base);
	return r.lines.error;
}

void baseline_load(struct baseline *base, const char *path)
{
	char *text, *error;
	size_t len;

	text = textfile_read(path, &len, &error);
	if (text)
		error = baseline_parse(base, path, text, len);
	free(text);
	if (error)
		die("%s", error);
}
