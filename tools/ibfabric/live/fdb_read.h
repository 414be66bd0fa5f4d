/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Getting forwarding tables from the switches. These fill @count tables from @t
 * on, and leave failures to @live's account.
 */
#ifndef IBFABRIC_LIVE_FDB_READ_H
#define IBFABRIC_LIVE_FDB_READ_H

#include "live/live.h"
#include "routing/fdb.h"

void fdb_read_info(struct live *live, struct fdb *t, size_t count);
/* The blocks that hold the LIDs from @first to @last, as far as each table goes. */
void fdb_read_unicast(struct live *live, struct fdb *t, size_t count, u16 first, u16 last);
void fdb_read_multicast(struct live *live, struct fdb *t, size_t count, u16 first, u16 last);
/* Before a table is blamed for leading into a port that is not ACTIVE, ask that port. */
void fdb_confirm_inactive(struct live *live, const struct fdb *t, size_t count);

#endif
