// SPDX-License-Identifier: GPL-2.0
#include "model/design.h"
#include "model/names.h"
#include "out/metrics_rows.h"

/*
 * A port may be present in one fabric and remembered in another, and a device
 * may claim another's port GUID. The best informed one gets the series.
 */
static int port_rank(const struct port *p)
{
	return node_watched(p->node) << 9 | p->node->reachable << 8 | p->state;
}

static int row_cmp(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return cmp_u64(a->guid, b->guid) ?: a->port->num - b->port->num ?:
	       port_rank(b->port) - port_rank(a->port) ?:
	       cmp_u64(a->port->node->fabric->index, b->port->node->fabric->index) ?:
	       cmp_u64(a->port->node->guid, b->port->node->guid);
}

static void select_port(struct selection *s, struct row *r)
{
	const struct port *port = r->port;
	char *p = put_device(r->label, r->guid);

	p = put_text(put_u64(put_text(p, ",port=\""), port->num), "\"");
	r->label_len = p - r->label;
	r->counters = port_counters_fresh(port) ? port->counters : NULL;
	STAILQ_INSERT_TAIL(&s->ports[r->is_switch], r, next_port);

	/* When the far port has been cabled elsewhere, no link is left to be down. */
	if (port->peer->peer == port && port_leads(port))
		STAILQ_INSERT_TAIL(&s->links, r, next_link);
}

/* Take the @count sorted rows of one GUID. */
static void select_device(struct selection *s, struct row *rows, size_t count)
{
	bool error = false, timeout = false, unsent = false;
	struct row *best = rows;

	for (struct row *r = rows; r < rows + count; r++) {
		const struct port *p = r->port;

		if (r > rows && p->num == r[-1].port->num)
			continue;
		if (port_rank(p) > port_rank(best->port))
			best = r;
		if (p->peer)
			select_port(s, r);
		if (!node_watched(p->node) || !p->node->reachable)
			continue;
		if (p->pma_unsent)
			unsent = true;
		else if (p->pma_status == IB_FABRIC_PMA_TIMEOUT)
			timeout = true;
		else if (pma_failure_text(p->pma_status) && !port_counters_unasked(p))
			error = true;
	}
	best->error = error;
	best->timeout = timeout;
	s->failures[best->is_switch].errors += error;
	/* The collector has failed, though the device is not to blame. */
	s->failures[best->is_switch].timeouts += timeout || unsent;
	STAILQ_INSERT_TAIL(&s->devices[best->is_switch], best, next_device);
}

/* As `check --design`, which tells no tiers of what is no tree. */
static void find_positions(struct row *rows, struct fabric *f)
{
	struct design *d = design_find(f);

	for_each_fabric_port(p, f) {
		const struct node *leaf = (node_is_switch(p->node) ? p : p->peer ?: p)->node;
		struct row *r = &rows[port_index(p)];

		r->in_tree = !d->no_tree;
		r->tier = tier_of(&d->tiers, p->node);
		r->rail = d->rails.rail[node_index(leaf)];
	}
	design_free(d);
}

struct selection *selection_new(struct fabric *list, bool positions)
{
	struct selection *s = xcalloc(1, sizeof(*s));
	size_t count = 0, first = 0;
	struct row *rows, *r;

	STAILQ_INIT(&s->links);
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_INIT(&s->devices[kind]);
		STAILQ_INIT(&s->ports[kind]);
	}

	for_each_fabric(f, list)
		count += f->num_ports;
	rows = xcalloc(count + 1, sizeof(*rows));
	r = rows;
	for_each_fabric(f, list) {
		if (positions)
			find_positions(r, f);
		for_each_fabric_port(p, f) {
			r->port = p;
			r->guid = port_guid(p);
			r->is_switch = node_is_switch(p->node);
			r++;
		}
	}
	sort(rows, count, sizeof(*rows), row_cmp);

	for (size_t i = 1; i <= count; i++) {
		if (i < count && rows[i].guid == rows[first].guid)
			continue;
		select_device(s, rows + first, i - first);
		first = i;
	}
	s->list = list;
	s->rows = rows;
	return s;
}

void selection_free(struct selection *s)
{
	free(s->rows);
	free(s);
}
