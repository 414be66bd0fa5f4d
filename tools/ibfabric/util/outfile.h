/* SPDX-License-Identifier: GPL-2.0 */
/* Standard output into a file that readers see whole or not at all. These die on failure. */
#ifndef IBFABRIC_UTIL_OUTFILE_H
#define IBFABRIC_UTIL_OUTFILE_H

#include "util/util.h"

/* The argument of --output as a path: NULL for "-". */
const char *outfile_option(const char *arg);
/* With no @path, these two leave standard output as it is. */
void outfile_begin(const char *path);
void outfile_end(void);

#endif
