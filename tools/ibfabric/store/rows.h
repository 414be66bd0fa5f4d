/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of the store's wide tables, as structures. */
#ifndef IBFABRIC_STORE_ROWS_H
#define IBFABRIC_STORE_ROWS_H

#include "model/event.h"
#include "store/store.h"

/* As of the last record. A run is one life of a fabric in the module. */
struct fabric_row {
	u64 id;
	u64 first_ms, last_ms;		/* the records that are kept */
	u64 seen_ms;			/* the last one while the fabric was watched */
	u64 clock_ms, boot_ms;		/* last_ms, on its own clock and since boot */
	u64 spacing_ms;			/* between the last two of one run */
	u64 traffic_clock_ms;		/* where the next row of traffic begins */
	u64 run_ms, event_seq;		/* when the run began, and its last event */
	u32 run_index;			/* its number in the module */
	u32 slots;			/* the highest that a port was given */
	bool retired;			/* joined with another, or given up */
	char ibdev[64];
	u32 ibport;
};

struct node_row {
	u64 fabric, guid, sys_image_guid;
	u64 lost_ms;			/* when last seen; 0 while it is reachable */
	u64 added;			/* Unix seconds */
	u32 vendor_id;
	u16 device_id;
	u8 type, num_ports;
	bool forgotten;			/* until it is reachable again */
	char description[65];		/* the last real one; raw */
};

struct port_row {
	u64 fabric, guid, port_guid, peer_guid;
	u64 last_change, added;		/* Unix seconds */
	u32 downs, earlier_downs;	/* outages in the fabric's last run, and before it */
	u32 switch_downs;		/* those of @downs that came with a lost switch */
	u32 slot;			/* its place in blobs, from 1; 0: never had a link */
	u16 lid;
	u8 num, peer_num;
	u8 state;			/* of the link, when last known */
	u8 width, speed;		/* when last ACTIVE */
	bool uncabled;			/* its cable is forgotten, until the link changes */
};

struct event_row {
	u64 fabric, clock_ms;
	u64 run_ms;			/* whose link_down_count has it; 0: none */
	struct event event;
};

struct table;

extern const struct table fabric_table, node_table, port_table, event_table;

/* "SELECT all columns FROM table @rest", short-lived; for store_query(). */
const char *rows_sql(const struct table *table, const char *rest);
/* Fills the structure from the next row of such a query. */
bool rows_next(sqlite3_stmt *q, const struct table *table, void *row);
/* Adds it, or replaces the one with its key. */
void rows_put(const struct table *table, const void *row);
bool rows_equal(const struct table *table, const void *a, const void *b);

#endif
