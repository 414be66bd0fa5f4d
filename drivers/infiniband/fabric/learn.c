// SPDX-License-Identifier: GPL-2.0
/* Proven findings become beliefs, and whatever they contradict is asked again. */
#include "visit.h"

/* Changes to one port between two commits, past which it is left alone. */
#define MAX_CHURN	12
/* The same, past which a far end that cannot be pinned down counts as silent. */
#define MAX_UNSTABLE	5
/* Visits in a row that may fail on a route that the parent vouches for. */
#define MAX_DOUBTS	3
/* Recabling looks like a duplicate GUID, but not this many times in a row. */
#define MAX_CLAIMS	3

static bool is_peer(const struct ibf_port *port, const struct ibf_node_info *info)
{
	return port->peer && !port->peer->node->forgotten &&
	       port->peer->node->info.guid == info->guid && port->peer->num == info->port;
}

static bool desc_is_news(const struct ibf_node *node, bool has_desc, const char *desc)
{
	return has_desc && (!node->has_desc || strcmp(node->desc, desc));
}

static bool info_is_news(const struct ibf_port *port, u8 read, const struct ibf_port_info *info)
{
	return read != IBF_ANSWERED || !port->fresh || port->incomplete ||
	       memcmp(&port->info, info, sizeof(*info));
}

bool ibf_far_is_news(const struct ibf_port *port, const struct ibf_finding *f)
{
	if (!is_peer(port, &f->far) || !ibf_same_shape(port->peer->node, &f->far))
		return true;
	if (f->far_read == IBF_NOT_ASKED)
		return false;
	return f->far_incomplete || info_is_news(port->peer, f->far_read, &f->far_info) ||
	       desc_is_news(port->peer->node, f->has_far_desc, f->far_desc);
}

/* Would believing @f change anything? If not, it hardly matters who said it. */
bool ibf_finding_is_news(const struct ibf_port *port, const struct ibf_finding *f)
{
	const struct ibf_node *node = port->node;

	if (f->incomplete || f->unstable || info_is_news(port, f->read, &f->info) ||
	    desc_is_news(node, f->has_desc, f->desc))
		return true;
	if (f->has_switch_info &&
	    (!node->has_switch_info ||
	     memcmp(&node->switch_info, &f->switch_info, sizeof(f->switch_info))))
		return true;

	if (f->look == IBF_ANSWERED)
		return port->silent || !port->linked || ibf_far_is_news(port, f);
	return f->look == IBF_UNANSWERED && !port->silent;
}

static u8 churn_of(const struct ibf_sweep *sweep, const struct ibf_port *port)
{
	return port->churn_epoch == sweep->topo->epoch ? port->churn : 0;
}

/* Work is only ever caused by changes, so this limit is why every sweep ends. */
bool ibf_port_is_spent(const struct ibf_sweep *sweep, const struct ibf_port *port)
{
	return churn_of(sweep, port) >= MAX_CHURN;
}

static void add_churn(struct ibf_sweep *sweep, struct ibf_port *port)
{
	port->churn = min(churn_of(sweep, port) + 1, MAX_CHURN);
	port->churn_epoch = sweep->topo->epoch;
	ibf_topology_touch(sweep->topo, port->node);
}

static void drop_claim(struct ibf_sweep *sweep, struct ibf_port *port)
{
	port->claims = 0;
	port->no_room = false;
	list_del_init(&port->claiming);
	ibf_topology_set_twin(sweep->topo, port, NULL);
}

static void end_silence(struct ibf_port *port)
{
	port->silent = false;
	port->misses = 0;
	port->skip = 0;
}

/* @port has found that its link is gone. The other end must speak for itself. */
static void cut_link(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_port *peer = port->peer, *other;

	if (!port->linked)
		return;
	port->linked = false;
	peer->linked = false;
	peer->fresh = false;
	ibf_topology_touch(sweep->topo, port->node);
	ibf_topology_touch(sweep->topo, peer->node);
	ibf_route_break(sweep, port);
	ibf_route_break(sweep, peer);

	if (ibf_port_is_visited(peer)) {
		/* What broke this link may have broken the way to its other end. */
		sweep->clock++;
		ibf_sweep_want(sweep, peer, IBF_WANT_READ, true);
	} else if (!ibf_is_switch(peer->node)) {
		/* A host that died should be lost in one step, not a port at a time. */
		ibf_for_each_port(other, peer->node)
			if (other->linked)
				ibf_sweep_want(sweep, other->peer, IBF_WANT_READ, true);
	}
}

