/* SPDX-License-Identifier: GPL-2.0 */
/* Text files as people save them. Errors are malloc()ed, as "file:line: cause". */
#ifndef IBFABRIC_UTIL_TEXTFILE_H
#define IBFABRIC_UTIL_TEXTFILE_H

#include "util/util.h"

#define MAX_FILE_MIB 128

/* The whole file, with a NUL after it; "-" is standard input. NULL on error. */
char *textfile_read_mib(const char *path, unsigned int mib, size_t *len, char **error);

static inline char *textfile_read(const char *path, size_t *len, char **error)
{
	return textfile_read_mib(path, MAX_FILE_MIB, len, error);
}

struct lines {
	const char *path;
	char *next;
	unsigned int number;	/* of the line last returned */
	char *error;		/* the first one */
	bool html;		/* paste_next() has seen the start of a page */
};

/* @text has a NUL at @len, and gets cut up. False if it is not text. */
bool lines_init(struct lines *lines, const char *path, char *text, size_t len);
/* The next line that is not empty, trimmed; NULL at the end or after an error. */
char *lines_next(struct lines *lines);
/* Record an error at lines->number, or of the whole file if that is 0. Returns false. */
__printf(2, 3) bool lines_fail(struct lines *lines, const char *fmt, ...);

/* What a tool wrote on standard error, caught in the file by 2>&1. */
bool line_is_warning(const char *line);
char *skip_blanks(const char *s);
/* The start of untrusted text, for a message. */
const char *excerpt_str(const char *raw);

#endif
