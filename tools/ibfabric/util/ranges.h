/* SPDX-License-Identifier: GPL-2.0 */
/* Names, compressed to one of Slurm's hostlists. */
#ifndef IBFABRIC_UTIL_RANGES_H
#define IBFABRIC_UTIL_RANGES_H

#include "util/util.h"

/*
 * gpu[01-08,12],login1, malloc()ed. The names differ, and have no comma or bracket.
 * Only a number that ends a name goes into brackets, as every Slurm reads that.
 */
char *ranges_compress(const char * const *names, size_t count);

#endif
