/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Large JSON files. A tree of a whole one would take some 3 kB a port, so readers
 * walk its outer objects and lists, and hand each element to json-c.
 */
#ifndef IBFABRIC_SOURCE_WALK_H
#define IBFABRIC_SOURCE_WALK_H

#include <json-c/json.h>

#include "util/textfile.h"

#define NEWER_VERSION "version %" PRIu64 " is from a newer ibfabric; upgrade this one"

struct walk {
	struct lines lines;		/* has the first error */
	struct json_tokener *tokener;
	const char *start, *at, *end;
};

/* These return false after an error. walk_end() must follow either way, and returns it. */
bool walk_begin(struct walk *w, const char *path, char *text, size_t len);
char *walk_end(struct walk *w);
__printf(2, 3) bool walk_fail(struct walk *w, const char *fmt, ...);
bool walk_expect(struct walk *w, char c);
bool walk_value(struct walk *w, struct json_object **value);
/* Passes a value of any size. Of one that is large it checks only brackets and characters. */
bool walk_skip(struct walk *w);

/* False, with no error, if something else is next. */
bool walk_take(struct walk *w, char c);

/* Anything from INT64_MAX up comes as that. */
bool json_number(struct json_object *value, u64 max, u64 *number);

#endif
