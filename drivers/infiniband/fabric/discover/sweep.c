// SPDX-License-Identifier: GPL-2.0
/* Which node is visited when. */
#include <linux/sched.h>

#include "discover/reading.h"
#include "discover/route.h"
#include "discover/sweep.h"
#include "discover/trigger.h"
#include "discover/update.h"
#include "discover/visit.h"

/* Visits begin only while the running ones have nothing to send, so few are needed. */
#define MAX_ROUTINE_VISITS	64
#define MAX_VISITS		128

void ibf_sweep_init(struct ibf_sweep *sweep, struct ibf_topology *topo,
		    const struct ibf_config *config)
{
	memset(sweep, 0, sizeof(*sweep));
	sweep->topo = topo;
	sweep->config = config;
	INIT_LIST_HEAD(&sweep->ready[false]);
	INIT_LIST_HEAD(&sweep->ready[true]);
	INIT_LIST_HEAD(&sweep->stranded);
	INIT_LIST_HEAD(&sweep->visits);
	INIT_LIST_HEAD(&sweep->triggers[false]);
	INIT_LIST_HEAD(&sweep->triggers[true]);
	INIT_LIST_HEAD(&sweep->claims);
	INIT_LIST_HEAD(&sweep->settling);
}

/*
 * A broken route costs a timeout, and a recabled one answers for the wrong
 * node. So a node waits until each exit port on its way has been read lately
 * enough. In a whole sweep that order is breadth-first, and costs nothing.
 */
static struct list_head *must_wait(struct ibf_sweep *sweep, struct ibf_node *node)
{
	struct list_head *wait = NULL;
	struct ibf_route route;
	struct ibf_port *via;

	if (!ibf_route_build(node, &route)) {
		sweep->routes_stale = true;
		return &sweep->stranded;
	}

	for (via = node->route.via; via; via = via->node->route.via) {
		u8 want = 0;

		if (via->work.asked_at < node->work.horizon)
			want |= IBF_WANT_READ;
		if (via == node->route.via && via->work.looked_at < node->work.doubt_at)
			want |= IBF_WANT_LOOK;
		if (!want && !via->work.busy)
			continue;
		ibf_queue_port_since(sweep, via, want, node->work.urgent, node->work.horizon);
		wait = wait ?: &via->work.waiters;
	}
	return wait;
}

/* Returns whether there is any point in asking the visits again. */
static bool start_visit(struct ibf_sweep *sweep, bool urgent)
{
	struct list_head *wait;
	struct ibf_node *node;
	bool progress = false;

	while (sweep->nr_visits < (urgent ? MAX_VISITS : MAX_ROUTINE_VISITS)) {
		node = list_first_entry_or_null(&sweep->ready[urgent], struct ibf_node, work.queue);
		if (!node)
			break;
		wait = must_wait(sweep, node);
		if (!wait)
			return ibf_visit_start(sweep, node) || progress;
		list_move_tail(&node->work.queue, wait);
		progress = true;
	}
	return progress;
}

/**
 * ibf_sweep_next() - fill in the next SMP to send, if there is one just now
 * @sweep: the sweep
 * @q: a cleared query
 * @urgent: ask for urgent work, or else for routine work
 *
 * Return: false if all work waits for answers, or for memory.
 */
bool ibf_sweep_next(struct ibf_sweep *sweep, struct ibf_query *q, bool urgent)
{
	struct ibf_visit *visit, *tmp;

	if (sweep->blind || (urgent && !sweep->nr_urgent))
		return false;
	do {
		list_for_each_entry_safe(visit, tmp, &sweep->visits, entry)
			if (visit->node->work.urgent == urgent && ibf_visit_next(visit, q))
				return true;
	} while (start_visit(sweep, urgent));
	return false;
}

static void reroute(struct ibf_sweep *sweep)
{
	struct ibf_node *node, *tmp;
	LIST_HEAD(unreached);

	ibf_route_rebuild(sweep, &unreached);
	ibf_visit_abandon_detoured(sweep);

	list_for_each_entry(node, &unreached, route.entry) {
		ibf_queue_dismiss(sweep, node);
		node->route.via = NULL;
	}
	list_for_each_entry_safe(node, tmp, &unreached, route.entry) {
		list_del_init(&node->route.entry);
		ibf_update_loss(sweep, node);
		cond_resched();
	}
	sweep->routes_stale = false;
}

static bool urgent_work_can_run(const struct ibf_sweep *sweep)
{
	struct ibf_visit *visit;

	list_for_each_entry(visit, &sweep->visits, entry)
		if (visit->node->work.urgent)
			return true;
	return !list_empty(&sweep->ready[true]);
}

/**
 * ibf_sweep_settle() - draw the conclusions that need the urgent answers first
 * @sweep: the sweep
 *
 * Routes are rebuilt once for all the links that broke together, and a
 * contested port is looked at again only after its rival has been.
 *
 * Return: whether it did anything. If not, and no node is urgent, a commit is safe.
 */
bool ibf_sweep_settle(struct ibf_sweep *sweep)
{
	struct ibf_port *port, *tmp;

	if (sweep->blind)
		return false;
	if (sweep->routes_stale && !urgent_work_can_run(sweep)) {
		reroute(sweep);
		return true;
	}
	if (sweep->nr_urgent || list_empty(&sweep->claims))
		return false;

	list_for_each_entry_safe(port, tmp, &sweep->claims, work.claiming) {
		list_del_init(&port->work.claiming);
		ibf_queue_port(sweep, port, IBF_WANT_LOOK, true);
	}
	return true;
}

