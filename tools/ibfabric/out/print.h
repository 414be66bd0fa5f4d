/* SPDX-License-Identifier: GPL-2.0 */
/* Tables and JSON on standard output. */
#ifndef IBFABRIC_OUT_PRINT_H
#define IBFABRIC_OUT_PRINT_H

#include <json-c/json.h>

#include "model/fabric.h"

extern bool json_output;

/* Colour is used only on a terminal, and not under NO_COLOR. */
enum colour { PLAIN, RED, YELLOW, GREEN, BOLD };

const char *colour_escape(enum colour colour);	/* NULL if none is to be used */
const char *colour_str(enum colour colour, const char *text);
/* A word for a person, such as why a list is empty; not said to a pipe. */
void remark(const char *text);

struct table;

/* Headings, then NULL. A heading that starts with '>' is of a right-aligned column. */
struct table *table_new(const char *heading, ...) __attribute__((__sentinel__));
/* One clean string, or NULL, for every column; they are copied. */
void table_row(struct table *t, enum colour colour, ...);
/* Print and free. Columns with no text are left out, and so is a table with no rows. */
void table_print(struct table *t);

/*
 * A command prints one JSON object. It is streamed, so that a list of 100,000
 * ports is never in memory:
 *
 *	jout_member("complete", json_object_new_boolean(true));
 *	jout_list("links");
 *	for (...)
 *		jout_item(obj);
 *	jout_end();
 *
 * A list ends at the next member, list or jout_end(). Values are consumed.
 */
void jout_member(const char *key, struct json_object *value);
void jout_list(const char *key);
void jout_item(struct json_object *value);
/* An item that ends in a list of its own: jout_item() adds to that until it is closed. */
void jout_item_open(struct json_object *members, const char *list_key);
void jout_item_close(void);
void jout_end(void);
/* A whole document on one line, for streams. */
void jout_line(struct json_object *value);

/* Add a member to an object. Keys are not copied. */
void jadd(struct json_object *obj, const char *key, struct json_object *value);
void jadd_str(struct json_object *obj, const char *key, const char *clean);	/* NULL: null */
void jadd_u64(struct json_object *obj, const char *key, u64 value);
void jadd_nonzero(struct json_object *obj, const char *key, u64 value);		/* 0: null */
void jadd_bool(struct json_object *obj, const char *key, bool value);
void jadd_double(struct json_object *obj, const char *key, double value);	/* 3 decimals */
void jadd_guid(struct json_object *obj, const char *key, u64 guid);		/* "0x..." */

/* How all commands refer to these; NULL gives null. */
struct json_object *json_node(const struct node *n);	/* guid, name, type */
struct json_object *json_port(const struct port *p);	/* the same, port, lid, place */

/* The members that every JSON form of a link has: state, rate, slowness, history. */
void jadd_link(struct json_object *obj, const struct port *p);

#endif
