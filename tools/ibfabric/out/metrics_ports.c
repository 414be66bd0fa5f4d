// SPDX-License-Identifier: GPL-2.0
/*
 * The families of nodes, ports and links. Those that start with switch_ or
 * hca_ have the names and labels of infiniband_exporter.
 */
#include "model/link.h"
#include "model/names.h"
#include "model/outages.h"
#include "model/planes.h"
#include "out/metrics.h"
#include "out/metrics_labels.h"

static const char *const kinds[] = { "hca", "switch" };

static char *node_sample(const struct row *r)
{
	const struct node *n = r->port->node;
	char *p = put_device(sample_begin(), r->guid);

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
			p = put_device(sample_begin(), r->guid);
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
		char *p = put_device(sample_begin(), r->guid);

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
		sample_end(put_device(sample_begin(), r->guid),
			   rate(r->port->width, r->port->speed) / 8 + 0.5);
}

static void write_failures(const struct rows *devices, int kind)
{
	const char *collector = strf(",collector=\"%s-runonce\"", kinds[kind]);
	const struct row *r;

	family(strf("%s_collect_error", kinds[kind]),
	       "Whether the device gave a bad answer to a counter query.");
	STAILQ_FOREACH(r, devices, next_device)
		sample_end(put_text(put_device(sample_begin(), r->guid), collector), r->error);

	family(strf("%s_collect_timeout", kinds[kind]),
	       "Whether the device left a counter query unanswered.");
	STAILQ_FOREACH(r, devices, next_device)
		sample_end(put_text(put_device(sample_begin(), r->guid), collector), r->timeout);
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
			sample_end_times4(port_sample(r), counter_value(r->counters, c));
		else
			sample_end(port_sample(r), counter_value(r->counters, c));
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

static void write_info(const struct row *r)
{
	char *p = put_link_end(sample_begin(), r->port);

	sample_end(label_position(p, r), 1);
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

void metrics_ports(const struct selection *s, enum detail detail)
{
	write_nodes(s);
	write_links(&s->links);
	write_flapping(s->list, &s->links);
	write_ports(s, write_state, "port_state",
		    "0 unknown, 1 down, 2 init, 3 armed, 4 active.");
	if (detail >= DETAIL_COMPACT) {
		write_ports(s, write_info, "port_info",
			    "The port's names and place, to join its counters with.");
		write_rates(s, "rate", "Data rate of the link, one way.", data_rate);
		write_ports(s, write_saturated, "port_saturated",
			    "Present while the counter is stuck at its maximum.");
	}
	if (detail >= DETAIL_FULL) {
		write_rates(s, "raw_rate", "Signalling rate of the link, one way.", signal_rate);
		write_ports(s, write_phys_state, "port_physical_state",
			    "0 unknown, 2 polling, 3 disabled, 4 training, 5 up, 6 recovering.");
		write_ports(s, write_age, "port_counters_age_seconds",
			    "Time since the last good read of the counters.");
		write_ports(s, write_fec, "port_fec_info", "The link's forward error correction.");
		write_ports(s, write_tick, "port_transmit_wait_tick_bytes",
			    "The length of a tick of transmit_wait, in byte times of one lane.");
		write_firmware(s);
	}

	for (int kind = 0; kind < 2; kind++) {
		write_identity(s, kind);
		if (detail >= DETAIL_COMPACT)
			write_failures(&s->devices[kind], kind);
		for_each_counter(c) {
			if (detail >= (counter_table[c].compact ? DETAIL_COMPACT : DETAIL_FULL))
				write_counter(&s->ports[kind], kind, c);
		}
	}
}
