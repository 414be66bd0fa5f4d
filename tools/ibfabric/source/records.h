/* SPDX-License-Identifier: GPL-2.0 */
/* ibnetdiscover's plain format: a record for each node, with a line for each cable. */
#ifndef IBFABRIC_SOURCE_RECORDS_H
#define IBFABRIC_SOURCE_RECORDS_H

#include "source/draft.h"

struct records {
	struct draft *draft;
	struct record next;		/* the key=value lines before a node's own */
	bool in_record;
	bool any_rate;
	unsigned int unnamed;		/* the last line, if a node's with no description */
	unsigned int first_short;	/* a line with only the start of ibnetdiscover's comment */
};

/* False if the line is not of this format, or is a comment. */
bool records_line(struct records *r, char *line);
void records_end(struct records *r);

#endif
