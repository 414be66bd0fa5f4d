// SPDX-License-Identifier: GPL-2.0
/* Nodes and cables: what the module no longer knows is put back as the module would show it. */
#include "model/link.h"
#include "model/lookup.h"
#include "store/merge.h"

/* Far above all the adapters that the largest subnet can have had. */
#define MAX_SLOTS 16000000

static int node_order(const void *a, const void *b)
{
	return cmp_u64(((const struct node *)a)->guid, ((const struct node *)b)->guid);
}

static int port_order(const void *pa, const void *pb)
{
	const struct port *a = pa, *b = pb;

	return node_order(a->node, b->node) ?: a->num - b->num;
}

static struct node lost_node(const struct merge *m, const struct node_row *row)
{
	return (struct node){
		.guid = row->guid,
		.sys_image_guid = row->sys_image_guid,
		.desc = xstrdup(row->description),
		.last_seen = (row->lost_ms ?: m->was.seen_ms) / 1000,
		.vendor_id = row->vendor_id,
		.device_id = row->device_id,
		.type = row->type,
		.num_ports = row->num_ports,
		.forgotten = row->forgotten,
	};
}

static void add_nodes(struct fabric *f, const struct node *nodes, size_t count)
{
	u64 *owners = xcalloc(f->num_ports, sizeof(*owners));

	for (size_t i = 0; i < f->num_ports; i++)
		owners[i] = f->ports[i].node->guid;
	for (size_t i = 0; i < count; i++)
		*array_push(f->nodes, f->num_nodes) = nodes[i];
	sort(f->nodes, f->num_nodes, sizeof(*f->nodes), node_order);
	for (size_t i = 0; i < f->num_ports; i++)
		f->ports[i].node = fabric_node(f, owners[i]);
	fabric_connect(f);
	free(owners);
}

/* The time of what is not stored yet. */
static u64 added_now(const struct merge *m)
{
	return m->was.seen_ms ? m->now_ms / 1000 : 0;
}

static void keep_name(struct node *n, const struct node_row *row)
{
	if (n->factory_desc || !strcmp(n->desc, row->description) || !desc_is_factory(n->desc) ||
	    desc_is_factory(row->description))
		return;
	n->factory_desc = n->desc;
	n->desc = xstrdup(row->description);
}

static void merge_nodes(struct merge *m, bool forgotten_too)
{
	sqlite3_stmt *q = store_query(rows_sql(&node_table, "WHERE fabric = ?"), m->was.id);
	struct node_row row, *rows = NULL;
	size_t num_rows = 0, num_lost = 0;
	struct fabric *f = m->fabric;
	struct node *lost = NULL;
	bool retired = false;

	while (rows_next(q, &node_table, &row)) {
		struct node *n = fabric_node(f, row.guid);

		*array_push(rows, num_rows) = row;
		if (!n && (forgotten_too || !row.forgotten))
			*array_push(lost, num_lost) = lost_node(m, &row);
		/* Only root can make the module forget. One that was seen since is lost anew. */
		if (n && row.forgotten && !n->reachable && n->last_seen <= row.lost_ms / 1000) {
			n->forgotten = true;
			retired = true;
		}
	}
	if (retired && !forgotten_too)
		fabric_drop_forgotten(f);
	if (num_lost)
		add_nodes(f, lost, num_lost);

	m->nodes = xcalloc(f->num_nodes, sizeof(*m->nodes));
	for_each_node(n, f)
		n->added = added_now(m);
	for (size_t i = 0; i < num_rows; i++) {
		struct node *n = fabric_node(f, rows[i].guid);

		if (n) {
			m->nodes[node_index(n)] = rows[i];
			n->added = rows[i].added;
			keep_name(n, &rows[i]);
		}
	}
	free(lost);
	free(rows);
}

static struct port unseen_port(struct node *n, const struct port_row *row)
{
	return (struct port){
		.node = n,
		.num = row->num,
		.guid = row->port_guid,
		.lid = row->lid,
		.width = IB_FABRIC_WIDTH_UNKNOWN,
		.speed = IB_FABRIC_SPEED_UNKNOWN,
		.degraded = IB_FABRIC_DEGRADED_UNKNOWN,
	};
}

/* Fills m->ports. True if the fabric had every port; else it has them now. */
static bool read_ports(struct merge *m)
{
	sqlite3_stmt *q = store_query(rows_sql(&port_table, "WHERE fabric = ?"), m->was.id);
	struct fabric *f = m->fabric;
	struct port *unseen = NULL;
	struct node *n = NULL;
	struct port_row row;
	size_t count = 0;

	free(m->ports);
	m->ports = xcalloc(f->num_ports, sizeof(*m->ports));
	while (rows_next(q, &port_table, &row)) {
		struct port *p;

		n = n && n->guid == row.guid ? n : fabric_node(f, row.guid);
		p = n ? node_port(n, row.num) : NULL;
		if (row.slot > m->was.slots)
			store_damaged("a port has a slot that was never given out");
		else if (p)
			m->ports[port_index(p)] = row;
		else if (n)
			*array_push(unseen, count) = unseen_port(n, &row);
	}
	for (size_t i = 0; i < count; i++)
		*array_push(f->ports, f->num_ports) = unseen[i];
	if (count) {
		sort(f->ports, f->num_ports, sizeof(*f->ports), port_order);
		fabric_connect(f);
	}
	free(unseen);
	return !count;
}

