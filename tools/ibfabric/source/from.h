/* SPDX-License-Identifier: GPL-2.0 */
/* The file of --from: a dump or a snapshot. These die, with the cause, on failure. */
#ifndef IBFABRIC_SOURCE_FROM_H
#define IBFABRIC_SOURCE_FROM_H

#include "source/decode.h"

/* A snapshot that is older is no picture of the present. */
#define OLD_SNAPSHOT_MS (15 * MINUTE_MS)

/* A snapshot stops the clock at its time, so that all is judged as it was then. */
void from_open(const char *path);
bool from_snapshot(void);
struct fabric *from_dump(void);		/* only once */

/* The rest is for snapshots. With no limit, an old one only gets a warning. */
void from_check_age(u64 max_ms);
struct fabric *from_summaries(void);
void from_nodes(struct fabric *f);
/* With no @ids, all. */
void from_ports(struct fabric *f, const struct ib_fabric_port_id *ids, size_t count,
		struct port_parts parts);
void from_events(struct fabric *f);
void from_logs(struct fabric *f);
/* Cuts what was read down to @period, as far as a snapshot allows. */
void from_period(struct fabric *f, struct period period, bool traffic);

#endif
