/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text that is laid out: cells are filled by the name of their column, in any
 * order, and then printed as a table, a form or a line. There is one at a time.
 */
#ifndef IBFABRIC_OUT_TABLE_H
#define IBFABRIC_OUT_TABLE_H

#include "out/colour.h"

/*
 * Headings, then NULL; they are not copied. One that starts with '>' is of a
 * right-aligned column, and is named without that. "" stands for no column.
 */
void table_begin(const char *heading, ...) __attribute__((__sentinel__));
void table_add_column(const char *heading);	/* unless it is there */

struct column;

/* The first of that constant name to the right of @left, which may be NULL; or NULL. */
struct column *table_column(const char *name, const struct column *left);
/* Add clean text to the cell in the present row. Either may be NULL. */
void column_put(struct column *column, const char *text);
void table_end_row(enum colour colour);

/* Each of these ends the table. Columns with no text are left out, as is an empty table. */
void table_print(void);
/* The present row, a line for each cell that was filled. A heading with '-' first is hidden. */
void table_print_form(int label_width);
/* The cells of the present row, with nothing between them. */
void table_print_line(void);

#endif