/* The link is up, but no route may use it from this end. */
static void mark_silent(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *far = port->peer ? port->peer->node : NULL;

	/* If all of a fabric falls silent at once, the fault is more likely ours. */
	if (port->is_root && far && ibf_is_switch(far) && far->was_reachable)
		sweep->blind = true;

	port->silent = true;
	port->skip = ibf_back_off(&port->misses);
	drop_claim(sweep, port);
	ibf_topology_touch(sweep->topo, port->node);
	if (!port->linked || far->via != port)
		return;

	/* Trying its other routes takes a timeout each: no commit waits for that. */
	far->strikes = min(far->strikes + 1, U8_MAX);
	far->doubt_at = ++sweep->clock;
	ibf_sweep_want(sweep, far->ports[0], IBF_WANT_READ, false);
	ibf_sweep_set_urgent(sweep, far, false);
	ibf_route_break(sweep, port);
}

/*
 * The node's route did not lead to it. Its parent must look before it is tried
 * again. Returns false if that has happened too often: the parent keeps finding
 * it, so it is there, but it does not last through a visit.
 */
bool ibf_learn_doubt(struct ibf_sweep *sweep, struct ibf_node *node)
{
	if (!node->via) {
		sweep->blind = true;
		return true;
	}
	node->doubt_at = ++sweep->clock;
	node->horizon = sweep->clock;
	add_churn(sweep, node->via);
	return ++node->doubts < MAX_DOUBTS && !ibf_port_is_spent(sweep, node->via);
}

/* No route reaches the node any more. Its neighbours can tell whether links are down. */
void ibf_learn_loss(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	node->strikes = 0;
	node->doubt_at = 0;
	node->ext_modifier = IBF_MODIFIER_UNTRIED;
	ibf_topology_touch(sweep->topo, node);

	ibf_for_each_port(port, node) {
		/* A route that was silent some time ago may be the one that works now. */
		if (port->linked && port->peer->silent && !churn_of(sweep, port->peer))
			ibf_sweep_want(sweep, port->peer, IBF_WANT_LOOK, true);
		cut_link(sweep, port);
		drop_claim(sweep, port);
		end_silence(port);
		port->valid = false;
		port->fresh = false;
		port->incomplete = false;
		port->want = 0;
		port->hint = 0;
		list_del_init(&port->hinted);
		list_del_init(&port->settling);
	}
}

/* Takes from a NodeInfo what can change while a node keeps its GUID and shape. */
void ibf_learn_identity(struct ibf_topology *topo, struct ibf_port *port,
			const struct ibf_node_info *info)
{
	struct ibf_node_info *known = &port->node->info;
	struct ibf_port *end = ibf_end_port(port);

	if (end->guid == info->port_guid && known->sys_image_guid == info->sys_image_guid &&
	    known->vendor_id == info->vendor_id && known->device_id == info->device_id &&
	    known->partition_cap == info->partition_cap)
		return;
	end->guid = info->port_guid;
	known->sys_image_guid = info->sys_image_guid;
	known->vendor_id = info->vendor_id;
	known->device_id = info->device_id;
	known->partition_cap = info->partition_cap;
	ibf_topology_touch(topo, port->node);
}

static void store_info(struct ibf_port *port, u8 read, const struct ibf_port_info *info)
{
	port->fresh = read == IBF_ANSWERED;
	if (!port->fresh)
		return;
	memcpy(&port->info, info, sizeof(*info));
	port->valid = true;
}

static void store_desc(struct ibf_node *node, bool has_desc, const char *desc)
{
	if (!has_desc)
		return;
	memcpy(node->desc, desc, sizeof(node->desc));
	node->has_desc = true;
}

/* An SM that moved a switch's LID has probably moved those of its hosts. */
static void look_at_hosts(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (ibf_port_leads_on(port) && !ibf_port_is_visited(port->peer))
			ibf_sweep_want(sweep, port, IBF_WANT_LOOK, false);
}

