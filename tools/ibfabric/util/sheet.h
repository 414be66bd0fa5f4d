/* SPDX-License-Identifier: GPL-2.0 */
/* Spreadsheets as CSV, and what a spreadsheet program does to their cells. */
#ifndef IBFABRIC_UTIL_SHEET_H
#define IBFABRIC_UTIL_SHEET_H

#include "util/util.h"

#define MAX_COLUMNS 256

struct sheet_row {
	unsigned int number;		/* as a spreadsheet counts: from 1, empty ones too */
	unsigned int count;		/* cells past MAX_COLUMNS are dropped */
	char *cell[MAX_COLUMNS];	/* clean */
	bool runaway;			/* an open quote has swallowed rows after it */
};

typedef bool sheet_row_fn(void *context, const struct sheet_row *row);

/* Give @take each row that has cells, until it returns false. */
void sheet_read(const char *text, size_t len, char separator, sheet_row_fn *take, void *context);

/* Write clean text so that it stays text. That may add apostrophes. */
void sheet_put(FILE *out, const char *text);
/* 10-Jan, Oct-01, 2026-10-01, 10/01/26, or a day's serial number. */
bool sheet_is_date(const char *cell);

#endif
