// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "rig.h"

/* Far more than any fabric here needs: what passes it would never end. */
#define MAX_STEPS	400000

int rig_suite_init(struct kunit_suite *suite)
{
	return ibf_topology_cache_init();
}

/* The allocator warns if a port is left. */
void rig_suite_exit(struct kunit_suite *suite)
{
	ibf_topology_cache_exit();
}

static void set_up(struct rig *rig, struct kunit *test, u32 seed)
{
	memset(rig, 0, sizeof(*rig));
	rig->test = test;
	rig->seed = seed;
	prandom_seed_state(&rig->random, seed);
	rig->window = 8;
	rig->max_ports = 131072;
	rig->retain_s = 604800;
	rig->now = 1700000000;
	ibf_topology_init(&rig->topo);
	ibf_sweep_init(&rig->sweep, &rig->topo);
	ibf_round_init(&rig->round, &rig->sweep);
}

static void tear_down(struct rig *rig)
{
	rig_stop(rig);
	ibf_topology_destroy(&rig->topo);
	fake_free(&rig->fake);
}

int rig_init(struct kunit *test)
{
	struct rig *rig = kvmalloc(sizeof(*rig), GFP_KERNEL);

	if (!rig)
		return -ENOMEM;
	set_up(rig, test, 0);
	test->priv = rig;
	return 0;
}

void rig_exit(struct kunit *test)
{
	if (test->priv)
		tear_down(test->priv);
	kvfree(test->priv);
}

void rig_reset(struct rig *rig, u32 seed)
{
	tear_down(rig);
	set_up(rig, rig->test, seed);
}

/* Forgets the MADs and events so far. */
void rig_clear(struct rig *rig)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	rig->smps = 0;
	rig->pmas = 0;
	rig->timeouts = 0;
	rig->misdirected = 0;
	rig->changed = false;
	rig->nodes_lost = 0;
	rig->nr_events = 0;
	memset(rig->told, 0, sizeof(rig->told));
	fake_for_each_node(node, &rig->fake, i) {
		node->mads = 0;
		memset(node->events, 0, sizeof(node->events));
		fake_for_each_port(port, node)
			memset(port->events, 0, sizeof(port->events));
	}
}

struct fake_node *rig_add(struct rig *rig, u8 type, u8 num_ports)
{
	struct fake_node *node = fake_add(&rig->fake, type, num_ports);

	KUNIT_ASSERT_NOT_NULL(rig->test, node);
	return node;
}

struct ibf_node *rig_node(struct rig *rig, const struct fake_node *node)
{
	struct ibf_node *found = ibf_topology_find(&rig->topo, node->guid);

	CHECK(rig, found && found->view.listed, "%s is not shown", node->desc);
	return found;
}

struct ibf_port *rig_port(struct rig *rig, const struct fake_port *port)
{
	struct ibf_node *node = rig_node(rig, port->node);

	CHECK(rig, port->num <= node->info.num_ports && node->ports[port->num] &&
	      node->ports[port->num]->view.listed, "%s:%u is not shown", port->node->desc,
	      port->num);
	return node->ports[port->num];
}

void rig_start(struct rig *rig, struct fake_port *root)
{
	struct ibf_node_info local;
	u8 data[64] = {};

	rig->fake.root = root;
	fake_node_info(root, data);
	KUNIT_ASSERT_TRUE(rig->test, ibf_wire_node_info(data, &local));
	CHECK(rig, !ibf_sweep_start(&rig->sweep, &local), "the sweep does not start");
	rig->sweeping = true;
	rig->discovering = true;
}

static void land(struct rig *rig, struct rig_flight *flight)
{
	flight->flying = false;
	rig->nr_flying--;
	flight->q.complete(&flight->q);
}

/* As when the local port goes away, at any moment. */
void rig_stop(struct rig *rig)
{
	struct rig_flight *flight;

	ibf_sweep_stop(&rig->sweep);
	ibf_round_stop(&rig->round);
	for (flight = rig->flights; rig->nr_flying; flight++) {
		flight->q.result = IBF_UNSENT;
		if (flight->flying)
			land(rig, flight);
	}
	rig->sweeping = false;
	rig->counting = false;
	rig->urgent = false;
	rig->uncommitted = false;
}

