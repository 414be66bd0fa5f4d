/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whatever was not seen is a finding. `check`, `status` and the metrics all
 * take it from this table, so that none of them is content with half a fabric.
 */
#ifndef IBFABRIC_CHECK_UNSEEN_H
#define IBFABRIC_CHECK_UNSEEN_H

#include "check/findings.h"

struct unseen {
	enum severity severity;
	const char *kind;		/* of its finding, and its label in the metrics */
	const char *noun, *text;	/* what follows a count */
	bool (*is)(const struct port *p);	/* NULL: no port is known */
	bool in_dump;			/* without @is: a dump's gaps, not the module's failures */
	bool by_node;			/* counts nodes that have such ports */
};

extern const struct unseen unseen_table[];
extern const size_t num_unseen;

#define for_each_unseen(u) \
	for (const struct unseen *u = unseen_table; u < unseen_table + num_unseen; u++)

/* How many of @u->noun. */
size_t unseen_count(const struct unseen *u, const struct fabric *f);

#endif
