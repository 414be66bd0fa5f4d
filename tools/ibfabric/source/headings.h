/* SPDX-License-Identifier: GPL-2.0 */
/* Which columns of a plan hold what. */
#ifndef IBFABRIC_SOURCE_HEADINGS_H
#define IBFABRIC_SOURCE_HEADINGS_H

#include "util/sheet.h"

/* Counted from 1; 0 for one that the sheet lacks. An end has an adapter, a port, or both. */
struct columns {
	struct {
		unsigned int device, adapter, port;
	} end[2];
	unsigned int rate, width;
};

enum headings { NO_HEADINGS, HEADINGS_UNCLEAR, HEADINGS_FOUND };

enum headings headings_guess(const struct sheet_row *row, struct columns *columns);
/* @names is DEVICE,PORT,DEVICE,PORT[,RATE], each a heading or a column's number. */
enum headings headings_named(const struct sheet_row *row, const char *names,
			     struct columns *columns);
bool headings_names_valid(const char *names);
/* With no name among them, the sheet need have no headings. */
bool headings_only_numbers(const char *names);

#endif
