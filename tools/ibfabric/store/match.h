/* SPDX-License-Identifier: GPL-2.0 */
/* Which stored fabric a live one is: by its members, since numbers change with each load. */
#ifndef IBFABRIC_STORE_MATCH_H
#define IBFABRIC_STORE_MATCH_H

#include "model/fabric.h"
#include "store/rows.h"

struct match {
	struct fabric_row row;
	struct fabric *live;		/* or NULL */
	bool joined;			/* with no @live: most of its members are in another's */
};

/* A malloc()ed array of all stored fabrics that are not retired. @list has its ports. */
struct match *fabrics_match(struct fabric *list, size_t *count);

#endif
