// SPDX-License-Identifier: GPL-2.0
#include <net/netlink.h>

#include "export/column.h"

void __init ibf_columns_init(struct ibf_columns *columns)
{
	struct attribute **next = columns->group.attrs;
	struct ibf_column *row;

	for (row = columns->rows; row < columns->rows + columns->count; row++)
		if (row->file.name)
			*next++ = &row->file;
}

static u64 read_member(const void *view, struct ibf_member member)
{
	const void *at = view + member.offset;

	switch (member.size) {
	case sizeof(u8):
		return *(const u8 *)at;
	case sizeof(u16):
		return *(const u16 *)at;
	case sizeof(u32):
		return *(const u32 *)at;
	case sizeof(u64):
		return *(const u64 *)at;
	default:
		return 0;
	}
}

int ibf_column_show(struct attribute *file, const void *view, char *buf)
{
	const struct ibf_column *row = container_of(file, struct ibf_column, file);
	u64 value = read_member(view, row->value);

	return row->show ? row->show(buf, view, value) : sysfs_emit(buf, row->format, value);
}

static int put_column(struct sk_buff *skb, const struct ibf_column *row, const void *view, int pad)
{
	const void *at = view + row->value.offset;

	if (!row->type || (row->known_bits && !(read_member(view, row->known) & row->known_bits)))
		return 0;
	if (row->put)
		return row->put(skb, view, row->type);
	if (row->is_flag)
		return read_member(view, row->value) && nla_put_flag(skb, row->type);
	if (row->value.size == sizeof(u64))
		return nla_put_64bit(skb, row->type, sizeof(u64), at, pad);
	return nla_put(skb, row->type, row->value.size, at);
}

/* Returns nonzero if they do not fit. */
int ibf_columns_put(struct sk_buff *skb, const struct ibf_columns *columns, const void *view)
{
	const struct ibf_column *row;

	for (row = columns->rows; row < columns->rows + columns->count; row++)
		if (put_column(skb, row, view, columns->pad))
			return -EMSGSIZE;
	return 0;
}

/* As ib_core does. */
int ibf_show_guid(char *buf, const void *view, u64 guid)
{
	return sysfs_emit(buf, "%04x:%04x:%04x:%04x\n", (u16)(guid >> 48), (u16)(guid >> 32),
			  (u16)(guid >> 16), (u16)guid);
}
