/* SPDX-License-Identifier: GPL-2.0 */
/* A row for each netlink attribute: the member that holds it, and how that prints. */
#ifndef IBFABRIC_MODEL_FIELDS_H
#define IBFABRIC_MODEL_FIELDS_H

#include <stddef.h>

#include "util/util.h"

struct route;

enum field_type {
	FIELD_OTHER,		/* not copied as it is: source/decode.c has code for it */
	FIELD_NUMBER,		/* of the member's size */
	FIELD_FLAG,
	FIELD_STRING,
};

enum field_show {
	SHOW_PLAIN,		/* a number, a flag or a string, as its type is */
	SHOW_NONZERO,		/* 0 is not known */
	SHOW_NAME,
	SHOW_NAMES,		/* of the bits that are set */
	SHOW_MTU,		/* a wire code, in bytes */
	SHOW_ROUTE,
};

struct field {
	u16 attr, offset, size;
	enum field_type type;
	const char *member;	/* also its column in snapshots, so it cannot be renamed */
	/* The rest is for ports. */
	enum field_show show;
	const char *(*name)(unsigned int value);
	const char *key;	/* in JSON; NULL: this table does not print it */
	const char *label;	/* of its line in the text, which others may share; or NULL */
	const char *before;	/* what leads up to it on that line; or NULL */
};

#define MEMBER(object, member) (((struct object *)0)->member)

#define FIELD(attribute, object, its) \
	.attr = attribute, \
	.member = #its, \
	.offset = offsetof(struct object, its), \
	.size = sizeof(MEMBER(object, its)), \
	.type = _Generic(MEMBER(object, its), \
			 u8 : FIELD_NUMBER, u16 : FIELD_NUMBER, \
			 u32 : FIELD_NUMBER, u64 : FIELD_NUMBER, \
			 bool : FIELD_FLAG, char * : FIELD_STRING, \
			 struct route * : FIELD_OTHER)

struct fields {
	const struct field *rows;
	size_t count;
};

extern const struct fields fabric_fields;
extern const struct fields node_fields;
extern const struct fields port_fields;
extern const struct fields event_fields;

#define for_each_field(f, fields) \
	for (const struct field *f = (fields)->rows; f < (fields)->rows + (fields)->count; f++)

u64 field_number(const struct field *field, const void *object);
void field_set(const struct field *field, void *object, u64 value);

#endif
