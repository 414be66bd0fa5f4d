// SPDX-License-Identifier: GPL-2.0
#include "store/blob.h"

#define MAX_BYTES	10
#define MORE		0x80

void blob_put(struct blob *blob, u64 value)
{
	if (blob->room - blob->size < MAX_BYTES) {
		blob->room = 2 * blob->room + MAX_BYTES;
		blob->data = must(realloc(blob->data, blob->room));
	}
	for (; value >= MORE; value >>= 7)
		blob->data[blob->size++] = value | MORE;
	blob->data[blob->size++] = value;
}

struct cursor cursor_at(sqlite3_stmt *q, int column)
{
	const u8 *data = sqlite3_column_blob(q, column);

	return (struct cursor){ data, data ? data + sqlite3_column_bytes(q, column) : NULL };
}

u64 cursor_get(struct cursor *c, u64 max)
{
	u64 value = 0;

	for (unsigned int shift = 0; cursor_more(c) && shift < 64; shift += 7) {
		u8 byte = *c->at++;

		value |= (u64)(byte & ~MORE) << shift;
		if (value > max)
			break;
		if (!(byte & MORE))
			return value;
	}
	store_damaged("a list of counters makes no sense");
	c->at = c->end;
	return 0;
}

void cursor_skip(struct cursor *c, u64 count)
{
	const u8 *at = c->at;

	while (count && at != c->end)
		count -= !(*at++ & MORE);
	c->at = at;
	if (count)
		store_damaged("a list of counters is cut off");
}
