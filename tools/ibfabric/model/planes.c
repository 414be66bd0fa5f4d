// SPDX-License-Identifier: GPL-2.0
#include "model/planes.h"

static unsigned int count_cabled(const struct port *end)
{
	unsigned int count = 0;

	for_each_port(p, end->node)
		count += port_cabled(p) && ports_one_address(p, end);
	return count;
}

const struct port *first_plane(const struct port *p)
{
	if (node_is_switch(p->node))
		return p;
	for_each_port(q, p->node) {
		if (ports_one_address(q, p))
			return q;
	}
	return p;
}

static bool like_adapter(const struct port *a, const struct port *b)
{
	return b && !node_is_switch(b->node) && a->node->device_id == b->node->device_id &&
	       a->width == b->width && a->speed == b->speed;
}

/*
 * Nothing says how many planes are meant to be cabled. It is a power of two, and
 * taken to be no less than like adapters on the same chip have.
 */
static unsigned int usual_count(const struct port *end, unsigned int cabled)
{
	/* A list of ports shows only those that are up. */
	unsigned int limit = end->node->fabric->guids_guessed ? MAX_PORT : end->node->num_ports;
	unsigned int most = cabled, count = 1;

	if (cabled >= limit || end->speed < IB_FABRIC_SPEED_NDR)
		return cabled;
	for_each_port(p, end->peer->node) {
		if (like_adapter(end, p->peer))
			most = MAX(most, count_cabled(p->peer));
	}
	while (count < most)
		count *= 2;
	return MIN(count, limit);
}

struct planes link_planes(const struct port *p)
{
	const struct port *end = node_is_switch(p->node) ? p->peer : p;
	struct planes planes = {};
	unsigned int cabled;

	if (!port_cabled(p) || node_is_switch(end->node))
		return planes;
	for_each_port(q, end->node) {
		if (!port_cabled(q) || !ports_one_address(q, end))
			continue;
		if (port_linked(q)) {
			planes.first_up = planes.first_up ?: q;
			planes.up++;
		} else if (q->peer->node->reachable && (q->state == IB_FABRIC_PORT_DOWN ||
							q->peer->state == IB_FABRIC_PORT_DOWN)) {
			planes.down = q->peer;
			planes.lost++;
		}
	}
	cabled = count_cabled(end);
	planes.total = planes.up ? usual_count(planes.first_up, cabled) : cabled;
	planes.lost += planes.total - cabled;
	return planes;
}
