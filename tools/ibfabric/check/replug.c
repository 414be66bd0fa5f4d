// SPDX-License-Identifier: GPL-2.0
#include "check/replug.h"
#include "model/place.h"

struct replug *replugs_new(const struct fabric *f)
{
	return xcalloc(f->num_ports, sizeof(struct replug));
}

static void find_partner(struct replug *replugs, const struct port *p, bool same_owner)
{
	struct replug *own = &replugs[port_index(p)];

	if (!own->to)
		return;
	for_each_port(q, own->to) {
		struct replug *other = port_cabled(q) ? &replugs[port_index(q->peer)] : NULL;

		if (other && other->to == p->peer->node && !own->partner && !other->partner &&
		    (!same_owner || other->owner == own->owner)) {
			own->partner = q->peer;
			other->partner = p;
		}
	}
}

void replugs_pair(struct replug *replugs, const struct fabric *f)
{
	for_each_fabric_port(p, f)
		find_partner(replugs, p, true);
	for_each_fabric_port(p, f)
		find_partner(replugs, p, false);
}

const char *replug_str(const struct replug *replugs, const struct port *lower)
{
	const struct replug *m = &replugs[port_index(lower)];

	return strf("%s is on %s: %s", node_is_switch(lower->node) ? port_str(lower) :
		    end_port_str(lower), port_str(lower->peer),
		    m->partner ? strf("swap that end with %s", port_str(m->partner->peer)) :
				 strf("move that end to %s", m->to->name));
}
