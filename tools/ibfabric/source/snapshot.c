// SPDX-License-Identifier: GPL-2.0
#include "source/cells.h"
#include "source/snapshot.h"

#define MAX_FABRICS	256
#define MAX_ROWS	2000000		/* of one table, in all fabrics */
#define MAX_TIME_MS	(1000 * 365 * DAY_MS)

/* Where one fabric's tables are in the text. */
struct section {
	u32 index;
	const char *tables[NUM_TABLES];
	const char **ports;		/* by node */
	size_t num_nodes;
};

/* For each of the file's columns, ours; or NULL. */
struct heading {
	const struct snapshot_column **columns;
	size_t count, rows;
};

struct snapshot {
	struct walk walk;
	struct heading headings[NUM_TABLES];
	struct section *sections;
	size_t num_sections;
	u64 version, time_ms;
	bool has_format;
};

typedef bool member_fn(struct snapshot *s, const char *key, void *data);
typedef bool element_fn(struct snapshot *s, void *data);

static bool refuse(struct snapshot *s, const char *what)
{
	return walk_fail(&s->walk, "the snapshot is damaged: %s", what);
}

static bool read_object(struct snapshot *s, member_fn *read, void *data)
{
	bool ok = walk_expect(&s->walk, '{');

	if (!ok || walk_take(&s->walk, '}'))
		return ok;
	do {
		struct json_object *key;

		ok = walk_value(&s->walk, &key) && walk_expect(&s->walk, ':') &&
		     read(s, json_object_get_string(key) ?: "", data);
		json_object_put(key);
	} while (ok && walk_take(&s->walk, ','));
	return ok && walk_expect(&s->walk, '}');
}

static bool read_list(struct snapshot *s, element_fn *read, void *data)
{
	bool ok = walk_expect(&s->walk, '[');

	if (!ok || walk_take(&s->walk, ']'))
		return ok;
	do
		ok = read(s, data);
	while (ok && walk_take(&s->walk, ','));
	return ok && walk_expect(&s->walk, ']');
}

/* NUM_TABLES for one that is newer than this reader. */
static enum table_id table_called(const char *name)
{
	enum table_id id = 0;

	while (id < NUM_TABLES && strcmp(snapshot_table(id)->name, name))
		id++;
	return id;
}

static const struct snapshot_column *column_called(enum table_id id, const char *name)
{
	const struct snapshot_table *t = snapshot_table(id);

	for (size_t i = 0; name && i < t->count; i++) {
		if (!strcmp(t->columns[i].name, name))
			return &t->columns[i];
	}
	return NULL;
}

static bool read_heading(struct snapshot *s, const char *key, void *data __maybe_unused)
{
	enum table_id id = table_called(key);
	struct heading *h = &s->headings[id];
	struct json_object *names;
	bool ok;

	if (id == NUM_TABLES)
		return walk_skip(&s->walk);
	ok = walk_value(&s->walk, &names) &&
	     (json_object_is_type(names, json_type_array) || refuse(s, "columns are not a list"));
	for (size_t i = 0; ok && i < json_object_array_length(names); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(names, i));
		const struct snapshot_column *c = column_called(id, name);

		for (size_t j = 0; c && ok && j < h->count; j++)
			ok = h->columns[j] != c || refuse(s, "a column is named twice");
		*array_push(h->columns, h->count) = c;
	}
	json_object_put(names);
	return ok;
}

static bool count_row(struct snapshot *s, enum table_id id)
{
	return ++s->headings[id].rows <= MAX_ROWS ||
	       walk_fail(&s->walk, "more than the limit of %u rows of %s", MAX_ROWS,
			 snapshot_table(id)->name);
}

static bool find_ports(struct snapshot *s, void *data)
{
	struct section *section = data;

	*array_push(section->ports, section->num_nodes) = s->walk.at;
	return count_row(s, TABLE_NODES) && walk_skip(&s->walk);
}

static bool find_table(struct snapshot *s, const char *key, void *data)
{
	enum table_id id = table_called(key);
	struct section *section = data;

	if (id < NUM_TABLES)
		section->tables[id] = s->walk.at;
	return id == TABLE_PORTS ? read_list(s, find_ports, section) : walk_skip(&s->walk);
}

