/* SPDX-License-Identifier: GPL-2.0 */
/* Times as people type them. */
#ifndef IBFABRIC_UTIL_WHEN_H
#define IBFABRIC_UTIL_WHEN_H

#include "util/util.h"

/* An age such as 2h, or a local time such as 14:05, yesterday or '2026-01-31 14:05'. */
bool parse_when(const char *arg, u64 *unix_ms);

#endif