static void note_end(struct rig *rig, const struct ibf_event *event,
		     const struct ibf_event_end *end)
{
	struct fake_node *node = fake_find(&rig->fake, end->guid);
	bool down = event->type == EVENT(LINK_DOWN) || event->type == EVENT(LINK_FLAP);

	if (!node)
		return;
	if (!ibf_event_is_link(event)) {
		node->events[event->type]++;
	} else if (end->port <= node->num_ports) {
		node->ports[end->port].events[event->type]++;
		node->ports[end->port].downs_told += down;
	}
}

static void note_event(struct rig *rig, const struct ibf_event *event)
{
	pr_debug("event %u: %s:%u %s:%u\n", event->type, event->node.desc, event->node.port,
		 event->peer.desc, event->peer.port);
	if (rig->nr_events < RIG_MAX_EVENTS)
		rig->events[rig->nr_events] = *event;
	rig->nr_events++;
	rig->told[event->type]++;
	note_end(rig, event, &event->node);
	note_end(rig, event, &event->peer);
}

void rig_commit(struct rig *rig, enum ibf_commit_kind kind)
{
	struct ibf_commit commit = {
		.kind = kind,
		.now = rig->now,
		.retain_s = rig->retain_s,
		.max_ports = rig->max_ports,
	};
	struct ibf_event *event, *next;
	struct ibf_node *node, *tmp;
	unsigned int rank;

	pr_debug("commit %u\n", kind);
	ibf_view_commit(&rig->topo, &commit);
	list_for_each_entry_safe(node, tmp, &rig->topo.unsynced, unsynced)
		list_del_init(&node->unsynced);
	ibf_topology_reap(&rig->topo);

	for (rank = 0; rank < IBF_RANKS; rank++) {
		list_for_each_entry_safe(event, next, &commit.events[rank], entry) {
			note_event(rig, event);
			kfree(event);
		}
	}
	rig->changed |= commit.changed;
	rig->nodes_lost += commit.nodes_lost;
	rig->urgent = false;
	rig->uncommitted = rig->sweep.nr_due;
	verify_commit(rig);
}

void rig_begin_sweep(struct rig *rig, struct ibf_refresh refresh)
{
	pr_debug("sweep %llx\n", refresh.span);
	ibf_sweep_begin(&rig->sweep, &refresh);
	rig->sweeping = true;
}

void rig_begin_round(struct rig *rig, struct ibf_refresh refresh)
{
	pr_debug("round %llx\n", refresh.span);
	fake_survey(&rig->fake);
	ibf_round_begin(&rig->round, &refresh);
	rig->counting = true;
}

void rig_trap(struct rig *rig, const struct fake_node *node)
{
	struct ibf_sa_message msg = {
		.kind = IBF_SA_REPORT, .trap = IBF_TRAP_LINK_STATE, .lid = node->ports[0].lid,
	};

	if (fake_is_switch(node))
		ibf_hint_trap(&rig->sweep, &msg);
}

static bool fill_query(struct rig *rig, struct ibf_query *q)
{
	bool round_first = rig->counting && rig_one_in(rig, 2);

	if (ibf_sweep_next(&rig->sweep, q, true))
		return true;
	if (!round_first && ibf_sweep_next(&rig->sweep, q, false))
		return true;
	if (rig->counting &&
	    (ibf_round_next_smp(&rig->round, q) || ibf_round_next_pma(&rig->round, q)))
		return true;
	return round_first && ibf_sweep_next(&rig->sweep, q, false);
}

static bool send_one(struct rig *rig)
{
	struct rig_flight *flight = rig->flights;
	unsigned int i, to_node = 0;

	if (rig->nr_flying >= rig->window || rig->sweep.blind)
		return false;
	while (flight->flying)
		flight++;
	memset(&flight->q, 0, offsetof(struct ibf_query, reply));
	if (!fill_query(rig, &flight->q))
		return false;

	flight->flying = true;
	flight->answered = false;
	rig->nr_flying++;
	rig->pmas += flight->q.channel == IBF_PMA;
	rig->smps += flight->q.channel != IBF_PMA;

	for (i = 0; flight->q.node && i < rig->window; i++)
		to_node += rig->flights[i].flying && rig->flights[i].q.node == flight->q.node;
	CHECK(rig, to_node <= 2 && flight->q.route.hops <= 63, "%u queries to a node at %u hops",
	      to_node, flight->q.route.hops);
	return true;
}

