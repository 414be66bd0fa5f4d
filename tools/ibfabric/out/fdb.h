/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `tables`. */
#ifndef IBFABRIC_OUT_FDB_H
#define IBFABRIC_OUT_FDB_H

#include "routing/fdb.h"

void print_fdb(const struct fdb *t, bool unicast, bool multicast);

#endif
