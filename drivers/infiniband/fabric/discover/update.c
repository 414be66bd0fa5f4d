// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

#include "discover/name.h"
#include "discover/pace.h"
#include "discover/refresh.h"
#include "discover/route.h"
#include "discover/update.h"

/* Changes to one port between two commits, past which it is left alone. */
#define MAX_CHURN	12
/* The same, past which a far end that cannot be pinned down counts as silent. */
#define MAX_UNSTABLE	5
/* Visits in a row that may fail on a route that the parent vouches for. */
#define MAX_DOUBTS	3
/* Recabling looks like a duplicate GUID, but not this many times in a row. */
#define MAX_CLAIMS	3

static u8 churn_of(const struct ibf_sweep *sweep, const struct ibf_port *port)
{
	return port->work.churn_epoch == sweep->topo->epoch ? port->work.churn : 0;
}

/* Work is only ever caused by changes, so this limit is why every sweep ends. */
bool ibf_port_is_throttled(const struct ibf_sweep *sweep, const struct ibf_port *port)
{
	return churn_of(sweep, port) >= MAX_CHURN;
}

static void add_churn(struct ibf_sweep *sweep, struct ibf_port *port)
{
	port->work.churn = min(churn_of(sweep, port) + 1, MAX_CHURN);
	port->work.churn_epoch = sweep->topo->epoch;
	ibf_topology_touch(sweep->topo, port->node);
}

static void drop_claim(struct ibf_sweep *sweep, struct ibf_port *port)
{
	port->work.claims = 0;
	port->no_room = false;
	list_del_init(&port->work.claiming);
	ibf_topology_set_twin(sweep->topo, port, NULL);
}

static void end_silence(struct ibf_port *port)
{
	port->silent = false;
	port->work.misses = 0;
	port->work.skip = 0;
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
		ibf_queue_port(sweep, peer, IBF_WANT_READ, true);
	} else if (!ibf_is_switch(peer->node)) {
		/* A host that died should be lost in one step, not a port at a time. */
		ibf_for_each_port(other, peer->node)
			if (other->linked)
				ibf_queue_port(sweep, other->peer, IBF_WANT_READ, true);
	}
}

/* The link is up, but no route may use it from this end. */
static void mark_silent(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *far = port->peer ? port->peer->node : NULL;

	/* If all of a fabric falls silent at once, the fault is more likely ours. */
	if (port->is_root && far && ibf_is_switch(far) && far->history.was_reachable)
		sweep->blind = true;

	port->silent = true;
	port->work.skip = ibf_back_off(&port->work.misses);
	drop_claim(sweep, port);
	ibf_topology_touch(sweep->topo, port->node);
	if (!port->linked || far->route.via != port)
		return;

	/* Trying its other routes takes a timeout each: no commit waits for that. */
	far->work.strikes = min_t(int, far->work.strikes + 1, U8_MAX);
	far->work.doubt_at = ++sweep->clock;
	ibf_queue_port(sweep, far->ports[0], IBF_WANT_READ, false);
	ibf_queue_set_urgent(sweep, far, false);
	ibf_route_break(sweep, port);
}

/*
 * The node's route did not lead to it. Its parent must look before it is tried
 * again. Returns false if that has happened too often: the parent keeps finding
 * it, so it is there, but it does not last through a visit.
 */
bool ibf_update_doubt(struct ibf_sweep *sweep, struct ibf_node *node)
{
	if (!node->route.via) {
		sweep->blind = true;
		return true;
	}
	node->work.doubt_at = ++sweep->clock;
	node->work.horizon = sweep->clock;
	add_churn(sweep, node->route.via);
	return ++node->work.doubts < MAX_DOUBTS && !ibf_port_is_throttled(sweep, node->route.via);
}

/* No route reaches the node any more. Its neighbours can tell whether links are down. */
void ibf_update_loss(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	node->work.strikes = 0;
	node->work.doubt_at = 0;
	node->work.ext_modifier = IBF_MODIFIER_UNTRIED;
	ibf_topology_touch(sweep->topo, node);

	ibf_for_each_port(port, node) {
		/* A route that was silent some time ago may be the one that works now. */
		if (port->linked && port->peer->silent && !churn_of(sweep, port->peer))
			ibf_queue_port(sweep, port->peer, IBF_WANT_LOOK, true);
		cut_link(sweep, port);
		drop_claim(sweep, port);
		end_silence(port);
		port->valid = false;
		port->fresh = false;
		port->incomplete = false;
		port->work.want = 0;
		port->work.triggered = 0;
		list_del_init(&port->work.trigger);
		list_del_init(&port->work.settling);
	}
}

