// SPDX-License-Identifier: GPL-2.0
#include "source/baseline.h"
#include "source/walk.h"

#define MAX_SAVED_PORTS	1000000

struct reader {
	struct walk walk;
	struct baseline *base;
	const char *element;	/* where the list element that was last taken starts */
	bool has_format, has_version, has_ports;
};

/* Move from the start of an object to the value of one of its members. */
static bool seek_member(struct reader *r, const char *key)
{
	for (bool more = walk_take(&r->walk, '{'); more; more = walk_take(&r->walk, ',')) {
		struct json_object *name, *value = NULL;
		bool ok = walk_value(&r->walk, &name) && walk_take(&r->walk, ':');
		bool found = ok && !strcmp(json_object_get_string(name) ?: "", key);

		ok = ok && (found || walk_value(&r->walk, &value));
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
	const char *resume = r->walk.at;
	bool found;

	if (!json_number(value, INT64_MAX, number))
		return false;
	if (*number < INT64_MAX)
		return true;
	r->walk.at = r->element;
	found = seek_member(r, "counters") && seek_member(r, name);
	*number = strtoull(r->walk.at, NULL, 10);
	r->walk.at = resume;
	return found && *number >= INT64_MAX;
}

static struct saved_port *add_port(struct reader *r, struct json_object *item,
				   struct json_object *port)
{
	const char *text = json_object_get_string(json_object_object_get(item, "guid"));
	struct saved_port *saved;
	u64 guid, num;

	if (!text || !parse_guid(text, &guid) || !json_number(port, MAX_PORT, &num)) {
		walk_fail(&r->walk, "an entry lacks a valid \"guid\" or port number");
		return NULL;
	}
	if (r->base->count >= MAX_SAVED_PORTS) {
		walk_fail(&r->walk, "more than the limit of %u ports", MAX_SAVED_PORTS);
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
		return walk_fail(&r->walk, "an entry lacks \"counters\"");
	saved->value = xcalloc(NUM_COUNTERS, sizeof(*saved->value));
	for_each_counter(c) {
		if (json_object_object_get_ex(counters, counter_name(c), &value) &&
		    !get_counter(r, value, counter_name(c), &saved->value[c]))
			return walk_fail(&r->walk, "%s is not a whole number from 0 up",
					 counter_name(c));
	}
	return true;
}

static bool read_clean(struct reader *r, struct json_object *item)
{
	struct json_object *ports = json_object_object_get(item, "ports");

	if (!json_object_is_type(ports, json_type_array))
		return walk_fail(&r->walk, "an entry of \"clean\" lacks \"ports\"");
	for (size_t i = 0; i < json_object_array_length(ports); i++) {
		if (!add_port(r, item, json_object_array_get_idx(ports, i)))
			return false;
	}
	return true;
}

/* After the '['. Without @read, the elements are skipped. */
static bool read_list(struct reader *r, bool (*read)(struct reader *, struct json_object *))
{
	if (walk_take(&r->walk, ']'))
		return true;
	do {
		struct json_object *item;
		bool ok;

		r->element = r->walk.at;
		ok = walk_value(&r->walk, &item) && (!read || read(r, item));
		json_object_put(item);
		if (!ok)
			return false;
	} while (walk_take(&r->walk, ','));
	return walk_expect(&r->walk, ']');
}

static bool read_scalar(struct reader *r, const char *key, struct json_object *value)
{
	const char *text = json_object_get_string(value) ?: "";
	u64 version;

	if (!strcmp(key, "format")) {
		if (!strcmp(text, GAINS_FORMAT))
			return walk_fail(&r->walk,
					 "this is the output of 'errors --since'; save one without");
		r->has_format = !strcmp(text, BASELINE_FORMAT);
	} else if (!strcmp(key, "version")) {
		r->has_version = json_number(value, UINT32_MAX, &version) && version;
		if (r->has_version && version > BASELINE_VERSION)
			return walk_fail(&r->walk, NEWER_VERSION, version);
	} else if (!strcmp(key, "time") &&
		   !json_number(value, UINT32_MAX * 16ULL, &r->base->time)) {
		return walk_fail(&r->walk, "\"time\" is not in Unix seconds");
	}
	return true;
}

static bool read_member(struct reader *r)
{
	struct json_object *name, *value = NULL;
	bool ok = walk_value(&r->walk, &name) && walk_expect(&r->walk, ':');
	const char *key = json_object_get_string(name) ?: "";

	if (ok && walk_take(&r->walk, '[')) {
		bool ports = !strcmp(key, "ports");

		r->has_ports |= ports;
		ok = read_list(r, ports ? read_port : !strcmp(key, "clean") ? read_clean : NULL);
	} else if (ok) {
		ok = walk_value(&r->walk, &value) && read_scalar(r, key, value);
	}
	json_object_put(name);
	json_object_put(value);
	return ok;
}

static void read_file(struct reader *r)
{
	const char *advice = "not a baseline; save one with 'ibfabric errors --json > FILE'";

	/* Whatever 2>&1 put above it. */
	while (!walk_take(&r->walk, '{')) {
		if (!*r->walk.at) {
			lines_fail(&r->walk.lines, "%s", advice);
			return;
		}
		r->walk.at += strcspn(r->walk.at, "\r\n");
	}
	if (!walk_take(&r->walk, '}')) {
		while (read_member(r) && walk_take(&r->walk, ','))
			;
		if (r->walk.lines.error || !walk_expect(&r->walk, '}'))
			return;
	}
	if (walk_take(&r->walk, '{'))
		walk_fail(&r->walk, "a second baseline starts here; save with > and not >>");
	else if (!r->has_format || !r->has_version || !r->has_ports || !r->base->time)
		lines_fail(&r->walk.lines, "%s", advice);
}

char *baseline_parse(struct baseline *base, const char *path, char *text, size_t len)
{
	struct reader r = { .base = base };
	char *error;

	*base = (struct baseline){};
	if (walk_begin(&r.walk, path, text, len))
		read_file(&r);
	error = walk_end(&r.walk);
	if (error)
		baseline_free(base);
	baseline_sort(base);
	return error;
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
