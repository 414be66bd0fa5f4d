/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a cabling plan from CSV. */
#ifndef IBFABRIC_SOURCE_PLANFILE_H
#define IBFABRIC_SOURCE_PLANFILE_H

#include "model/plan.h"

#define MAX_PLAN_ROWS	500000
#define MAX_PLAN_CELL	255

/*
 * @columns is as for headings_named(), or NULL. On failure *@error has the file, row
 * and cause; it is NULL if the text has no headings, and so may be something else.
 */
struct plan *planfile_parse(const char *path, const char *columns, char *text, size_t len,
			    char **error);

#endif
