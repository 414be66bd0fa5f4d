// SPDX-License-Identifier: GPL-2.0
#include "model/fields.h"
#include "model/snapshot.h"

#define DESC_SIZE	65
#define NAME_SIZE	256
#define PROSE_SIZE	8192

#define AT(object, member) .name = #member, .offset = offsetof(struct object, member)
#define CELL(kind, object, member) \
	{ AT(object, member), .type = CELL_##kind, .size = sizeof(MEMBER(object, member)) }
#define TEXT(object, member, limit) { AT(object, member), .type = CELL_TEXT, .size = limit }
#define ARRAY(object, member, element) \
	{ AT(object, member), .type = CELL_NUMBERS, .size = sizeof(element), \
	  .count = sizeof(MEMBER(object, member)) / sizeof(element) }

/* The first four have these beside the module's attributes. */
static const struct snapshot_column fabric_cells[] = {
	CELL(FLAG, fabric, torn),
	CELL(NUMBER, fabric, history.id),
	CELL(NUMBER, fabric, history.first_ms),
	CELL(NUMBER, fabric, history.last_ms),
	CELL(NUMBER, fabric, history.idle_ms),
	CELL(NUMBER, fabric, history.spacing_ms),
	TEXT(fabric, history.trouble, PROSE_SIZE),
};

static const struct snapshot_column node_cells[] = {
	TEXT(node, desc, DESC_SIZE),
	TEXT(node, factory_desc, DESC_SIZE),
	TEXT(node, given_name, NAME_SIZE),
	{ AT(node, route), .type = CELL_ROUTE },
	CELL(NUMBER, node, muted),
	CELL(NUMBER, node, added),
};

static_assert(!offsetof(struct port_record, port), "the fields are those of struct port");

static const struct snapshot_column port_cells[] = {
	CELL(NUMBER, port, earlier_downs),
	CELL(NUMBER, port, added),
	CELL(FLAG, port, muted),
	CELL(FLAG, port_record, counted),
	CELL(NUMBER, port_record, counters.age_ms),
	{ .name = "counters.value", .offset = offsetof(struct port_record, values),
	  .type = CELL_NUMBERS, .size = sizeof(u64), .count = NUM_COUNTERS },
	ARRAY(port_record, counters.present, u32),
	ARRAY(port_record, counters.saturated, u32),
	CELL(NUMBER, port_record, counters.num_lanes),
	ARRAY(port_record, counters.lane_errors, u32),
	CELL(NUMBER, port_record, gains.span_us),
	ARRAY(port_record, gains.value, u64),
};

static const struct snapshot_column event_cells[] = {
	CELL(FLAG, event, earlier),
};

static const struct snapshot_column error_cells[] = {
	CELL(GUID, log_record, guid),
	CELL(NUMBER, log_record, port),
	CELL(NUMBER, log_record, errors.when.from_ms),
	CELL(NUMBER, log_record, errors.when.to_ms),
	ARRAY(log_record, errors.gained, u64),
	CELL(REAL, log_record, errors.recent),
};

static const struct snapshot_column limit_cells[] = {
	CELL(GUID, log_record, guid),
	CELL(NUMBER, log_record, port),
	CELL(NUMBER, log_record, counter),
	ARRAY(log_record, limit.worst, u64),
	ARRAY(log_record, limit.latest, u64),
	CELL(REAL, log_record, limit.excess),
	CELL(REAL, log_record, limit.daily[0]),
	CELL(REAL, log_record, limit.daily[1]),
	CELL(REAL, log_record, limit.daily[2]),
};

static const struct snapshot_column cable_cells[] = {
	CELL(GUID, log_record, guid),
	CELL(NUMBER, log_record, port),
	CELL(NUMBER, log_record, cable.read_ms),
	CELL(NUMBER, log_record, cable.replaced_ms),
	CELL(CHARS, log_record, cable.serial),
	CELL(CHARS, log_record, cable.old_serial),
	CELL(CHARS, log_record, cable.light),
	CELL(CHARS, log_record, cable.heat),
	CELL(GUID, log_record, cable.peer_guid),
	CELL(NUMBER, log_record, cable.speed),
	CELL(NUMBER, log_record, cable.last_change),
	ARRAY(log_record, cable.total, u64),
	ARRAY(log_record, cable.recent, u64),
	ARRAY(log_record, cable.previous, u64),
	ARRAY(log_record, cable.best, u64),
	ARRAY(log_record, cable.burst, u64),
	CELL(NUMBER, log_record, cable.lanes),
	CELL(NUMBER, log_record, cable.burst_speed),
	ARRAY(log_record, cable.rose_from, u64),
	ARRAY(log_record, cable.rose_to, u64),
	CELL(NUMBER, log_record, cable.light_ms),
	CELL(NUMBER, log_record, cable.heat_ms),
	CELL(FLAG, log_record, cable.lacks_effective),
};

static const struct snapshot_column excuse_cells[] = {
	CELL(GUID, excuse, guid),
	CELL(NUMBER, excuse, port),
	CELL(NUMBER, excuse, kind),
	CELL(NUMBER, excuse, period.from_ms),
	CELL(NUMBER, excuse, period.to_ms),
	TEXT(excuse, reason, PROSE_SIZE),
};

static const struct snapshot_column gap_cells[] = {
	CELL(NUMBER, record_gap, kind),
	CELL(NUMBER, record_gap, period.from_ms),
	CELL(NUMBER, record_gap, period.to_ms),
};

static const struct snapshot_column missing_cells[] = {
	CELL(CHARS, missing_fabric, observer),
	CELL(NUMBER, missing_fabric, seen_ms),
};

#define TABLE(name, fields, cells) { name, fields, cells, ARRAY_SIZE(cells) }

static const struct definition {
	const char *name;
	const struct fields *fields;
	const struct snapshot_column *cells;
	size_t count;
} definitions[NUM_TABLES] = {
	[TABLE_FABRIC] = TABLE("fabric", &fabric_fields, fabric_cells),
	[TABLE_NODES] = TABLE("nodes", &node_fields, node_cells),
	[TABLE_PORTS] = TABLE("ports", &port_fields, port_cells),
	[TABLE_ERRORS] = TABLE("errors", NULL, error_cells),
	[TABLE_LIMITS] = TABLE("limits", NULL, limit_cells),
	[TABLE_CABLES] = TABLE("cables", NULL, cable_cells),
	[TABLE_EVENTS] = TABLE("events", &event_fields, event_cells),
	[TABLE_EXCUSES] = TABLE("excuses", NULL, excuse_cells),
	[TABLE_GAPS] = TABLE("gaps", NULL, gap_cells),
	[TABLE_MISSING] = TABLE("missing", NULL, missing_cells),
};

static struct snapshot_column column_of(const struct field *field)
{
	static const enum cell_type types[] = {
		[FIELD_OTHER] = CELL_ROUTE, [FIELD_NUMBER] = CELL_NUMBER,
		[FIELD_FLAG] = CELL_FLAG, [FIELD_STRING] = CELL_CHARS,
	};

	return (struct snapshot_column){
		.name = field->member,
		.type = strstr(field->member, "guid") ? CELL_GUID : types[field->type],
		.offset = field->offset,
		.size = field->size,
	};
}

static void build(struct snapshot_table *t, const struct definition *d)
{
	t->name = d->name;
	for (size_t i = 0; d->fields && i < d->fields->count; i++) {
		if (d->fields->rows[i].member)
			*array_push(t->columns, t->count) = column_of(&d->fields->rows[i]);
	}
	for (size_t i = 0; i < d->count; i++)
		*array_push(t->columns, t->count) = d->cells[i];
	for (size_t i = 0; i < t->count; i++)
		t->columns[i].raw = strstr(t->columns[i].name, "desc");
}

const struct snapshot_table *snapshot_table(enum table_id id)
{
	static struct snapshot_table tables[NUM_TABLES];

	if (!tables[id].name)
		build(&tables[id], &definitions[id]);
	return &tables[id];
}