/* Tables that are added to the format later must be optional. */
static bool find_section(struct snapshot *s, void *data __maybe_unused)
{
	struct section *section;

	if (s->num_sections == MAX_FABRICS)
		return walk_fail(&s->walk, "more than the limit of %u fabrics", MAX_FABRICS);
	section = array_push(s->sections, s->num_sections);
	if (!read_object(s, find_table, section))
		return false;
	for (enum table_id id = 0; id <= TABLE_MISSING; id++) {
		if (!section->tables[id])
			return refuse(s, strf("a fabric lacks \"%s\"", snapshot_table(id)->name));
	}
	return true;
}

static bool read_top(struct snapshot *s, const char *key, void *data __maybe_unused)
{
	struct json_object *value;
	bool ok;

	if (!strcmp(key, "columns"))
		return read_object(s, read_heading, NULL);
	if (!strcmp(key, "fabrics"))
		return read_list(s, find_section, NULL);
	if (strcmp(key, "format") && strcmp(key, "version") && strcmp(key, "time_ms"))
		return walk_skip(&s->walk);

	ok = walk_value(&s->walk, &value);
	if (!strcmp(key, "format"))
		s->has_format = !strcmp(json_object_get_string(value) ?: "", SNAPSHOT_FORMAT);
	else if (!json_number(value, MAX_TIME_MS, *key == 'v' ? &s->version : &s->time_ms))
		ok = refuse(s, strf("\"%s\" is wrong", key));
	json_object_put(value);
	return ok && (s->version <= SNAPSHOT_VERSION ||
		      walk_fail(&s->walk, NEWER_VERSION, s->version));
}

bool is_snapshot(const char *text)
{
	static const char opening[] = "{\n \"format\":\"" SNAPSHOT_FORMAT;
	const char *start = text + strspn(text, "\xef\xbb\xbf \t\r\n");

	if (*start != '{')
		return false;
	/* With its members sorted, as by 'jq -S', the format comes late. */
	return !strncmp(start, opening, strnlen(start, strlen(opening))) ||
	       strstr(start, SNAPSHOT_FORMAT) || strstr(start, "\"columns\"");
}

struct snapshot *snapshot_open(const char *path, char *text, size_t len)
{
	struct snapshot *s = xcalloc(1, sizeof(*s));

	if (!walk_begin(&s->walk, path, text, len) || !read_object(s, read_top, NULL))
		return s;
	if (walk_take(&s->walk, '{'))
		walk_fail(&s->walk, "a second snapshot starts here; save with -o and not >>");
	else if (*s->walk.at)
		refuse(s, "text follows its end");
	else if (!s->has_format || !s->version || !s->time_ms || !s->num_sections)
		refuse(s, "it lacks its format, version, time or fabrics");
	return s;
}

void snapshot_close(struct snapshot *s)
{
	for (enum table_id id = 0; id < NUM_TABLES; id++)
		free(s->headings[id].columns);
	for (size_t i = 0; i < s->num_sections; i++)
		free(s->sections[i].ports);
	free(s->sections);
	free(walk_end(&s->walk));
	free(s);
}

const char *snapshot_error(const struct snapshot *s)
{
	return s->walk.lines.error;
}

u64 snapshot_time_ms(const struct snapshot *s)
{
	return s->time_ms;
}

static bool read_row(struct snapshot *s, enum table_id id, void *row)
{
	const struct heading *h = &s->headings[id];
	const char *table = snapshot_table(id)->name;
	struct json_object *cells;
	bool ok = walk_value(&s->walk, &cells) && count_row(s, id);

	if (ok && (!json_object_is_type(cells, json_type_array) ||
		   json_object_array_length(cells) != h->count))
		ok = refuse(s, strf("a row of \"%s\" does not fit its columns", table));
	for (size_t i = 0; ok && i < h->count; i++) {
		const struct snapshot_column *c = h->columns[i];

		if (c && !cell_read(c, json_object_array_get_idx(cells, i), row))
			ok = refuse(s, strf("\"%s\" is wrong in a row of \"%s\"", c->name, table));
	}
	json_object_put(cells);
	return ok;
}

