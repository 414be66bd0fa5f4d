/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SQLite file of the history. A process has one transaction on it at a time:
 *
 *	store_write();
 *	list = fabrics_load(LOAD_PORTS);	// merges within that transaction
 *	store_do("UPDATE node SET forgotten = 1 WHERE fabric = ? AND guid = ?", id, guid);
 *	store_close();				// commits
 *
 * A writer dies at the first error, and has then changed nothing. A reader goes
 * on: its queries give no more rows, and store_trouble() says why.
 */
#ifndef IBFABRIC_STORE_STORE_H
#define IBFABRIC_STORE_STORE_H

#include <sqlite3.h>

#include "util/util.h"

#define STORE_DEFAULT_PATH "/var/lib/ibfabric/history.db"

extern const char *store_path;
extern bool store_named;		/* by --db, so that its absence is worth a word */

/* False if there is no store, or it cannot be read. store_close() must follow either way. */
bool store_read(void);
/* Creates the store if there is none, and waits for another writer. */
void store_write(void);
bool store_is_open(void);		/* one of those two was called */
bool store_usable(void);		/* there is one, and nothing has failed */
void store_close(void);

const char *store_trouble(void);	/* clean text, or NULL */
void store_damaged(const char *what);	/* for values that no writer can have stored */

/*
 * The arguments after @sql are whole numbers, for its first parameters; bind
 * text and blobs to the rest. A statement is reused: do not finalize it, and do
 * not nest a query in itself.
 */
#define store_query(sql, ...) \
	store_prepare(sql, (const u64[]){ 0, ##__VA_ARGS__ } + 1, \
		      sizeof((const u64[]){ 0, ##__VA_ARGS__ }) / sizeof(u64) - 1)
#define store_do(sql, ...)	store_number(store_query(sql, ##__VA_ARGS__))

sqlite3_stmt *store_prepare(const char *sql, const u64 *numbers, size_t count);
/* Neither is copied. */
void store_bind_text(sqlite3_stmt *q, int parameter, const char *text);
void store_bind_blob(sqlite3_stmt *q, int parameter, const void *data, size_t size);
bool store_row(sqlite3_stmt *q);	/* steps to the next */
u64 store_number(sqlite3_stmt *q);	/* runs it; the first value that it gives, or 0 */

static inline u64 store_u64(sqlite3_stmt *q, int column)
{
	return sqlite3_column_int64(q, column);
}

static inline const char *store_text(sqlite3_stmt *q, int column)
{
	return (const char *)sqlite3_column_text(q, column) ?: "";
}

#endif
