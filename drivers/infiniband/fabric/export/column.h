/* SPDX-License-Identifier: GPL-2.0 */
/* One thing that is shown of each node or port: its sysfs file, and its netlink attribute. */
#ifndef IBF_COLUMN_H
#define IBF_COLUMN_H

#include <linux/sysfs.h>

struct sk_buff;

/* An unsigned number in a view. */
struct ibf_member {
	u16 offset;
	u8 size;
};

/**
 * struct ibf_column - a row of ibf_node_columns or ibf_port_columns
 * @file: without a name if sysfs does not have it
 * @format: of the file, for a u64
 * @show: for a file that takes more than a format
 * @value: if it is one number; netlink gives it the same size
 * @type: of its attribute; 0 if netlink does not have it
 * @is_flag: the attribute is empty, and there only if @value is not zero
 * @known: the attribute is left out unless this has one of @known_bits
 * @known_bits: see @known; 0 if it is always there
 * @put: for an attribute that is not just @value. Returns nonzero if it does not fit.
 */
struct ibf_column {
	struct attribute file;
	const char *format;
	int (*show)(char *buf, const void *view, u64 value);
	struct ibf_member value;

	u16 type;
	bool is_flag;
	struct ibf_member known;
	u64 known_bits;
	int (*put)(struct sk_buff *skb, const void *view, int type);
};

/**
 * struct ibf_columns - a table
 * @rows: its rows
 * @count: how many
 * @pad: the netlink attribute that aligns a u64
 * @group: its files, from ibf_columns_init() on. It has room for all rows.
 */
struct ibf_columns {
	struct ibf_column *rows;
	unsigned int count;
	int pad;
	struct attribute_group group;
};

void ibf_columns_init(struct ibf_columns *columns);
int ibf_column_show(struct attribute *file, const void *view, char *buf);
int ibf_columns_put(struct sk_buff *skb, const struct ibf_columns *columns, const void *view);

int ibf_show_guid(char *buf, const void *view, u64 guid);

#endif