static void restore_peers(struct merge *m, bool forgotten_too)
{
	struct fabric *f = m->fabric;

	for_each_fabric_port(p, f) {
		const struct port_row *row = &m->ports[port_index(p)];

		if (row->uncabled && !forgotten_too && !port_up(p) &&
		    p->last_change <= row->last_change) {
			port_uncable(p);
			continue;
		}
		if (!p->peer_guid && (!port_up(p) || p->peer_silent) && row->peer_guid &&
		    fabric_node(f, row->peer_guid)) {
			p->peer_guid = row->peer_guid;
			p->peer_num = row->peer_num;
		}
	}
	fabric_connect(f);
	for_each_fabric_port(p, f) {
		/* A link that is up does not lead to a port which was seen elsewhere since. */
		if (p->peer_silent && !port_cabled(p))
			port_uncable(p);
		if (!p->state && port_cabled(p) && p->peer->state == IB_FABRIC_PORT_DOWN) {
			p->state = IB_FABRIC_PORT_DOWN;
			p->width = IB_FABRIC_WIDTH_NONE;
			p->speed = IB_FABRIC_SPEED_NONE;
		}
	}
}

static void restore_past(const struct merge *m, struct port *p, const struct port_row *row)
{
	bool changed = !m->same_run && row->state && link_state(p) && row->state != link_state(p);
	bool recabled = p->peer_guid &&
			(p->peer_guid != row->peer_guid || p->peer_num != row->peer_num);

	p->slot = row->slot;
	p->added = recabled ? added_now(m) : row->added;
	p->earlier_downs = row->earlier_downs;
	/* Within a run, the count starts again if the module forgets the node. */
	if (!m->same_run || p->link_down_count < row->downs)
		p->earlier_downs += row->downs;
	if (!p->last_change)
		p->last_change = changed ? m->fabric->start_time_ms / 1000 : row->last_change;
	if (!p->last_width) {
		p->last_width = row->width;
		p->last_speed = row->speed;
	}
}

static void index_slots(struct merge *m)
{
	free(m->by_slot);
	m->by_slot = xcalloc(m->slots + 1ULL, sizeof(*m->by_slot));
	for_each_fabric_port(p, m->fabric)
		m->by_slot[p->slot] = p->slot ? p : NULL;
}

void members_merge(struct merge *m, bool forgotten_too)
{
	if (m->slots > MAX_SLOTS) {
		store_damaged("a fabric has too many ports");
		m->slots = 0;
	}
	merge_nodes(m, forgotten_too);
	while (!read_ports(m))
		;
	restore_peers(m, forgotten_too);
	for_each_fabric_port(p, m->fabric)
		restore_past(m, p, &m->ports[port_index(p)]);
	index_slots(m);
}

static void save_node(const struct merge *m, const struct node *n)
{
	const struct node_row *was = &m->nodes[node_index(n)];
	struct node_row row = {
		.fabric = m->was.id,
		.guid = n->guid,
		.sys_image_guid = n->sys_image_guid,
		.lost_ms = n->reachable ? 0 : n->last_seen ? n->last_seen * 1000 : m->now_ms,
		.added = n->added,
		.vendor_id = n->vendor_id,
		.device_id = n->device_id,
		.type = n->type,
		.num_ports = n->num_ports,
		.forgotten = n->forgotten,
	};

	strncpy(row.description, n->desc, sizeof(row.description) - 1);
	if (!rows_equal(&node_table, &row, was))
		rows_put(&node_table, &row);
}

static void save_port(struct merge *m, struct port *p)
{
	const struct port_row *was = &m->ports[port_index(p)];
	bool active = port_linked(p) && link_state(p) == IB_FABRIC_PORT_ACTIVE;
	struct rate rate = active ? link_rate(p) : (struct rate){ p->last_width, p->last_speed };
	struct port_row row = {
		.fabric = m->was.id,
		.guid = p->node->guid,
		.num = p->num,
		.port_guid = p->guid ?: was->port_guid,
		.lid = p->lid ?: was->lid,
		/* A cable to a forgotten node is kept, for questions about the past. */
		.peer_guid = p->peer_guid ?: was->peer_guid,
		.peer_num = p->peer_guid ? p->peer_num : was->peer_num,
		.state = link_state(p) ?: was->state,
		.width = rate.width,
		.speed = rate.speed,
		.last_change = p->last_change,
		.added = p->added,
		.downs = p->link_down_count,
		.switch_downs = p->switch_down_count,
		.earlier_downs = p->earlier_downs,
		.uncabled = was->uncabled && !p->peer && !port_up(p),
	};

	if (!p->slot && (p->peer || p->counters))
		p->slot = ++m->slots;
	row.slot = p->slot;
	if (!rows_equal(&port_table, &row, was))
		rows_put(&port_table, &row);
}

void members_save(struct merge *m)
{
	for_each_node(n, m->fabric)
		save_node(m, n);
	for_each_fabric_port(p, m->fabric)
		save_port(m, p);
	index_slots(m);
}
