// SPDX-License-Identifier: GPL-2.0
/* Temporary views hide the tables of their names, so the merge needs no knowledge of parts. */
#include "store/part.h"
#include "store/store.h"

static_assert(IB_FABRIC_NODE_SWITCH == 2, "a view cannot have parameters");

u64 store_part_id(const struct fabric *f)
{
	return store_do("SELECT id FROM fabric WHERE NOT retired AND run_ms = ? AND run_index = ?",
			f->start_time_ms, f->index);
}

bool store_part_begin(struct fabric *list)
{
	u64 running = 0;

	for_each_fabric(f, list)
		running += !!store_part_id(f);
	if (running != store_do("SELECT count(*) FROM fabric WHERE NOT retired"))
		return false;
	store_do("CREATE TEMP TABLE IF NOT EXISTS part (fabric INT, guid INT, low INT, high INT)");
	store_do("DELETE FROM part");
	return true;
}

void store_part_nodes(u64 fabric, void (*each)(const struct node *n, void *data), void *data)
{
	sqlite3_stmt *q = store_query("SELECT guid, description FROM node WHERE fabric = ?",
				      fabric);

	while (store_row(q))
		each(&(struct node){ .guid = store_u64(q, 0), .desc = (char *)store_text(q, 1) },
		     data);
}

u8 store_part_type(u64 fabric, u64 guid)
{
	return store_do("SELECT type FROM node WHERE fabric = ? AND guid = ? AND NOT forgotten",
			fabric, guid);
}

static void each_id(sqlite3_stmt *q, void (*each)(struct ib_fabric_port_id id, void *data),
		    void *data)
{
	while (store_row(q))
		each((struct ib_fabric_port_id){ .guid = store_u64(q, 0), .port = store_u64(q, 1) },
		     data);
}

void store_part_mutes(u64 fabric, void (*each)(struct ib_fabric_port_id id, void *data),
		      void *data)
{
	each_id(store_query("SELECT guid, 0 FROM excuse WHERE fabric = ? AND kind = ? AND "
			    "NOT port AND to_ms > ?", fabric, EXCUSE_MUTE, now_ms()), each, data);
}

void store_part_add(u64 fabric, struct ib_fabric_port_id id,
		    void (*peer)(struct ib_fabric_port_id id, void *data), void *data)
{
	u8 last = id.port ?: MAX_PORT;

	store_do("INSERT INTO part VALUES (?, ?, ?, ?)", fabric, id.guid, id.port, last);
	if (peer)
		each_id(store_query("SELECT peer_guid, peer_num FROM port WHERE fabric = ? AND "
				    "guid = ? AND num BETWEEN ? AND ? AND peer_guid", fabric,
				    id.guid, id.port, last), peer, data);
}

void store_part_end(void)
{
	store_do("CREATE TEMP VIEW port AS SELECT p.* FROM part CROSS JOIN main.port p "
		 "ON p.fabric = part.fabric AND p.guid = part.guid AND p.num BETWEEN low AND high");
	store_do("CREATE TEMP VIEW node AS SELECT * FROM main.node "
		 "WHERE type = 2 OR (fabric, guid) IN (SELECT fabric, guid FROM part)");
}