static const struct section *section_of(const struct snapshot *s, const struct fabric *f)
{
	const struct section *section = s->sections;

	while (section->index != f->index)
		section++;
	return section;
}

static void read_at(struct snapshot *s, const char *at, element_fn *read, void *data)
{
	s->walk.at = at;
	if (!snapshot_error(s))
		read_list(s, read, data);
}

static bool add_summary(struct snapshot *s, void *data)
{
	struct fabric *f = data;

	if (*f->name)
		return refuse(s, "a fabric has two rows");
	if (!read_row(s, TABLE_FABRIC, f))
		return false;
	snprintf(f->name, sizeof(f->name), "fabric%u", f->index);
	return true;
}

static bool add_excuse(struct snapshot *s, void *data)
{
	struct history *h = data;
	struct excuse *e = array_push(h->excuses, h->num_excuses);
	bool ok = read_row(s, TABLE_EXCUSES, e);

	e->reason = e->reason ?: xstrdup("");
	return ok;
}

static bool add_gap(struct snapshot *s, void *data)
{
	struct history *h = data;
	struct record_gap gap = {};

	if (read_row(s, TABLE_GAPS, &gap) && gap.kind < NUM_GAP_KINDS)
		*array_push(h->gaps, h->num_gaps) = gap;
	return !snapshot_error(s);
}

static bool add_missing(struct snapshot *s, void *data)
{
	struct history *h = data;

	return read_row(s, TABLE_MISSING, array_push(h->missing, h->num_missing));
}

struct fabric *snapshot_fabrics(struct snapshot *s)
{
	struct fabric *list = NULL, **tail = &list;

	for (enum table_id id = 0; id < NUM_TABLES; id++)
		s->headings[id].rows = 0;
	for (size_t i = 0; i < s->num_sections && !snapshot_error(s); i++) {
		struct section *section = &s->sections[i];
		struct fabric *f = xcalloc(1, sizeof(*f));

		*tail = f;
		tail = &f->next;
		read_at(s, section->tables[TABLE_FABRIC], add_summary, f);
		section->index = f->index;
		if (!*f->name || section_of(s, f) != section)
			refuse(s, "a fabric has no number of its own");
		read_at(s, section->tables[TABLE_EXCUSES], add_excuse, &f->history);
		read_at(s, section->tables[TABLE_GAPS], add_gap, &f->history);
		read_at(s, section->tables[TABLE_MISSING], add_missing, &f->history);
	}
	return list;
}

static bool add_event(struct snapshot *s, void *data)
{
	struct fabric *f = data;

	return read_row(s, TABLE_EVENTS, array_push(f->events, f->num_events));
}

void snapshot_events(struct snapshot *s, struct fabric *f)
{
	read_at(s, section_of(s, f)->tables[TABLE_EVENTS], add_event, f);
}

static bool add_node(struct snapshot *s, void *data)
{
	struct fabric *f = data;
	struct node *n = array_push(f->nodes, f->num_nodes);
	bool ok = read_row(s, TABLE_NODES, n);

	n->fabric = f;
	n->desc = n->desc ?: xstrdup("");
	return ok && (n->guid > (n > f->nodes ? n[-1].guid : 0) ||
		      refuse(s, "the nodes are not in the order of their GUIDs"));
}

void snapshot_nodes(struct snapshot *s, struct fabric *f)
{
	const struct section *section = section_of(s, f);

	read_at(s, section->tables[TABLE_NODES], add_node, f);
	if (f->num_nodes != section->num_nodes)
		refuse(s, "the lists of ports are not one for each node");
}

struct port_reader {
	struct node *node;
	struct port_parts parts;
	u8 wanted;
	unsigned int next;		/* the lowest number that may follow */
};

static void *copy_of(const void *object, size_t size)
{
	return memcpy(xcalloc(1, size), object, size);
}

