// SPDX-License-Identifier: GPL-2.0
/* Which node is visited when. */
#include <linux/math64.h>
#include <linux/sched.h>

#include "visit.h"

/* Visits begin only while the running ones have nothing to send, so few are needed. */
#define MAX_ROUTINE_VISITS	64
#define MAX_VISITS		128

void ibf_sweep_init(struct ibf_sweep *sweep, struct ibf_topology *topo)
{
	memset(sweep, 0, sizeof(*sweep));
	sweep->topo = topo;
	INIT_LIST_HEAD(&sweep->ready[false]);
	INIT_LIST_HEAD(&sweep->ready[true]);
	INIT_LIST_HEAD(&sweep->stranded);
	INIT_LIST_HEAD(&sweep->visits);
	INIT_LIST_HEAD(&sweep->hints[false]);
	INIT_LIST_HEAD(&sweep->hints[true]);
	INIT_LIST_HEAD(&sweep->claims);
	INIT_LIST_HEAD(&sweep->settling);
}

void ibf_sweep_requeue(struct ibf_sweep *sweep, struct ibf_node *node)
{
	if (node->due && !node->visit)
		list_move_tail(&node->queue, &sweep->ready[node->urgent]);
}

void ibf_sweep_set_urgent(struct ibf_sweep *sweep, struct ibf_node *node, bool urgent)
{
	if (!node->due || node->urgent == urgent)
		return;
	node->urgent = urgent;
	sweep->nr_urgent += urgent ? 1 : -1;
	ibf_sweep_requeue(sweep, node);
}

/* The node has been served, or cannot be. */
void ibf_sweep_dismiss(struct ibf_sweep *sweep, struct ibf_node *node)
{
	ibf_sweep_set_urgent(sweep, node, false);
	sweep->nr_due -= node->due;
	node->due = false;
	node->doubts = 0;
	list_del_init(&node->queue);
	if (!sweep->nr_due)
		ibf_pool_drain(&sweep->pool);
}

void ibf_sweep_wake(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *node, *tmp;

	list_for_each_entry_safe(node, tmp, &port->waiters, queue)
		ibf_sweep_requeue(sweep, node);
}

static void add_want(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent,
		     u64 horizon)
{
	struct ibf_node *node = port->node;

	port->want |= want;
	node->horizon = max(node->horizon, horizon);
	if (!node->due) {
		node->due = true;
		sweep->nr_due++;
		ibf_sweep_requeue(sweep, node);
	}
	if (urgent)
		ibf_sweep_set_urgent(sweep, node, true);
	if (node->visit)
		ibf_visit_offer(node->visit, port);
}

void ibf_sweep_want(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent)
{
	if (ibf_port_is_visited(port))
		add_want(sweep, port, want, urgent, sweep->clock);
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

	for (via = node->via; via; via = via->node->via) {
		u8 want = 0;

		if (via->asked_at < node->horizon)
			want |= IBF_WANT_READ;
		if (via == node->via && via->looked_at < node->doubt_at)
			want |= IBF_WANT_LOOK;
		if (!want && !via->busy)
			continue;
		add_want(sweep, via, want, node->urgent, node->horizon);
		wait = wait ?: &via->waiters;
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
		node = list_first_entry_or_null(&sweep->ready[urgent], struct ibf_node, queue);
		if (!node)
			break;
		wait = must_wait(sweep, node);
		if (!wait)
			return ibf_visit_start(sweep, node) || progress;
		list_move_tail(&node->queue, wait);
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
			if (visit->node->urgent == urgent && ibf_visit_next(visit, q))
				return true;
	} while (start_visit(sweep, urgent));
	return false;
}

static bool urgent_work_can_run(const struct ibf_sweep *sweep)
{
	struct ibf_visit *visit;

	list_for_each_entry(visit, &sweep->visits, entry)
		if (visit->node->urgent)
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
		ibf_route_rebuild(sweep);
		return true;
	}
	if (sweep->nr_urgent || list_empty(&sweep->claims))
		return false;

	list_for_each_entry_safe(port, tmp, &sweep->claims, claiming) {
		list_del_init(&port->claiming);
		ibf_sweep_want(sweep, port, IBF_WANT_LOOK, true);
	}
	return true;
}

/* Until its claim is decided, a port would be shown with its old peer. */
static bool has_open_claim(const struct ibf_node *node)
{
	struct ibf_port *port;

	ibf_for_each_port(port, node)
		if (port->claims && !port->twin)
			return true;
	return false;
}

/* Leaving a node for later is safe only if no commit could report it lost. */
static bool can_be_deferred(const struct ibf_node *node)
{
	return node->urgent && !node->was_reachable && !has_open_claim(node);
}

/* Does a commit wait for new nodes to be explored? */
bool ibf_sweep_is_exploring(const struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	list_for_each_entry(node, &sweep->topo->routed, routed_entry)
		if (can_be_deferred(node))
			return true;
	return false;
}

void ibf_sweep_defer_new(struct ibf_sweep *sweep)
{
	struct ibf_node *node;

	list_for_each_entry(node, &sweep->topo->routed, routed_entry)
		if (can_be_deferred(node))
			ibf_sweep_set_urgent(sweep, node, false);
}

/* A link between visited ports has one turn, and its ends take the look in turns. */
static u8 refresh_wants(const struct ibf_port *port, const struct ibf_refresh *refresh)
{
	bool shared = ibf_port_leads_on(port) && ibf_port_leads_on(port->peer);
	u32 phase = ibf_port_phase(shared && !ibf_port_names_link(port, port->peer) ?
				   port->peer : port);

	if (!ibf_refresh_covers(refresh, phase))
		return 0;
	return IBF_WANT_REFRESH | (shared && port->looked_last ? 0 : IBF_WANT_LOOK);
}

/* Begins a whole sweep. It has ended when no node is due. */
void ibf_sweep_begin(struct ibf_sweep *sweep, const struct ibf_refresh *refresh)
{
	struct ibf_node *node;
	struct ibf_port *port;

	sweep->pass++;
	sweep->clock++;
	list_for_each_entry(node, &sweep->topo->routed, routed_entry) {
		ibf_for_each_port(port, node)
			ibf_sweep_want(sweep, port, IBF_WANT_ROUTINE | refresh_wants(port, refresh),
				       false);
		cond_resched();
	}
	ibf_hint_admit(sweep, false);
}

/*
 * Moves on to the arc of a pass that begins @elapsed_ms after the last. A fact
 * waits for the first pass after its turn, so the circle must turn somewhat
 * faster than once in @interval_ms.
 */
void ibf_refresh_advance(struct ibf_refresh *refresh, u64 elapsed_ms, u64 interval_ms)
{
	u64 slack = elapsed_ms + elapsed_ms / 4;

	refresh->from += refresh->span;
	if (slack + elapsed_ms >= interval_ms)
		refresh->span = IBF_REFRESH_ALL.span;
	else
		refresh->span = div64_u64(elapsed_ms << 32, interval_ms - slack) + 1;
}

/* Drops every belief. Views and history stay, so that a new start raises no false event. */
void ibf_sweep_stop(struct ibf_sweep *sweep)
{
	struct ibf_topology *topo = sweep->topo;

	if (topo->root)
		topo->root->is_root = false;
	topo->root = NULL;
	ibf_route_rebuild(sweep);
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
	ibf_learn_identity(topo, root, local);
	ibf_route_attach(sweep, root->node, NULL);
	return 0;
}
