/* SPDX-License-Identifier: GPL-2.0 */
/* Labels that several families have. put_*() begin a list of them, and label_*() add to one. */
#ifndef IBFABRIC_OUT_METRICS_LABELS_H
#define IBFABRIC_OUT_METRICS_LABELS_H

#include "out/metrics_rows.h"
#include "out/prometheus.h"

/* Inline, so that the length of each key is known when it is compiled. */
static inline char *label_begin(char *p, const char *key)
{
	return put_text(put_text(put_text(p, ","), key), "=\"");
}

static inline char *label_text(char *p, const char *key, const char *clean)
{
	return put_text(put_escaped(label_begin(p, key), clean), "\"");
}

static inline char *label_u64(char *p, const char *key, u64 value)
{
	return put_text(put_u64(label_begin(p, key), value), "\"");
}

static inline char *label_guid(char *p, const char *key, u64 guid)
{
	return put_text(put_guid(label_begin(p, key), guid), "\"");
}

/* Begins a sample with guid and port. */
static inline char *port_sample(const struct row *r)
{
	return (char *)memcpy(sample_begin(), r->label, sizeof(r->label)) + r->label_len;
}

/* An end node, but not the SHARP unit inside a switch. */
static inline bool node_in_host(const struct node *n)
{
	return !node_is_switch(n) && !node_is_aggregation(n);
}

/* guid, name and host. */
char *put_node(char *p, const struct node *n);
/* port and panel. */
char *label_port(char *p, const struct port *port);
/* Both of those, and the uplink's. The host may be at either end. */
char *put_link_end(char *p, const struct port *port);
/* tier and rail, where there are any. */
char *label_position(char *p, const struct row *r);

#endif
