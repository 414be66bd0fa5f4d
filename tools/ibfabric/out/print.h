/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A field is printed by one call, which gives its key for JSON and its column
 * for text, as in iproute2:
 *
 *	open_list("nodes");
 *	table_begin("NAME", ">LID", NULL);
 *	for (...) {
 *		row_begin();
 *		print_str("name", "NAME", n->name);
 *		print_u64("device_id", NULL, n->device_id);
 *		print_u64("lid", "LID", node_lid(n));
 *		row_end(PLAIN);
 *	}
 *	table_print();
 *	close_list();
 *
 * The text leaves out a field whose column is NULL or not in the table. Fields
 * that share a column are joined. An element of an array has no key. Text must
 * be clean. JSON is streamed, so that a list of 100,000 ports is never in memory.
 */
#ifndef IBFABRIC_OUT_PRINT_H
#define IBFABRIC_OUT_PRINT_H

#include "out/colour.h"
#include "util/util.h"

extern bool json_output;
extern bool json_in_html;	/* inside a script element, which no text may end */

void print_str(const char *key, const char *column, const char *text);	/* NULL: null */
void print_u64(const char *key, const char *column, u64 value);
/* A number that the text words in its own way. */
__printf(4, 5) void print_number(const char *key, const char *column, u64 value,
				 const char *fmt, ...);
/* Null and no text, unless @known. */
void print_known(const char *key, const char *column, bool known, u64 value);
/* JSON has null for a 0 of these two. */
void print_nonzero(const char *key, const char *column, u64 value);
void print_guid(const char *key, const char *column, u64 guid);
/* JSON has three decimals, or null for a value below 0. */
void print_double(const char *key, const char *column, double value, const char *text);

/* What only JSON has. */
void print_bool(const char *key, bool value);
void print_null(const char *key);
void print_real(const char *key, double value);		/* four digits; null for NAN */
/* Outside all others, an object with no key is a document on a line of its own. */
void open_object(const char *key);
void close_object(void);
void open_array(const char *key);
void close_array(void);
/* An array with an element on each line. */
void open_list(const char *key);
void close_list(void);
/* The first key began the command's document; this ends it. */
void print_end(void);

/* What only text has: a cell, which may be NULL, and text outside the table. */
void print_cell(const char *column, const char *text);
__printf(1, 2) void print_text(const char *fmt, ...);
/* Where headings repeat: look for columns only to the right of this one, until NULL. */
void print_right_of(const char *column);
/* A word for a person, such as why a list is empty; not said to a pipe. */
void remark(const char *text);

/* An object in JSON, and a row of the table in text. */
void row_begin(void);
void row_end(enum colour colour);

#endif
