/* SPDX-License-Identifier: GPL-2.0 */
/* The format of 'ibnetdiscover -p': a line for each port, with no node GUIDs. */
#ifndef IBFABRIC_SOURCE_PORTLIST_H
#define IBFABRIC_SOURCE_PORTLIST_H

#include "source/draft.h"

/* False if the line is not of this format. */
bool portlist_line(struct draft *d, char *line);
/* Whether such a line starts anywhere in @text. */
bool has_portlist_line(char *text);
/* Makes one record of the lines with one port GUID, in a sorted draft. */
void portlist_end(struct draft *d);

#endif
