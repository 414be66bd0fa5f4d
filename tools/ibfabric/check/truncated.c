// SPDX-License-Identifier: GPL-2.0
/* Which limit of the module a fabric has met, and what would fit it. */
#include "check/rules.h"

#define LARGEST_MAX_PORTS	BIT(22)
#define ROUND_TO		1024

static size_t count_lids(const struct fabric *f, unsigned int top)
{
	bool *taken = xcalloc(top + 1, sizeof(*taken));
	size_t count = 0;

	for_each_fabric_port(p, f) {
		unsigned int end = p->lid && p->node->reachable ? p->lid + BIT(p->lmc & 7) : 0;

		for (unsigned int lid = p->lid; lid < end && lid <= top; lid++) {
			count += !taken[lid];
			taken[lid] = true;
		}
	}
	free(taken);
	return count;
}

/*
 * The module cannot count what it has no room for. But the switches know the highest LID,
 * and at worst each LID that is not in sight is a switch as large as the largest that is.
 */
static const char *remedy_str(const struct fabric *f)
{
	size_t ports = 0, widest = 0, unseen;
	unsigned int top = 0;

	for_each_node(n, f) {
		if (!n->reachable)
			continue;
		ports += n->port_count;
		widest = MAX(widest, n->port_count);
		top = MAX(top, n->linear_fdb_top);
	}
	unseen = top - count_lids(f, top);
	if (!unseen)
		return strf("%zu ports are in sight; max_ports=%u is the most that it takes", ports,
			    LARGEST_MAX_PORTS);
	return strf("%zu ports are in sight, and max_ports=%zu would fit all LIDs up to %u", ports,
		    MIN(roundup(ports + unseen * widest, ROUND_TO), LARGEST_MAX_PORTS), top);
}

void check_truncated(struct check *c)
{
	bool too_far = false, too_many = false;

	for_each_fabric_port(p, c->fabric) {
		const struct route *route = p->node->route;

		if (p->num && p->node->reachable && port_up(p) && !port_linked(p) &&
		    !p->peer_silent && !p->conflict_guid)
			*(route && route->hops == MAX_HOPS ? &too_far : &too_many) = true;
	}
	if (too_many || !too_far)
		finding_add(c->findings, c->fabric, SEV_WARNING, "truncated",
			    "the fabric goes on past the module's max_ports: %s",
			    remedy_str(c->fabric));
	if (too_far)
		finding_add(c->findings, c->fabric, SEV_WARNING, "truncated",
			    "the fabric goes on past 63 hops; watch it from nearer its middle");
}
