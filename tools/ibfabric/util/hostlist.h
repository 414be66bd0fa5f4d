/* SPDX-License-Identifier: GPL-2.0 */
/* Slurm's hostlists: gpu[01-08,12],login1. */
#ifndef IBFABRIC_UTIL_HOSTLIST_H
#define IBFABRIC_UTIL_HOSTLIST_H

#include "util/util.h"

#define MAX_HOSTLIST	1000000

/*
 * Calls @each with every name, and whether brackets made it. Commas, tabs and line ends
 * separate; spaces do not, as descriptions have them. Brackets that hold a letter are
 * left in the name, for a glob. Dies before the first call if @list is wrong or too long.
 */
void hostlist_expand(const char *list, void (*each)(const char *name, bool ranged, void *arg),
		     void *arg);

#endif