static bool add_port(struct snapshot *s, void *data)
{
	struct port_reader *r = data;
	struct fabric *f = r->node->fabric;
	struct port_record row = {};
	struct port *p = &row.port;
	bool ok = read_row(s, TABLE_PORTS, &row), keep;

	if (ok && (p->num < r->next || p->num > MAX_PORT))
		ok = refuse(s, "the ports of a node are not in the order of their numbers");
	r->next = p->num + 1;
	keep = ok && (!r->wanted || r->wanted == p->num);
	if (!keep || !r->parts.route) {
		free(p->route);
		p->route = NULL;
	}
	if (!keep)
		return ok;

	p->node = r->node;
	row.counters.num_lanes = MIN(row.counters.num_lanes, MAX_PORT_LANES);
	if (row.counted && r->parts.counters)
		p->counters = counters_new(&row.counters, row.values);
	if (p->counters && r->parts.gains && row.gains.span_us)
		p->gains = gains_new(row.gains.span_us, row.gains.value);
	*array_push(f->ports, f->num_ports) = *p;
	return true;
}

/* A switch has all its ports from 0, so that one of them can be found without reading more. */
static bool seek_port(struct snapshot *s, struct port_reader *r)
{
	const struct fabric *f = r->node->fabric;
	size_t before = f->num_ports;
	bool found = walk_take(&s->walk, '[');

	for (unsigned int num = 0; found && num < r->wanted; num++)
		found = !walk_take(&s->walk, ']') && walk_skip(&s->walk) &&
			walk_take(&s->walk, ',');
	return found && add_port(s, r) && f->num_ports > before;
}

void snapshot_ports(struct snapshot *s, struct node *n, u8 num, struct port_parts parts)
{
	struct port_reader r = { .node = n, .parts = parts, .wanted = num };
	const char *at;

	if (snapshot_error(s))
		return;
	at = section_of(s, n->fabric)->ports[node_index(n)];
	s->walk.at = at;
	if (num && node_is_switch(n) && seek_port(s, &r))
		return;
	r.next = 0;
	read_at(s, at, add_port, &r);
}

struct log_reader {
	struct fabric *fabric;
	enum table_id table;
};

/*
 * Parsing a row for every cable would be most of the cost of a question about one host.
 * Only a row that begins as ours do is recognised; any other is parsed.
 */
static bool is_of_absent_port(struct snapshot *s, const struct log_reader *r)
{
	const struct snapshot_column *own = snapshot_table(r->table)->columns;
	const struct heading *h = &s->headings[r->table];
	const char *at = s->walk.at + strspn(s->walk.at, "\n ");
	unsigned long num;
	char *end;
	u64 guid;

	if (h->count < 2 || h->columns[0] != &own[0] || h->columns[1] != &own[1] ||
	    strncmp(at, "[\"0x", 4))
		return false;
	guid = strtoull(at + 2, &end, 16);
	if (strncmp(end, "\",", 2))
		return false;
	num = strtoul(end + 2, &end, 10);
	return *end == ',' && num <= MAX_PORT && !fabric_port(r->fabric, guid, num);
}

static bool add_log(struct snapshot *s, void *data)
{
	const struct log_reader *r = data;
	struct log_record row = {};
	struct node *n;
	struct port *p;

	if (is_of_absent_port(s, r))
		return walk_skip(&s->walk);
	if (!read_row(s, r->table, &row))
		return false;
	n = fabric_node(r->fabric, row.guid);
	p = n ? node_port(n, row.port) : NULL;
	if (p && r->table == TABLE_CABLES && !p->cable_log)
		p->cable_log = copy_of(&row.cable, sizeof(row.cable));
	if (p && r->table == TABLE_ERRORS && !p->errors)
		p->errors = copy_of(&row.errors, sizeof(row.errors));
	for (size_t i = 0; p && p->errors && i < NUM_LIMITS; i++) {
		if (row.counter == limits[i].counter)
			p->errors->limits[i] = row.limit;
	}
	return true;
}

void snapshot_logs(struct snapshot *s, struct fabric *f)
{
	for (enum table_id id = TABLE_ERRORS; id <= TABLE_CABLES; id++)
		read_at(s, section_of(s, f)->tables[id], add_log, &(struct log_reader){ f, id });
}
