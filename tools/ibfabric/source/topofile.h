/* SPDX-License-Identifier: GPL-2.0 */
/* Reading ibnetdiscover's output: plain, -g or -p. */
#ifndef IBFABRIC_SOURCE_TOPOFILE_H
#define IBFABRIC_SOURCE_TOPOFILE_H

#include "model/fabric.h"

/*
 * All nodes are reachable. Links are ACTIVE, or INIT for lack of a LID; other
 * switch ports are DOWN, or silent if a warning in the file says so.
 */
struct fabric *topofile_load(const char *path);		/* dies with file, line and cause */
struct fabric *topofile_parse(const char *path, char *text, size_t len, char **error);

#endif
