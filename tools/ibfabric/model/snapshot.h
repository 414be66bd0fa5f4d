/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a snapshot, for its writer and its reader. See Documentation/snapshots.md. */
#ifndef IBFABRIC_MODEL_SNAPSHOT_H
#define IBFABRIC_MODEL_SNAPSHOT_H

#include "model/cable_log.h"
#include "model/error_log.h"

#define SNAPSHOT_FORMAT		"ibfabric-snapshot"
/* Tables and columns are added without a new version: readers skip what they do not know. */
#define SNAPSHOT_VERSION	1
#define MAX_SNAPSHOT_MIB	512
/* How far back its events and errors go. */
#define SNAPSHOT_REACH_MS	DAY_MS

enum cell_type {
	CELL_NUMBER,
	CELL_GUID,
	CELL_FLAG,
	CELL_REAL,
	CELL_NUMBERS,		/* an array of @count; the zeros at its end are left out */
	CELL_ROUTE,
	CELL_CHARS,		/* an array of @size */
	CELL_TEXT,		/* malloc()ed, of less than @size; or NULL */
};

struct snapshot_column {
	const char *name;
	enum cell_type type;
	u16 offset, size, count;
	bool raw;		/* text that is kept as it is, and not made clean */
};

enum table_id {
	TABLE_FABRIC, TABLE_NODES, TABLE_PORTS, TABLE_ERRORS, TABLE_LIMITS, TABLE_CABLES,
	TABLE_EVENTS, TABLE_EXCUSES, TABLE_GAPS, TABLE_MISSING, NUM_TABLES
};

struct snapshot_table {
	const char *name;
	struct snapshot_column *columns;
	size_t count;
};

const struct snapshot_table *snapshot_table(enum table_id id);

/* The rows of the other tables are the model's own structures. */
struct port_record {
	struct port port;
	bool counted;
	struct {
		u64 span_us;
		u64 value[NUM_COUNTERS];
	} gains;
	u64 values[NUM_COUNTERS];
	struct counters counters;
};

/* A row of TABLE_ERRORS, TABLE_LIMITS or TABLE_CABLES, each of which has a part of it. */
struct log_record {
	u64 guid;
	u8 port;
	u32 counter;			/* that @limit is of */
	struct error_log errors;
	struct limit_log limit;
	struct cable_log cable;
};

#endif
