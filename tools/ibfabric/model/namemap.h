/* SPDX-License-Identifier: GPL-2.0 */
/* The node-name-map file of infiniband-diags: lines of <node GUID> "<name>". */
#ifndef IBFABRIC_MODEL_NAMEMAP_H
#define IBFABRIC_MODEL_NAMEMAP_H

#include "util/util.h"

struct namemap {
	struct mapping *entries;
	size_t count;
};

/* Returns NULL, or a malloc()ed error; @map is then empty. */
char *namemap_parse(struct namemap *map, const char *path, char *text, size_t len);
void namemap_free(struct namemap *map);

/* Load the map behind namemap_lookup(); NULL is the system's, which may be absent. */
void namemap_load(const char *path);

const char *namemap_lookup(u64 guid);	/* in --node-name-map; clean text, or NULL */
char *node_name_new(u64 guid, const char *desc);	/* malloc()ed, as node->name */

#endif
