/* SPDX-License-Identifier: GPL-2.0 */
/* Undoing what mail, terminals and web pages do to a line, where that takes no guess. */
#ifndef IBFABRIC_UTIL_PASTE_H
#define IBFABRIC_UTIL_PASTE_H

#include "util/textfile.h"

/* As lines_next(), without quote marks of mail, colours, entities and typography. */
char *paste_next(struct lines *lines);
/* Make the spaces, dashes and quotes of a word processor ASCII, in place. */
void paste_plain(char *s);

#endif
