// SPDX-License-Identifier: GPL-2.0
/*
 * The families of nodes, ports and links. Those that start with switch_ or
 * hca_ have the names and labels of infiniband_exporter.
 */
#include <sys/queue.h>

#include "model/link.h"
#include "model/names.h"
#include "model/outages.h"
#include "model/planes.h"
#include "out/metrics.h"
#include "out/prometheus.h"

/* One value of the labels (guid, port). */
struct row {
	STAILQ_ENTRY(row) next_device, next_port, next_link;
	const struct port *port;
	const struct counters *counters;	/* NULL if stale */
	u64 guid;
	bool is_switch;
	bool error, timeout, unsent;		/* of any port with this GUID */
	u8 label_len;
	char label[sizeof("guid=\"0x0123456789abcdef\",port=\"254\"")];
};

STAILQ_HEAD(rows, row);

/* The first two are indexed by node_is_switch(). */
struct selection {
	struct rows devices[2];			/* one row for each GUID */
	struct rows ports[2];			/* those that have or had a peer */
	struct rows links;			/* one end of each */
};

static const char *const kinds[] = { "hca", "switch" };

static u64 port_guid(const struct port *p)
{
	return p->guid ?: p->node->guid;
}

static bool node_watched(const struct node *n)
{
	return n->fabric->status != IB_FABRIC_STATUS_OFFLINE;
}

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

static char *put_device(char *p, const struct row *r)
{
	return put_text(put_guid(put_text(p, "guid=\""), r->guid), "\"");
}

static void select_port(struct selection *s, struct row *r)
{
	const struct port *port = r->port;
	char *p = put_device(r->label, r);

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
	best->unsent = unsent;
	STAILQ_INSERT_TAIL(&s->devices[best->is_switch], best, next_device);
}

/* Returns the array that @s points into. */
static struct row *select_rows(struct selection *s, struct fabric *list)
{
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
	return rows;
}

static char *port_sample(const struct row *r)
{
	return (char *)memcpy(sample_begin(), r->label, sizeof(r->label)) + r->label_len;
}

static char *put_key(char *p, const char *key)
{
	return put_text(put_text(put_text(p, ","), key), "=\"");
}

static char *label_text(char *p, const char *key, const char *clean)
{
	return put_text(put_escaped(put_key(p, key), clean), "\"");
}

static char *label_u64(char *p, const char *key, u64 value)
{
	return put_text(put_u64(put_key(p, key), value), "\"");
}

static char *label_guid(char *p, const char *key, u64 guid)
{
	return put_text(put_guid(put_key(p, key), guid), "\"");
}

static char *node_sample(const struct row *r)
{
	const struct node *n = r->port->node;
	char *p = put_device(sample_begin(), r);

	p = label_guid(p, "node_guid", n->guid);
	p = label_text(p, "type", node_type_name(n->type));
	return label_text(p, "name", n->name);
}

static void write_nodes(const struct selection *s)
{
	const struct row *r;

	family("node_reachable", "Whether any route reaches the node.");
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_FOREACH(r, &s->devices[kind], next_device) {
			/* With no local port nothing is known, and unknown is not lost. */
			if (node_watched(r->port->node))
				sample_end(node_sample(r), r->port->node->reachable);
		}
	}

	family("node_conflict", "Present while another device answers with the node's GUID.");
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_FOREACH(r, &s->devices[kind], next_device) {
			if (r->port->node->conflict)
				sample_end(node_sample(r), 1);
		}
	}
}

static void write_firmware(const struct selection *s)
{
	const struct row *r;

	family("node_firmware_info", "The node's firmware version and PSID.");
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_FOREACH(r, &s->devices[kind], next_device) {
			const struct node *n = r->port->node;
			char *p;

			if (!*n->fw_ver && !*n->board_id)
				continue;
			p = put_device(sample_begin(), r);
			p = label_text(p, "fw_ver", clean_str(n->fw_ver));
			sample_end(label_text(p, "board_id", clean_str(n->board_id)), 1);
		}
	}
}