static void answer(struct rig *rig, struct ibf_query *q)
{
	struct fake_node *node;

	ibf_wire_encode(q, rig->smps + rig->pmas, 0, q->reply);
	CHECK(rig, q->reply[3] == 0x01, "method %#x is no Get", q->reply[3]);
	node = fake_answer(&rig->fake, q->reply, q->to.lid, q->to.qpn);
	if (node && (!rig->tamper || rig->tamper(rig, q)))
		q->result = ibf_wire_check(q);
	else
		q->result = IBF_TIMEOUT;

	rig->timeouts += q->result == IBF_TIMEOUT;
	rig->misdirected += node && q->node && q->node->info.guid != node->guid;
	pr_debug("%*phD attribute %#x port %u: %s gives %u\n", q->route.hops, q->route.path,
		 q->attr, q->port, node ? node->desc : "nobody", q->result);
}

/* A query is answered at one moment and completed at another; a timeout takes longer. */
static void deliver_one(struct rig *rig)
{
	struct rig_flight *flight = rig->flights;
	unsigned int skip = rig_below(rig, rig->nr_flying);

	while (!flight->flying || skip--)
		flight++;
	if (!flight->answered)
		answer(rig, &flight->q);
	flight->answered = true;
	if (rig->nr_flying == 1 || (flight->q.result == IBF_TIMEOUT ? rig_one_in(rig, 8) :
								      !rig_one_in(rig, 4)))
		land(rig, flight);
}

static bool try_commit(struct rig *rig)
{
	if (rig->sweep.nr_urgent && rig->urgent && rig->impatient && rig_one_in(rig, 8)) {
		ibf_sweep_defer_new(&rig->sweep);
		return !rig->sweep.nr_urgent;
	}
	if (rig->sweep.nr_urgent)
		return false;
	if (rig->sweeping && !rig->sweep.nr_due) {
		rig_commit(rig, rig->swept ? IBF_COMMIT_WHOLE : IBF_COMMIT_FIRST);
		rig->swept = true;
		rig->sweeping = false;
		rig->discovering = false;
		return true;
	}
	if (!rig->urgent && !(rig->uncommitted && !rig->sweep.nr_due))
		return false;
	rig_commit(rig, IBF_COMMIT_PARTIAL);
	return true;
}

static bool try_hints(struct rig *rig)
{
	if (!list_empty(&rig->sweep.hints[true]) && !rig->discovering &&
	    (!rig->nr_flying || rig_one_in(rig, 4))) {
		ibf_hint_admit(&rig->sweep, true);
		rig->urgent = true;
		return true;
	}
	if (list_empty(&rig->sweep.hints[false]) || rig->counting || rig->sweep.nr_due)
		return false;
	ibf_hint_admit(&rig->sweep, false);
	rig->uncommitted = true;
	return true;
}

static bool try_end_round(struct rig *rig)
{
	if (!rig->counting || !ibf_round_is_done(&rig->round))
		return false;
	rig->counting = false;
	return true;
}

/* Returns false when nothing is left to do, or the local port has proved useless. */
bool rig_step(struct rig *rig)
{
	CHECK(rig, ++rig->steps < MAX_STEPS, "the work does not end");
	rig->sweep.max_ports = rig->max_ports;
	while (send_one(rig))
		;
	if (rig->sweep.blind)
		return false;
	if (ibf_sweep_settle(&rig->sweep) || try_commit(rig) || try_hints(rig) ||
	    try_end_round(rig))
		return true;
	if (rig->nr_flying) {
		deliver_one(rig);
		return true;
	}

	if (!rig->sweep.nr_due && !rig->counting)
		return false;
	CHECK(rig, rig->starving, "%u nodes are due, but nothing is sent", rig->sweep.nr_due);
	return true;
}

/* Goes some way, perhaps none. */
void rig_steps(struct rig *rig, unsigned int most)
{
	unsigned int steps = rig_below(rig, most);

	while (steps-- && rig_step(rig))
		;
}

void rig_run(struct rig *rig)
{
	while (rig_step(rig))
		cond_resched();
	rig->steps = 0;
	if (!rig->sweep.blind)
		verify_idle(rig);
}

void rig_discover(struct rig *rig, struct fake_port *root)
{
	rig_clear(rig);
	rig_start(rig, root);
	rig_run(rig);
}

void rig_sweep(struct rig *rig, struct ibf_refresh refresh)
{
	rig_clear(rig);
	rig_begin_sweep(rig, refresh);
	rig_run(rig);
}

/* With whatever the round makes the sweep look at. */
void rig_round(struct rig *rig, struct ibf_refresh refresh)
{
	rig_clear(rig);
	rig_begin_round(rig, refresh);
	rig_run(rig);
}

MODULE_DESCRIPTION("KUnit tests of ib_fabric");
MODULE_LICENSE("GPL");
