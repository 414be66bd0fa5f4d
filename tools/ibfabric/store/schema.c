// SPDX-License-Identifier: GPL-2.0
#include "store/schema.h"

#define QUOTE(x)	#x
#define NUMBER(x)	QUOTE(x)

/*
 * GUIDs are kept as signed 64-bit numbers, and small numbers are the enums of
 * rdma/ib_fabric.h. A fact that is not known is 0. clock_ms is on the fabric's
 * own clock, which never steps (see merge.h); all other times are Unix times.
 */
static const char version_1[] =
	"PRAGMA application_id = " NUMBER(SCHEMA_APPLICATION_ID) ";"

	"CREATE TABLE setting (name TEXT PRIMARY KEY, value INT) WITHOUT ROWID;"

	/* rows.h explains the columns of these four. */
	"CREATE TABLE fabric (id INTEGER PRIMARY KEY, first_ms INT, last_ms INT, seen_ms INT,"
	" clock_ms INT, boot_ms INT, spacing_ms INT, traffic_clock_ms INT, run_ms INT,"
	" run_index INT, event_seq INT, slots INT, retired INT, ibdev TEXT, ibport INT);"

	"CREATE TABLE node (fabric INT, guid INT, sys_image_guid INT, type INT, vendor_id INT,"
	" device_id INT, num_ports INT, description TEXT, lost_ms INT, forgotten INT, added INT,"
	" PRIMARY KEY (fabric, guid)) WITHOUT ROWID;"

	"CREATE TABLE port (fabric INT, guid INT, num INT, port_guid INT, lid INT, peer_guid INT,"
	" peer_num INT, state INT, width INT, speed INT, last_change INT, downs INT,"
	" earlier_downs INT, slot INT, uncabled INT, added INT, switch_downs INT,"
	" PRIMARY KEY (fabric, guid, num)) WITHOUT ROWID;"

	"CREATE TABLE event (id INTEGER PRIMARY KEY, fabric INT, clock_ms INT, run_ms INT,"
	" seq INT, time_ms INT, type INT, generation INT, nodes_lost INT, dropped INT, flaps INT,"
	" held_back INT, switch_lost INT, node_guid INT, node_type INT, node_desc TEXT, port INT,"
	" peer_guid INT, peer_type INT, peer_desc TEXT, peer_port INT, old_desc TEXT, state INT,"
	" old_state INT, width INT, speed INT, old_width INT, old_speed INT, degraded INT);"
	"CREATE INDEX event_clock ON event (fabric, clock_ms);"
	"CREATE INDEX event_time ON event (fabric, time_ms);"

	/* Where the record is not whole; kind is an enum gap_kind. */
	"CREATE TABLE gap (id INTEGER PRIMARY KEY, fabric INT, clock_ms INT, from_ms INT,"
	" to_ms INT, kind INT);"

	/* Mutes and acks, as struct excuse. */
	"CREATE TABLE excuse (fabric INT, guid INT, port INT, kind INT, from_ms INT, to_ms INT,"
	" reason TEXT);"
	"CREATE INDEX excuse_node ON excuse (fabric, guid, port);"

	/* See cables.c. */
	"CREATE TABLE cable (guid INT, num INT, concern INT, read_ms INT, serial TEXT,"
	" old_serial TEXT, light TEXT, heat TEXT, data BLOB, PRIMARY KEY (guid, num)) WITHOUT ROWID;"
	"CREATE INDEX cable_concern ON cable (concern);"

	/* The blobs of these three hold all ports, by slot. See readings.c and the like. */
	"CREATE TABLE reading (fabric INTEGER PRIMARY KEY, data BLOB);"

	"CREATE TABLE error (id INTEGER PRIMARY KEY, fabric INT, clock_ms INT, from_ms INT,"
	" time_ms INT, data BLOB);"
	"CREATE INDEX error_clock ON error (fabric, clock_ms);"
	"CREATE INDEX error_time ON error (fabric, time_ms, from_ms);"

	"CREATE TABLE traffic (id INTEGER PRIMARY KEY, fabric INT, clock_ms INT, from_ms INT,"
	" to_ms INT, coarse INT, data BLOB);"
	"CREATE INDEX traffic_clock ON traffic (fabric, coarse, clock_ms);"
	"CREATE INDEX traffic_time ON traffic (fabric, to_ms, from_ms);";

const char * const schema_steps[SCHEMA_VERSION] = { version_1 };
