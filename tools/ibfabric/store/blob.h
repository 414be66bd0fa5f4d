/* SPDX-License-Identifier: GPL-2.0 */
/* Blobs of whole numbers, seven bits to a byte with the lowest first. */
#ifndef IBFABRIC_STORE_BLOB_H
#define IBFABRIC_STORE_BLOB_H

#include "store/store.h"

struct blob {
	u8 *data;			/* malloc()ed */
	size_t size, room;
};

struct cursor {
	const u8 *at, *end;
};

void blob_put(struct blob *blob, u64 value);

/* Valid until the query moves on. */
struct cursor cursor_at(sqlite3_stmt *q, int column);
/* One that is cut off, or above @max, is damage: it gives 0, and ends the blob. */
u64 cursor_get(struct cursor *c, u64 max);
void cursor_skip(struct cursor *c, u64 count);

static inline bool cursor_more(const struct cursor *c)
{
	return c->at != c->end;
}

#endif
