/* SPDX-License-Identifier: GPL-2.0 */
/* The names of all kinds of finding. */
#ifndef IBFABRIC_CHECK_KINDS_H
#define IBFABRIC_CHECK_KINDS_H

#include "util/util.h"

bool kind_exists(const char *name);	/* in either case */
const char *kinds_str(void);		/* indented lines, each after a newline */

#endif
