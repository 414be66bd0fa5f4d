// SPDX-License-Identifier: GPL-2.0
#include "model/fields.h"
#include "store/rows.h"

struct table {
	const char *name;
	struct fields columns;		/* .key is the column's name */
	size_t size;
	char **put_sql;			/* made on first use */
};

#define COLUMN(object, member, column)	{ FIELD(0, object, member), .key = #column }
#define FABRIC(member)			COLUMN(fabric_row, member, member)
#define NODE(member)			COLUMN(node_row, member, member)
#define PORT(member)			COLUMN(port_row, member, member)
#define EVENT(member)			COLUMN(event_row, event.member, member)

#define DEFINE_TABLE(name) \
	const struct table name##_table = { \
		#name, { name##_columns, ARRAY_SIZE(name##_columns) }, sizeof(struct name##_row), \
		&(char *){ NULL } }

static const struct field fabric_columns[] = {
	FABRIC(id), FABRIC(first_ms), FABRIC(last_ms), FABRIC(seen_ms), FABRIC(clock_ms),
	FABRIC(boot_ms), FABRIC(spacing_ms), FABRIC(traffic_clock_ms), FABRIC(run_ms),
	FABRIC(run_index), FABRIC(event_seq), FABRIC(slots), FABRIC(retired), FABRIC(ibdev),
	FABRIC(ibport),
};

static const struct field node_columns[] = {
	NODE(fabric), NODE(guid), NODE(sys_image_guid), NODE(type), NODE(vendor_id),
	NODE(device_id), NODE(num_ports), NODE(description), NODE(lost_ms), NODE(forgotten),
	NODE(added),
};

static const struct field port_columns[] = {
	PORT(fabric), PORT(guid), PORT(num), PORT(port_guid), PORT(lid), PORT(peer_guid),
	PORT(peer_num), PORT(state), PORT(width), PORT(speed), PORT(last_change), PORT(downs),
	PORT(earlier_downs), PORT(slot), PORT(uncabled), PORT(added), PORT(switch_downs),
};

static const struct field event_columns[] = {
	COLUMN(event_row, fabric, fabric), COLUMN(event_row, clock_ms, clock_ms),
	COLUMN(event_row, run_ms, run_ms),
	EVENT(seq), EVENT(time_ms), EVENT(type), EVENT(generation), EVENT(nodes_lost),
	EVENT(dropped), EVENT(flaps), EVENT(held_back), EVENT(switch_lost), EVENT(node_guid),
	EVENT(node_type), EVENT(node_desc), EVENT(port), EVENT(peer_guid), EVENT(peer_type),
	EVENT(peer_desc), EVENT(peer_port), EVENT(old_desc), EVENT(state), EVENT(old_state),
	EVENT(width), EVENT(speed), EVENT(old_width), EVENT(old_speed), EVENT(degraded),
};

DEFINE_TABLE(fabric);
DEFINE_TABLE(node);
DEFINE_TABLE(port);
DEFINE_TABLE(event);

/* The names of its columns, or @each in the place of each. */
static const char *list_str(const struct table *table, const char *each)
{
	const char *list = "";

	for_each_field(column, &table->columns)
		list = strf("%s%s%s", list, *list ? ", " : "", each ?: column->key);
	return list;
}

const char *rows_sql(const struct table *table, const char *rest)
{
	return strf("SELECT %s FROM %s %s", list_str(table, NULL), table->name, rest);
}

bool rows_next(sqlite3_stmt *q, const struct table *table, void *row)
{
	int i = 0;

	if (!store_row(q))
		return false;
	memset(row, 0, table->size);
	for_each_field(column, &table->columns) {
		if (column->type == FIELD_STRING)
			strncpy((char *)row + column->offset, store_text(q, i++), column->size - 1);
		else
			field_set(column, row, store_u64(q, i++));
	}
	return true;
}

void rows_put(const struct table *table, const void *row)
{
	sqlite3_stmt *q;
	int i = 0;

	if (!*table->put_sql)
		*table->put_sql = xasprintf("REPLACE INTO %s (%s) VALUES (%s)", table->name,
					    list_str(table, NULL), list_str(table, "?"));
	q = store_query(*table->put_sql);
	for_each_field(column, &table->columns) {
		if (column->type == FIELD_STRING)
			store_bind_text(q, ++i, (const char *)row + column->offset);
		else
			sqlite3_bind_int64(q, ++i, field_number(column, row));
	}
	store_row(q);
}

bool rows_equal(const struct table *table, const void *a, const void *b)
{
	for_each_field(column, &table->columns) {
		if (memcmp((const char *)a + column->offset, (const char *)b + column->offset,
			   column->size))
			return false;
	}
	return true;
}
