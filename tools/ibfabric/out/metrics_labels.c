// SPDX-License-Identifier: GPL-2.0
#include "model/hosts.h"
#include "model/panel.h"
#include "out/metrics_labels.h"

static char *label_host(char *p, const struct node *n)
{
	return node_in_host(n) ? label_text(p, "host", node_host_str(n)) : p;
}

static char *label_panel(char *p, const char *key, const struct port *port)
{
	const char *panel = panel_label_str(port);

	return panel ? label_text(p, key, panel) : p;
}

char *put_node(char *p, const struct node *n)
{
	p = put_device(p, n->port_count ? port_guid(n->ports) : n->guid);
	return label_host(label_text(p, "name", n->name), n);
}

char *label_port(char *p, const struct port *port)
{
	return label_panel(label_u64(p, "port", port->num), "panel", port);
}

char *put_link_end(char *p, const struct port *port)
{
	const struct port *peer = port->peer;

	p = label_text(put_device(p, port_guid(port)), "name", port->node->name);
	p = label_port(p, port);
	if (!peer)
		return label_host(p, port->node);
	p = label_text(p, "uplink", peer->node->name);
	p = label_panel(label_u64(p, "uplink_port", peer->num), "uplink_panel", peer);
	return label_host(p, node_is_switch(port->node) ? peer->node : port->node);
}

char *label_position(char *p, const struct row *r)
{
	if (!r->in_tree)
		return p;
	p = label_u64(p, "tier", r->tier);
	return r->rail ? label_u64(p, "rail", r->rail) : p;
}