/* Until its claim is decided, a port would be shown with its old peer. */
static bool has_open_claim(const struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (port->work.claims && !port->twin)
			return true;
	return false;
}

/* Leaving a node for later is safe only if no commit could report it lost. */
static bool can_be_deferred(const struct ibf_node *node)
{
	return node->work.urgent && !node->history.was_reachable && !has_open_claim(node);
}

/* Does a commit wait for new nodes to be explored? */
bool ibf_sweep_is_exploring(const struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	/* This is asked after each answer, so spare it the walk. */
	if (sweep->attached_in != sweep->topo->epoch)
		return false;
	list_for_each_entry(node, &sweep->topo->routed, route.entry)
		if (can_be_deferred(node))
			return true;
	return false;
}

/* Has all been done but what slow or stalled nodes hold up? */
bool ibf_sweep_is_dragging(const struct ibf_sweep *sweep)
{
	struct ibf_visit *visit;

	list_for_each_entry(visit, &sweep->visits, entry)
		if (!ibf_visit_is_slow(visit))
			return false;
	return sweep->nr_visits && list_empty(&sweep->ready[false]);
}

void ibf_sweep_defer_new(struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	list_for_each_entry(node, &sweep->topo->routed, route.entry)
		if (can_be_deferred(node))
			ibf_queue_set_urgent(sweep, node, false);
}

/* A link between visited ports has one turn, and its ends take the look in turns. */
static u8 refresh_wants(const struct ibf_port *port, const struct ibf_refresh *refresh)
{
	bool shared = ibf_port_leads_on(port) && ibf_port_leads_on(port->peer);
	u32 phase = ibf_port_phase(shared && !ibf_port_names_link(port, port->peer) ?
				   port->peer : port);

	if (!ibf_refresh_covers(refresh, phase))
		return 0;
	return IBF_WANT_REFRESH | (shared && port->work.looked_last ? 0 : IBF_WANT_LOOK);
}

static bool is_known(const struct ibf_port *port)
{
	return port->fresh && !port->incomplete;
}

static bool is_active(const struct ibf_port *port)
{
	return is_known(port) && port->info.state == IB_FABRIC_PORT_ACTIVE;
}

/* Each round proves the LID. A new SM shows at the local port, perhaps before it has got here. */
static bool address_is_watched(const struct ibf_topology *topo, const struct ibf_port *port)
{
	return is_known(port) && port->agent.has_caps && port->agent.lid == port->info.lid &&
	       port->info.sm_lid == topo->root->info.sm_lid;
}

/* No counter tells of a link that comes up. Routes are checked before use. */
static bool can_be_skipped(const struct ibf_topology *topo, const struct ibf_port *port)
{
	if (port->is_root)
		return false;
	if (!port->num)
		return address_is_watched(topo, port);
	if (!ibf_port_may_have_had_cable(port))
		return is_known(port) && !ibf_state_is_up(port->info.state);
	return ibf_port_leads_on(port) && port->peer->node->route.via != port &&
	       is_active(port) && is_active(port->peer) && ibf_port_is_watched(port);
}

/**
 * ibf_sweep_begin() - begin a whole sweep. It has ended when no node is due.
 * @sweep: the sweep
 * @refresh: its share of the refresh
 * @light: Reports and counter rounds are there to tell of changes, so it may skip ports
 */
void ibf_sweep_begin(struct ibf_sweep *sweep, const struct ibf_refresh *refresh, bool light)
{
	struct ibf_node *node;
	struct ibf_port *port;

	sweep->pass++;
	sweep->clock++;
	list_for_each_entry(node, &sweep->topo->routed, route.entry) {
		ibf_for_each_port(port, node) {
			u8 want = refresh_wants(port, refresh);

			if (want || !light || !can_be_skipped(sweep->topo, port))
				ibf_queue_port(sweep, port, IBF_WANT_ROUTINE | want, false);
		}
		cond_resched();
	}
	ibf_trigger_admit(sweep, false);
}

/* Drops all that was found. Views and history stay, so that a new start raises no false event. */
void ibf_sweep_stop(struct ibf_sweep *sweep)
{
	struct ibf_topology *topo = sweep->topo;

	if (topo->root)
		topo->root->is_root = false;
	topo->root = NULL;
	reroute(sweep);
	sweep->blind = false;
}

/* Begins to discover the fabric from the port that gave @local. The sweep is stopped. */
int ibf_sweep_start(struct ibf_sweep *sweep, const struct ibf_node_info *local)
{
	struct ibf_topology *topo = sweep->topo;
	struct ibf_node *known = ibf_topology_find(topo, local->guid);
	struct ibf_port *root;

	if (known && !ibf_same_shape(known, local) && !ibf_topology_forget(topo, known))
		return -EBUSY;
	root = ibf_topology_admit(topo, local, U32_MAX);
	if (IS_ERR(root))
		return PTR_ERR(root);

	root->is_root = true;
	topo->root = root;
	sweep->pass++;
	sweep->clock++;
	ibf_update_identity(topo, root, local);
	ibf_route_attach(sweep, root->node, NULL);
	return 0;
}