/* Returns whether the link's state or rate is not what it was. */
static bool learn_own(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_finding *f)
{
	bool read = f->read == IBF_ANSWERED;
	bool changed = read && (!port->valid || !ibf_link_same(&port->info, &f->info));
	struct ibf_node *node = port->node;

	if (read && !port->num && port->valid &&
	    (port->info.lid != f->info.lid || port->info.sm_lid != f->info.sm_lid))
		look_at_hosts(sweep, node);

	store_info(port, f->read, &f->info);
	store_desc(node, f->has_desc, f->desc);
	if (f->has_switch_info) {
		node->switch_info = f->switch_info;
		node->has_switch_info = true;
	}
	port->incomplete = f->incomplete;
	if (f->incomplete || f->look != IBF_NOT_ASKED)
		port->timed_out = f->timed_out;

	if (read && port->num && !ibf_state_is_up(port->info.state)) {
		cut_link(sweep, port);
		drop_claim(sweep, port);
		end_silence(port);
	}
	return changed;
}

/* Does the graph have the port that answered somewhere else, or in another shape? */
static bool is_contested(const struct ibf_port *port, const struct ibf_node *node,
			 const struct ibf_node_info *info)
{
	const struct ibf_port *far;

	if (!ibf_same_shape(node, info))
		return true;
	far = node->ports[info->port];
	if (!far || (far->linked && far->peer == port))
		return false;
	if (far == port || (far->linked && !far->silent && !far->peer->silent))
		return true;
	if (ibf_port_is_visited(far) && far->fresh && !ibf_state_is_up(far->info.state))
		return true;

	/* After a new start, a known node gets the chance to be found in its old place. */
	return !port->claims && node->was_reachable && far->peer && far->peer != port;
}

/* The device behind @port cannot be shown, so its old peer is not there either. */
static void shut_out(struct ibf_sweep *sweep, struct ibf_port *port)
{
	cut_link(sweep, port);
	end_silence(port);
	ibf_topology_set_peer(sweep->topo, port, NULL);
}

/* The node already known keeps its place for as long as it is found there. */
static void claim(struct ibf_sweep *sweep, struct ibf_port *port, struct ibf_node *node,
		  const struct ibf_node_info *info)
{
	struct ibf_port *far = ibf_same_shape(node, info) ? node->ports[info->port] : NULL;

	if (port->twin != node && port->claims >= MAX_CLAIMS)
		drop_claim(sweep, port);
	port->claims = min(port->claims + 1, MAX_CLAIMS);
	if (port->claims == MAX_CLAIMS) {
		shut_out(sweep, port);
		ibf_topology_set_twin(sweep->topo, port, node);
		return;
	}

	list_move_tail(&port->claiming, &sweep->claims);
	if (!far || far == port)
		return;
	sweep->clock++;
	ibf_sweep_want(sweep, far, IBF_WANT_LOOK, true);
	if (far->linked)
		ibf_sweep_want(sweep, far->peer, IBF_WANT_LOOK, true);
}

static void make_link(struct ibf_sweep *sweep, struct ibf_port *port, struct ibf_port *far)
{
	if (far->linked) {
		/* Its old peer must be read again; so must a switch's port, after the cut. */
		cut_link(sweep, far);
		ibf_sweep_want(sweep, far, IBF_WANT_READ, true);
	}
	ibf_topology_set_peer(sweep->topo, port, far);
	ibf_topology_set_peer(sweep->topo, far, port);
	port->linked = true;
	far->linked = true;
	drop_claim(sweep, far);
	ibf_topology_touch(sweep->topo, far->node);
}

static void learn_host(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_finding *f)
{
	struct ibf_port *far = port->peer;

	if (ibf_far_is_news(port, f))
		ibf_topology_touch(sweep->topo, far->node);
	store_info(far, f->far_read, &f->far_info);
	store_desc(far->node, f->has_far_desc, f->far_desc);
	far->incomplete = f->far_incomplete;
	far->timed_out = f->timed_out;
}

