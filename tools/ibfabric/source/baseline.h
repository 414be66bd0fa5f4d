/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what `ibfabric errors --json` saved. */
#ifndef IBFABRIC_SOURCE_BASELINE_H
#define IBFABRIC_SOURCE_BASELINE_H

#include "model/errors.h"

/* Returns NULL, or a malloc()ed error; @base is then empty. */
char *baseline_parse(struct baseline *base, const char *path, char *text, size_t len);
void baseline_load(struct baseline *base, const char *path);

#endif