static void write_identity(const struct selection *s, int kind)
{
	const struct row *r;

	family(strf("%s_info", kinds[kind]), "The device's name and LID.");
	STAILQ_FOREACH(r, &s->devices[kind], next_device) {
		char *p = put_device(sample_begin(), r);

		p = label_text(p, kinds[kind], r->port->node->name);
		sample_end(label_u64(p, "lid", r->port->lid), 1);
	}

	family(strf("%s_uplink_info", kinds[kind]), "What the port is, or last was, cabled to.");
	STAILQ_FOREACH(r, &s->ports[kind], next_port) {
		const struct port *peer = r->port->peer;
		char *p = label_text(port_sample(r), kinds[kind], r->port->node->name);

		p = label_text(p, "uplink", peer->node->name);
		p = label_guid(p, "uplink_guid", port_guid(peer));
		p = label_text(p, "uplink_type", node_type_abbrev(peer->node->type));
		p = label_u64(p, "uplink_port", peer->num);
		sample_end(label_u64(p, "uplink_lid", peer->lid), 1);
	}
}

static void write_rates(const struct selection *s, const char *name, const char *help,
			double (*rate)(unsigned int width, unsigned int speed))
{
	const struct row *r;

	family(strf("switch_port_%s_bytes_per_second", name), help);
	STAILQ_FOREACH(r, &s->ports[1], next_port)
		sample_end(port_sample(r), rate(r->port->width, r->port->speed) / 8 + 0.5);

	family(strf("hca_%s_bytes_per_second", name), help);
	STAILQ_FOREACH(r, &s->devices[0], next_device)
		sample_end(put_device(sample_begin(), r),
			   rate(r->port->width, r->port->speed) / 8 + 0.5);
}

static void write_failures(const struct rows *devices, int kind)
{
	const char *collector = strf(",collector=\"%s-runonce\"", kinds[kind]);
	const struct row *r;

	family(strf("%s_collect_error", kinds[kind]),
	       "Whether the device gave a bad answer to a counter query.");
	STAILQ_FOREACH(r, devices, next_device)
		sample_end(put_text(put_device(sample_begin(), r), collector), r->error);

	family(strf("%s_collect_timeout", kinds[kind]),
	       "Whether the device left a counter query unanswered.");
	STAILQ_FOREACH(r, devices, next_device)
		sample_end(put_text(put_device(sample_begin(), r), collector), r->timeout);
}

static void write_counter(const struct rows *ports, int kind, unsigned int c)
{
	const struct counter_info *info = &counter_table[c];
	bool words = info->kind == COUNTS_WORDS;
	const struct row *r;

	family(strf("%s_port_%s_total", kinds[kind], info->metric), info->help);
	STAILQ_FOREACH(r, ports, next_port) {
		if (!r->counters || !counter_set_has(&r->counters->present, c))
			continue;
		/* A healthy link may fill these, and a flat series would mislead. */
		if (counter_is_detail(c) && counter_set_has(&r->counters->saturated, c))
			continue;
		if (words)
			sample_end_times4(port_sample(r), r->counters->value[c]);
		else
			sample_end(port_sample(r), r->counters->value[c]);
	}
}

static void write_state(const struct row *r)
{
	sample_end(port_sample(r), r->port->state);
}

static void write_phys_state(const struct row *r)
{
	sample_end(port_sample(r), r->port->phys_state);
}

static void write_fec(const struct row *r)
{
	if (*r->port->fec_mode)
		sample_end(label_text(port_sample(r), "fec_mode", clean_str(r->port->fec_mode)), 1);
}

static void write_tick(const struct row *r)
{
	if (r->port->xmit_wait_tick)
		sample_end(port_sample(r), r->port->xmit_wait_tick);
}

static void write_age(const struct row *r)
{
	if (r->port->counters)
		sample_end_scaled(port_sample(r), r->port->counters->age_ms, 3);
}

static void write_saturated(const struct row *r)
{
	if (!r->counters || counter_set_empty(&r->counters->saturated))
		return;
	for_each_counter(c) {
		if (counter_set_has(&r->counters->saturated, c) && !counter_is_detail(c))
			sample_end(label_text(port_sample(r), "counter", counter_table[c].metric),
				   1);
	}
}

static void write_ports(const struct selection *s, void (*write)(const struct row *r),
			const char *name, const char *help)
{
	const struct row *r;

	family(name, help);
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_FOREACH(r, &s->ports[kind], next_port)
			write(r);
	}
}

