// SPDX-License-Identifier: GPL-2.0
#include "live/fdb_read.h"
#include "live/tracer.h"

void tracer_init(struct tracer *r, struct live *live)
{
	*r = (struct tracer){
		.live = live,
		.set = fdbs_new(live->fabric),
		.state_read = xcalloc(live->fabric->num_ports, sizeof(*r->state_read)),
	};
}

void tracer_free(struct tracer *r)
{
	free(r->state_read);
	fdbs_free(r->set);
}

/* A port that has just gone down is the usual suspect. */
static void read_state(struct tracer *r, const struct port *p)
{
	struct port *writable = &r->live->fabric->ports[port_index(p)];

	if (!r->state_read[port_index(p)])
		live_read_states(r->live, &writable, 1);
	r->state_read[port_index(p)] = true;
}

static void fetch(void *context, struct fdb *t, u16 lid)
{
	struct tracer *r = context;
	unsigned int exit;

	if (!t->has_info)
		fdb_read_info(r->live, t, 1);
	if (fdb_unicast(t, lid) == FDB_UNREAD)
		fdb_read_unicast(r->live, t, 1, lid, lid);
	exit = fdb_unicast(t, lid);
	if (exit && exit <= MAX_PORT && node_port(t->node, exit))
		read_state(r, node_port(t->node, exit));
}

struct trace tracer_follow(struct tracer *r, const struct port *from, const struct port *to,
			   u16 lid)
{
	if (from->num && port_up(from) && from->state != IB_FABRIC_PORT_ACTIVE)
		read_state(r, from);
	return trace_route(r->set, from, to, lid, fetch, r);
}