/* Takes from a NodeInfo what can change while a node keeps its GUID and shape. */
void ibf_update_identity(struct ibf_topology *topo, struct ibf_port *port,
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

static void store_end(struct ibf_port *port, const struct ibf_probe_end *end)
{
	ibf_node_extra_merge(&port->node->extra, &end->node);
	port->incomplete = end->incomplete;
	port->fresh = end->read == IBF_ANSWERED;
	if (!port->fresh)
		return;
	memcpy(&port->info, &end->info, sizeof(port->info));
	port->valid = true;
	if (port->info.phys_state >= IB_PORT_PHYS_STATE_PORT_CONFIGURATION_TRAINING &&
	    port->info.phys_state <= IB_PORT_PHYS_STATE_LINK_ERROR_RECOVERY)
		port->had_cable = true;
}

/* An SM that moved a switch's LID has probably moved those of its hosts. */
static void look_at_hosts(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (ibf_port_leads_on(port) && !ibf_port_is_visited(port->peer))
			ibf_queue_port(sweep, port, IBF_WANT_LOOK, false);
}

/* Returns whether the link's state or rate is not what it was. */
static bool update_near(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_probe *p)
{
	bool read = p->near.read == IBF_ANSWERED;
	bool changed = read && (!port->valid || !ibf_link_same(&port->info, &p->near.info));

	if (read && !port->num && port->valid &&
	    (port->info.lid != p->near.info.lid || port->info.sm_lid != p->near.info.sm_lid))
		look_at_hosts(sweep, port->node);

	store_end(port, &p->near);
	if (p->near.incomplete || p->look != IBF_NOT_ASKED)
		port->timed_out = p->timed_out;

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
	return !port->work.claims && node->history.was_reachable && far->peer && far->peer != port;
}

/* The device behind @port cannot be shown, so its old peer is not there either. */
static void shut_out(struct ibf_sweep *sweep, struct ibf_port *port)
{
	cut_link(sweep, port);
	end_silence(port);
	ibf_topology_set_peer(sweep->topo, port, NULL);
}

/* Did this look begin after the rival's? Else the link may just have fallen between the two. */
static bool follows_rival(const struct ibf_port *port)
{
	return list_empty(&port->work.claiming) && !(port->work.want & IBF_WANT_LOOK);
}

/* The node already known keeps its place for as long as it is found there. */
static void claim(struct ibf_sweep *sweep, struct ibf_port *port, struct ibf_node *node,
		  const struct ibf_node_info *info)
{
	struct ibf_port *far = ibf_same_shape(node, info) ? node->ports[info->port] : NULL;

	if (port->twin != node && port->work.claims >= MAX_CLAIMS)
		drop_claim(sweep, port);
	if (!port->work.claims || follows_rival(port))
		port->work.claims = min(port->work.claims + 1, MAX_CLAIMS);
	if (port->work.claims == MAX_CLAIMS) {
		/* Its last cable looks so too, if that is down whenever its far end is read. */
		if (far && far == port->peer && far->peer == port)
			end_silence(port);
		else
			shut_out(sweep, port);
		ibf_topology_set_twin(sweep->topo, port, node);
		return;
	}

	list_move_tail(&port->work.claiming, &sweep->claims);
	if (!far || far == port)
		return;
	sweep->clock++;
	ibf_queue_port(sweep, far, IBF_WANT_LOOK, true);
	if (far->linked)
		ibf_queue_port(sweep, far->peer, IBF_WANT_LOOK, true);
}

static void make_link(struct ibf_sweep *sweep, struct ibf_port *port, struct ibf_port *far)
{
	if (far->linked) {
		/* Its old peer must be read again; so must a switch's port, after the cut. */
		cut_link(sweep, far);
		ibf_queue_port(sweep, far, IBF_WANT_READ, true);
	}
	ibf_topology_set_peer(sweep->topo, port, far);
	ibf_topology_set_peer(sweep->topo, far, port);
	port->linked = true;
	far->linked = true;
	drop_claim(sweep, far);
	ibf_topology_touch(sweep->topo, far->node);
}

static void update_host(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_probe *p)
{
	struct ibf_port *far = port->peer;

	if (ibf_probe_far_differs(p))
		ibf_topology_touch(sweep->topo, far->node);
	store_end(far, &p->far);
	far->timed_out = p->timed_out;
}

/* Returns whether the link is new. */
static bool update_far(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_probe *p)
{
	struct ibf_topology *topo = sweep->topo;
	struct ibf_node *node = ibf_topology_find(topo, p->peer.guid);
	bool was_passable, is_new;
	struct ibf_port *far;
	u8 misses;

	if (!ibf_port_has_peer(port, &p->peer))
		cut_link(sweep, port);

	/* Splitting ports changes a switch's size, but never without a restart. */
	if (node && !ibf_same_shape(node, &p->peer) && port->work.claims &&
	    !node->history.was_reachable && ibf_topology_forget(topo, node)) {
		cut_link(sweep, port);
		node = NULL;
	}
	if (node && is_contested(port, node, &p->peer)) {
		claim(sweep, port, node, &p->peer);
		return false;
	}

	drop_claim(sweep, port);
	far = ibf_topology_admit(topo, &p->peer, ibf_config(sweep->config, max_ports));
	if (IS_ERR(far)) {
		port->no_room = PTR_ERR(far) == -ENOSPC;
		if (port->no_room) {
			shut_out(sweep, port);
		} else {
			port->incomplete = true;
			ibf_queue_port(sweep, port, IBF_WANT_LOOK, true);
		}
		return false;
	}

	was_passable = ibf_port_leads_on(port);
	is_new = !port->linked;
	if (is_new)
		make_link(sweep, port, far);
	misses = port->work.misses;
	end_silence(port);
	if (p->far.incomplete) {
		port->work.misses = misses;
		port->work.skip = ibf_back_off(&port->work.misses);
	}
	port->work.looked_last = true;
	far->work.looked_last = false;

	/* The first look has no node to tell its pace to. */
	if (is_new)
		far->node->work.lag_ms[IBF_LANE_SMP] = p->look_ms;
	/* Looks from all sides at once may have been too much for a slow switch. */
	if (is_new && far->silent && ibf_node_is_slow(port->node))
		ibf_queue_port(sweep, far, IBF_WANT_LOOK, false);

	ibf_update_identity(topo, far, &p->peer);
	if (p->far.read != IBF_NOT_ASKED) {
		update_host(sweep, port, p);
	} else if (!was_passable) {
		sweep->routes_stale = true;
		if (!far->node->route.routed)
			ibf_route_attach(sweep, far->node, port);
	}
	return is_new;
}

/*
 * A busy node hides what is behind @port, but is no reason to lose it. Where a
 * new start has dropped the link, it is taken to be the one last reported.
 */
void ibf_update_busy(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_port *far = port->peer;

	if (port->linked || !far || far->peer != port || far->linked || far->node->forgotten ||
	    !far->node->history.was_reachable || !ibf_state_is_up(port->history.link_state) ||
	    port->node->route.hops == IBF_MAX_HOPS)
		return;
	if ((port->fresh && !ibf_state_is_up(port->info.state)) ||
	    (far->fresh && !ibf_state_is_up(far->info.state)))
		return;

	make_link(sweep, port, far);
	if (!ibf_is_switch(far->node))
		return;
	sweep->routes_stale = true;
	if (!far->node->route.routed && ibf_port_leads_on(port))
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
		list_del_init(&port->work.settling);
	} else if (changed && port->num && sweep->topo->epoch) {
		port->work.rechecks = 0;
		list_move_tail(&port->work.settling, &sweep->settling);
	}
}

