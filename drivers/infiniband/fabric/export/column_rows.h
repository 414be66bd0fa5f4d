/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a row, for the files that hold a table. They define VIEW and ATTR(). */
#ifndef IBF_COLUMN_ROWS_H
#define IBF_COLUMN_ROWS_H

#include "export/column.h"

#define IBF_MEMBER(member)	{ offsetof(VIEW, member), sizeof_field(VIEW, member) }
#define VALUE(member)		.value = IBF_MEMBER(facts.member)
#define PRINT(name, _format)	.file = { name, 0444 }, .format = _format "\n"
#define SHOW(name, _show)	.file = { name, 0444 }, .show = _show
#define NUMBER(name)		.type = ATTR(name)
#define FLAG(name)		.type = ATTR(name), .is_flag = true
#define PUT(name, _put)		.type = ATTR(name), .put = _put
#define IF(member)		.known = IBF_MEMBER(facts.member), .known_bits = U64_MAX
#define IF_READ(attr)		.known = IBF_MEMBER(facts.extra.known), \
				.known_bits = BIT(IBF_SMP_##attr)

#define IBF_DEFINE_COLUMNS(name, _rows)						\
	static struct attribute *name##_files[ARRAY_SIZE(_rows) + 1];		\
	struct ibf_columns name = { _rows, ARRAY_SIZE(_rows), ATTR(PAD),	\
				    { .attrs = name##_files } }

#endif
