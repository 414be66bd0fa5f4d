// SPDX-License-Identifier: GPL-2.0
#include "model/fields.h"
#include "model/snapshot.h"
#include "out/findings.h"
#include "out/print.h"
#include "out/snapshot.h"

/* 2^53: past it, jq and JavaScript would round a number, and later json-c 0.13. */
#define MAX_EXACT 9007199254740992

static void put_number(u64 value)
{
	if (value > MAX_EXACT)
		print_str(NULL, NULL, strf("%" PRIu64, value));
	else
		print_u64(NULL, NULL, value);
}

static u64 number_at(const void *at, u16 size)
{
	return field_number(&(struct field){ .size = size }, at);
}

static void put_numbers(const struct snapshot_column *c, const char *at)
{
	size_t count = c->count;

	while (count && !number_at(at + (count - 1) * c->size, c->size))
		count--;
	open_array(NULL);
	for (size_t i = 0; i < count; i++)
		put_number(number_at(at + i * c->size, c->size));
	close_array();
}

static void put_route(const struct route *route)
{
	if (!route) {
		print_null(NULL);
		return;
	}
	open_array(NULL);
	for (size_t i = 0; i < route->hops; i++)
		put_number(route->hop[i]);
	put_number(route->entry_port);
	close_array();
}

/* JSON cannot hold all bytes, so those of a text that is not clean are written as in a URL. */
static void put_text(const char *text)
{
	char *escaped, *end;
	bool clean;

	if (!text || !*text) {
		print_str(NULL, NULL, text);
		return;
	}
	clean = !strcmp(text, clean_str(text));
	escaped = xcalloc(strlen(text) + 1, 3);
	for (end = escaped; *text; text++) {
		if (*text == '%' || (!clean && ((u8)*text < ' ' || (u8)*text > '~')))
			end += sprintf(end, "%%%02x", (u8)*text);
		else
			*end++ = *text;
	}
	print_str(NULL, NULL, short_lived(escaped));
}

static void put_cell(const struct snapshot_column *c, const void *at)
{
	switch (c->type) {
	case CELL_GUID:
		if (*(const u64 *)at)
			print_guid(NULL, NULL, *(const u64 *)at);
		else
			put_number(0);
		break;
	case CELL_NUMBER:
	case CELL_FLAG:
		put_number(number_at(at, c->size));
		break;
	case CELL_REAL:
		print_str(NULL, NULL, strf("%.17g", *(const double *)at));
		break;
	case CELL_NUMBERS:
		put_numbers(c, at);
		break;
	case CELL_ROUTE:
		put_route(*(struct route * const *)at);
		break;
	case CELL_CHARS:
		put_text(at);
		break;
	case CELL_TEXT:
		put_text(*(char * const *)at);
	}
}

static void put_row(enum table_id id, const void *row)
{
	const struct snapshot_table *t = snapshot_table(id);

	open_array(NULL);
	for (const struct snapshot_column *c = t->columns; c < t->columns + t->count; c++)
		put_cell(c, (const char *)row + c->offset);
	close_array();
}

static void put_rows(enum table_id id, const void *rows, size_t count, size_t size)
{
	open_list(snapshot_table(id)->name);
	for (size_t i = 0; i < count; i++)
		put_row(id, (const char *)rows + i * size);
	close_list();
}

#define put_array(id, rows, count) put_rows(id, rows, count, sizeof(*(rows)))

static void put_nodes(const struct fabric *f)
{
	open_list(snapshot_table(TABLE_NODES)->name);
	for_each_node(n, f) {
		struct node row = *n;

		row.given_name = n->mapped ? n->name : NULL;
		put_row(TABLE_NODES, &row);
	}
	close_list();
}

static void unpack_counters(struct port_record *row, const struct port *p)
{
	row->counters = *p->counters;
	row->gains.span_us = p->gains ? p->gains->span_us : 0;
	for_each_counter(c) {
		row->values[c] = counter_value(p->counters, c);
		row->gains.value[c] = p->gains ? gain_value(p->gains, c) : 0;
	}
}

/* A list for each node, so that a reader can pass over those that it has no use for. */
static void put_ports(const struct fabric *f)
{
	open_list(snapshot_table(TABLE_PORTS)->name);
	for_each_node(n, f) {
		open_list(NULL);
		for_each_port(p, n) {
			struct port_record row = { .port = *p, .counted = p->counters };

			if (p->counters)
				unpack_counters(&row, p);
			put_row(TABLE_PORTS, &row);
		}
		close_list();
	}
	close_list();
}

static void put_logs_of(enum table_id id, const struct port *p)
{
	struct log_record row = { .guid = p->node->guid, .port = p->num };

	if (id == TABLE_CABLES && p->cable_log) {
		row.cable = *p->cable_log;
		put_row(id, &row);
	}
	if (id == TABLE_ERRORS && p->errors) {
		row.errors = *p->errors;
		put_row(id, &row);
	}
	for (size_t i = 0; id == TABLE_LIMITS && p->errors && i < NUM_LIMITS; i++) {
		row.counter = limits[i].counter;
		row.limit = p->errors->limits[i];
		if (memcmp(&row.limit, &(struct limit_log){}, sizeof(row.limit)))
			put_row(id, &row);
	}
}

static void put_fabric(const struct fabric *f)
{
	const struct history *h = &f->history;

	open_object(NULL);
	put_array(TABLE_FABRIC, f, 1);
	put_nodes(f);
	put_ports(f);
	for (enum table_id id = TABLE_ERRORS; id <= TABLE_CABLES; id++) {
		open_list(snapshot_table(id)->name);
		for_each_fabric_port(p, f) {
			if (p->errors || p->cable_log)
				put_logs_of(id, p);
		}
		close_list();
	}
	put_array(TABLE_EVENTS, f->events, f->num_events);
	put_array(TABLE_EXCUSES, h->excuses, h->num_excuses);
	put_array(TABLE_GAPS, h->gaps, h->num_gaps);
	put_array(TABLE_MISSING, h->missing, h->num_missing);
	close_object();
}

static void put_headings(void)
{
	open_array("counters");
	print_null(NULL);
	for_each_counter(c)
		print_str(NULL, NULL, counter_name(c));
	close_array();

	open_object("columns");
	for (enum table_id id = 0; id < NUM_TABLES; id++) {
		const struct snapshot_table *t = snapshot_table(id);

		open_array(t->name);
		for (size_t i = 0; i < t->count; i++)
			print_str(NULL, NULL, t->columns[i].name);
		close_array();
	}
	close_object();
}

void print_snapshot(struct fabric *list, const struct findings *findings)
{
	json_output = true;
	print_str("format", NULL, SNAPSHOT_FORMAT);
	print_u64("version", NULL, SNAPSHOT_VERSION);
	print_u64("time_ms", NULL, now_ms());
	print_findings(findings, list, true);
	put_headings();
	open_list("fabrics");
	for_each_fabric(f, list)
		put_fabric(f);
	close_list();
	print_end();
}