void ibf_update_port(struct ibf_sweep *sweep, const struct ibf_probe *p)
{
	struct ibf_port *port = p->port, *peer;
	bool changed;

	if (port->is_root && port->num &&
	    (p->near.read != IBF_ANSWERED || !ibf_state_is_up(p->near.info.state))) {
		sweep->blind = true;
		return;
	}

	if (ibf_probe_differs(p))
		add_churn(sweep, port);
	changed = update_near(sweep, port, p);

	if (p->unstable && churn_of(sweep, port) < MAX_UNSTABLE)
		ibf_queue_port(sweep, port, IBF_WANT_LOOK, true);
	else if (p->unstable || p->look == IBF_UNANSWERED)
		mark_silent(sweep, port);
	else if (p->look == IBF_ANSWERED)
		changed |= update_far(sweep, port, p);
	else if (p->far_busy)
		ibf_update_busy(sweep, port);

	peer = port->peer;
	if (changed && port->linked && peer->valid && !ibf_link_same(&port->info, &peer->info))
		ibf_queue_port(sweep, peer, IBF_WANT_READ, true);
	watch_settling(sweep, port, changed);
	if (changed && port == ibf_end_port(port))
		ibf_name_watch(sweep, port->node);
	if (changed && port->linked && !ibf_is_switch(peer->node))
		ibf_name_watch(sweep, peer->node);

	/* A flap is reported only now that the link has been seen again. */
	if (port->history.outages.untold > 0 || (peer && peer->history.outages.untold > 0))
		ibf_topology_touch(sweep->topo, port->node);
}