static void write_links(const struct rows *links)
{
	const struct row *r;

	family("link_state", "The lower known state of the link's two ports.");
	STAILQ_FOREACH(r, links, next_link)
		sample_end(port_sample(r), link_state(r->port));

	family("link_width_lanes", "Active lanes; 0 without a known link.");
	STAILQ_FOREACH(r, links, next_link)
		sample_end(port_sample(r), width_lanes(link_rate(r->port).width));

	family("link_degraded", "Below what both ends enable: 0 no, 1 width, 2 speed, 3 both.");
	STAILQ_FOREACH(r, links, next_link)
		sample_end(port_sample(r), ((r->port->degraded | r->port->peer->degraded) &
			   (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED)) |
			   (link_lost_planes(r->port) ? IB_FABRIC_DEGRADED_WIDTH : 0));

	family("link_half_rate", "Present while it is degraded as HDR100 or NDR200 cards may be.");
	STAILQ_FOREACH(r, links, next_link) {
		if (r->port->degraded && link_slowness(r->port).cause == SLOW_HALF_RATE)
			sample_end(port_sample(r), 1);
	}

	family("link_plane_lost", "Present while it is a plane that is down, and another is up.");
	STAILQ_FOREACH(r, links, next_link) {
		if (link_state(r->port) == IB_FABRIC_PORT_DOWN && link_planes(r->port).up)
			sample_end(port_sample(r), 1);
	}

	family("link_muted", "Present while 'ibfabric mute' keeps it out of the verdict.");
	STAILQ_FOREACH(r, links, next_link) {
		if (r->port->muted)
			sample_end(port_sample(r), 1);
	}

	/* Of one end only: the other may bring a count from an earlier cable. */
	family("link_down_total", "Times the link went down, flaps between sweeps included.");
	STAILQ_FOREACH(r, links, next_link)
		sample_end(port_sample(r), r->port->link_down_count);
}

static void write_flapping(struct fabric *list, const struct rows *links)
{
	const struct row *r;

	family("link_flapping", "Present while the link is flapping: its outages in 24 hours.");
	for_each_fabric(f, list) {
		struct outages *all = fabric_outages(f);

		STAILQ_FOREACH(r, links, next_link) {
			if (r->port->node->fabric == f &&
			    outages_flapping(&all[port_index(r->port)]))
				sample_end(port_sample(r), all[port_index(r->port)].last_24h);
		}
		free(all);
	}
}

void metrics_ports(struct fabric *list, enum detail detail, struct pma_failures failures[2])
{
	struct selection s;
	struct row *rows = select_rows(&s, list);
	const struct row *r;

	write_nodes(&s);
	write_links(&s.links);
	write_flapping(list, &s.links);
	write_ports(&s, write_state, "port_state",
		    "0 unknown, 1 down, 2 init, 3 armed, 4 active.");
	if (detail >= DETAIL_COMPACT) {
		write_rates(&s, "rate", "Data rate of the link, one way.", data_rate);
		write_ports(&s, write_saturated, "port_saturated",
			    "Present while the counter is stuck at its maximum.");
	}
	if (detail >= DETAIL_FULL) {
		write_rates(&s, "raw_rate", "Signalling rate of the link, one way.", signal_rate);
		write_ports(&s, write_phys_state, "port_physical_state",
			    "0 unknown, 2 polling, 3 disabled, 4 training, 5 up, 6 recovering.");
		write_ports(&s, write_age, "port_counters_age_seconds",
			    "Time since the last good read of the counters.");
		write_ports(&s, write_fec, "port_fec_info", "The link's forward error correction.");
		write_ports(&s, write_tick, "port_transmit_wait_tick_bytes",
			    "The length of a tick of transmit_wait, in byte times of one lane.");
		write_firmware(&s);
	}

	for (int kind = 0; kind < 2; kind++) {
		write_identity(&s, kind);
		if (detail >= DETAIL_COMPACT)
			write_failures(&s.devices[kind], kind);
		for_each_counter(c) {
			if (detail >= (counter_table[c].compact ? DETAIL_COMPACT : DETAIL_FULL))
				write_counter(&s.ports[kind], kind, c);
		}
		STAILQ_FOREACH(r, &s.devices[kind], next_device) {
			failures[kind].errors += r->error;
			/* The collector has failed, though the device is not to blame. */
			failures[kind].timeouts += r->timeout || r->unsent;
		}
	}
	free(rows);
}
