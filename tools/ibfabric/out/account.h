/* SPDX-License-Identifier: GPL-2.0 */
/* What an answer from the devices lacks. */
#ifndef IBFABRIC_OUT_ACCOUNT_H
#define IBFABRIC_OUT_ACCOUNT_H

#include "live/live.h"

/* The text goes to @out. */
void print_account(const struct live *lives, size_t count, FILE *out);

#endif
