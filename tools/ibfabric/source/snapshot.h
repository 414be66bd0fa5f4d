/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what `ibfabric snapshot` wrote. After an error, calls add nothing more. */
#ifndef IBFABRIC_SOURCE_SNAPSHOT_H
#define IBFABRIC_SOURCE_SNAPSHOT_H

#include "model/fabric.h"
#include "source/decode.h"

struct snapshot;

/* It is meant as one, if it is not damaged. The start of one is enough. */
bool is_snapshot(const char *text);

/* Finds where everything is. @text must outlive it. */
struct snapshot *snapshot_open(const char *path, char *text, size_t len);
void snapshot_close(struct snapshot *s);
const char *snapshot_error(const struct snapshot *s);	/* "file:line: cause", or NULL */
u64 snapshot_time_ms(const struct snapshot *s);

/* The summaries of its fabrics, with all of their history that is not of a port. */
struct fabric *snapshot_fabrics(struct snapshot *s);
/* These add to one of those, in this order. */
void snapshot_events(struct snapshot *s, struct fabric *f);
void snapshot_nodes(struct snapshot *s, struct fabric *f);
/* Of a node, while @f has all: one port, or with 0 all. */
void snapshot_ports(struct snapshot *s, struct node *n, u8 num, struct port_parts parts);
/* After fabric_connect(): errors, and what was read of cables. */
void snapshot_logs(struct snapshot *s, struct fabric *f);

#endif
