/* SPDX-License-Identifier: GPL-2.0 */
/* The devices, ports and links of all fabrics that get series, each of them once. */
#ifndef IBFABRIC_OUT_METRICS_ROWS_H
#define IBFABRIC_OUT_METRICS_ROWS_H

#include <sys/queue.h>

#include "model/fabric.h"
#include "out/prometheus.h"

/* One value of the labels (guid, port). */
struct row {
	STAILQ_ENTRY(row) next_device, next_port, next_link;
	const struct port *port;
	const struct counters *counters;	/* NULL if stale */
	u64 guid;
	bool is_switch;
	bool error, timeout;			/* of any port with this GUID */
	bool in_tree;				/* else the next two mean nothing */
	u8 tier, rail;
	u8 label_len;
	char label[sizeof("guid=\"0x0123456789abcdef\",port=\"254\"")];
};

STAILQ_HEAD(rows, row);

/* Devices whose counters could not be read. */
struct pma_failures {
	unsigned int errors, timeouts;
};

/* The pairs are indexed by node_is_switch(). Each list is in the order of GUIDs. */
struct selection {
	struct fabric *list;
	struct row *rows;
	struct rows devices[2];			/* one row for each GUID */
	struct rows ports[2];			/* those that have or had a peer */
	struct rows links;			/* one end of each */
	struct pma_failures failures[2];
};

static inline u64 port_guid(const struct port *p)
{
	return p->guid ?: p->node->guid;
}

static inline bool node_watched(const struct node *n)
{
	return n->fabric->status != IB_FABRIC_STATUS_OFFLINE;
}

static inline char *put_device(char *p, u64 guid)
{
	return put_text(put_guid(put_text(p, "guid=\""), guid), "\"");
}

/* Without @positions, no row is in a tree. */
struct selection *selection_new(struct fabric *list, bool positions);
void selection_free(struct selection *s);

#endif