/* Returns whether the link is new. */
static bool learn_far(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_finding *f)
{
	struct ibf_topology *topo = sweep->topo;
	struct ibf_node *node = ibf_topology_find(topo, f->far.guid);
	bool was_passable, is_new;
	struct ibf_port *far;
	u8 misses;

	if (!is_peer(port, &f->far))
		cut_link(sweep, port);

	/* Splitting ports changes a switch's size, but never without a restart. */
	if (node && !ibf_same_shape(node, &f->far) && port->claims && !node->was_reachable &&
	    ibf_topology_forget(topo, node)) {
		cut_link(sweep, port);
		node = NULL;
	}
	if (node && is_contested(port, node, &f->far)) {
		claim(sweep, port, node, &f->far);
		return false;
	}

	drop_claim(sweep, port);
	far = ibf_topology_admit(topo, &f->far, sweep->max_ports);
	if (IS_ERR(far)) {
		port->no_room = PTR_ERR(far) == -ENOSPC;
		if (port->no_room) {
			shut_out(sweep, port);
		} else {
			port->incomplete = true;
			ibf_sweep_want(sweep, port, IBF_WANT_LOOK, true);
		}
		return false;
	}

	was_passable = ibf_port_leads_on(port);
	is_new = !port->linked;
	if (is_new)
		make_link(sweep, port, far);
	misses = port->misses;
	end_silence(port);
	if (f->far_incomplete) {
		port->misses = misses;
		port->skip = ibf_back_off(&port->misses);
	}
	port->looked_last = true;
	far->looked_last = false;

	ibf_learn_identity(topo, far, &f->far);
	if (f->far_read != IBF_NOT_ASKED) {
		learn_host(sweep, port, f);
	} else if (!was_passable) {
		sweep->routes_stale = true;
		if (!far->node->routed)
			ibf_route_attach(sweep, far->node, port);
	}
	return is_new;
}

/*
 * A busy node hides what is behind @port, but is no reason to lose it. Where a
 * new start has dropped the link, it is taken to be the one last reported.
 */
void ibf_learn_busy(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_port *far = port->peer;

	if (port->linked || !far || far->peer != port || far->linked || far->node->forgotten ||
	    !far->node->was_reachable || !ibf_state_is_up(port->link_state) ||
	    port->node->hops == IBF_MAX_HOPS)
		return;
	if ((port->fresh && !ibf_state_is_up(port->info.state)) ||
	    (far->fresh && !ibf_state_is_up(far->info.state)))
		return;

	make_link(sweep, port, far);
	if (!ibf_is_switch(far->node))
		return;
	sweep->routes_stale = true;
	if (!far->node->routed && ibf_port_leads_on(port))
		ibf_route_attach(sweep, far->node, port);
}

static bool is_pending(const struct ibf_port *port)
{
	return port->fresh && ibf_state_is_up(port->info.state) &&
	       port->info.state != IB_FABRIC_PORT_ACTIVE;
}

/* No trap tells when the SM has activated a link that came up. */
static void watch_settling(struct ibf_sweep *sweep, struct ibf_port *port, bool changed)
{
	if (!is_pending(port) && !(ibf_port_leads_on(port) && is_pending(port->peer))) {
		list_del_init(&port->settling);
	} else if (changed && port->num && sweep->topo->epoch) {
		port->rechecks = 0;
		list_move_tail(&port->settling, &sweep->settling);
	}
}

void ibf_learn(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_finding *f)
{
	struct ibf_port *peer;
	bool changed;

	if (port->is_root && port->num &&
	    (f->read != IBF_ANSWERED || !ibf_state_is_up(f->info.state))) {
		sweep->blind = true;
		return;
	}

	if (ibf_finding_is_news(port, f))
		add_churn(sweep, port);
	changed = learn_own(sweep, port, f);

	if (f->unstable && churn_of(sweep, port) < MAX_UNSTABLE)
		ibf_sweep_want(sweep, port, IBF_WANT_LOOK, true);
	else if (f->unstable || f->look == IBF_UNANSWERED)
		mark_silent(sweep, port);
	else if (f->look == IBF_ANSWERED)
		changed |= learn_far(sweep, port, f);
	else if (f->far_busy)
		ibf_learn_busy(sweep, port);

	peer = port->peer;
	if (changed && port->linked && peer->valid && !ibf_link_same(&port->info, &peer->info))
		ibf_sweep_want(sweep, peer, IBF_WANT_READ, true);
	watch_settling(sweep, port, changed);

	/* A flap is reported only now that the link has been seen again. */
	if (port->flaps || (peer && peer->flaps))
		ibf_topology_touch(sweep->topo, port->node);
}
