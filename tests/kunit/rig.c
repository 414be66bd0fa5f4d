// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "discover/publish.h"
#include "rig.h"

/* Far more than any fabric here needs: what passes it would never end. */
#define MAX_STEPS	400000

#define to_rig(s)	container_of(s, struct rig, schedule)

int rig_suite_init(struct kunit_suite *suite)
{
	return ibf_topology_cache_init();
}

/* The allocator warns if a port is left. */
void rig_suite_exit(struct kunit_suite *suite)
{
	ibf_topology_cache_exit();
}

static void note_end(struct rig *rig, const struct ibf_event *event,
		     const struct ibf_event_end *end)
{
	struct fake_node *node = fake_find(&rig->fake, end->guid);
	u32 downs = event->type == EVENT(LINK_FLAP) ? event->count :
		    event->type == EVENT(LINK_DOWN);

	if (!node)
		return;
	if (!ibf_event_is_link(event)) {
		node->events[event->type]++;
	} else if (end->port <= node->num_ports) {
		node->ports[end->port].events[event->type]++;
		node->ports[end->port].downs_told += downs;
	}
}

static struct fake_port *port_at(struct rig *rig, const struct ibf_event_end *end)
{
	struct fake_node *node = fake_find(&rig->fake, end->guid);

	return node && end->port <= node->num_ports ? &node->ports[end->port] : NULL;
}

/* A cable that came and went unseen can only be told as the port's last known one. */
static void share_flaps(struct rig *rig, const struct ibf_event *event)
{
	struct fake_port *a = port_at(rig, &event->node), *b = port_at(rig, &event->peer);
	struct fake_port *counted, *other;

	if (event->type != EVENT(LINK_FLAP) || !a || !b)
		return;
	counted = a->downs_told <= a->downs ? a : b;
	other = counted == a ? b : a;
	if (counted->recabled && counted->downs_told <= counted->downs)
		other->downs = max(other->downs, other->downs_told);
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
	share_flaps(rig, event);
}

static ktime_t monotonic_time(struct ibf_schedule *s)
{
	return to_rig(s)->now;
}

static u64 time_of_day(struct ibf_schedule *s)
{
	return to_rig(s)->boot_ms + ktime_to_ms(to_rig(s)->now);
}

static u32 random_number(struct ibf_schedule *s)
{
	return prandom_u32_state(&to_rig(s)->random);
}

static bool is_dying(struct ibf_schedule *s)
{
	return false;
}

static void drop_dirs(struct ibf_schedule *s, const struct ibf_node_view *node)
{
	CHECK(to_rig(s), ibf_view_find(&s->topo.view, node->facts.info.guid) != node,
	      "readers can find a node that is about to be freed");
}

/* This takes the module long, so readers see whatever is published now. */
static void sync_dirs(struct ibf_schedule *s)
{
	struct ibf_node *node, *tmp;

	verify_published(to_rig(s));
	list_for_each_entry_safe(node, tmp, &s->topo.unsynced, commit.unsynced)
		list_del_init(&node->commit.unsynced);
}

static void committed(struct ibf_schedule *s, struct ibf_commit *commit, bool was_away)
{
	struct rig *rig = to_rig(s);
	struct ibf_event *event, *tmp;

	pr_debug("commit %u\n", commit->kind);
	list_for_each_entry_safe(event, tmp, &commit->news.events, entry) {
		note_event(rig, event);
		kfree(event);
	}
	rig->changed |= commit->changed;
	rig->nodes_lost += commit->news.nodes_lost;
	verify_commit(rig);
}

static void nobody_waits(struct ibf_schedule *s)
{
}

static const struct ibf_schedule_ops ops = {
	.now		= monotonic_time,
	.unix_ms	= time_of_day,
	.random		= random_number,
	.is_dying	= is_dying,
	.drop_dirs	= drop_dirs,
	.sync_dirs	= sync_dirs,
	.committed	= committed,
	.round_ended	= nobody_waits,
	.rescanned	= nobody_waits,
};

static void set_up(struct rig *rig, struct kunit *test, u32 seed)
{
	memset(rig, 0, sizeof(*rig));
	rig->test = test;
	rig->seed = seed;
	prandom_seed_state(&rig->random, seed);
	rig->window = 8;
	rig->config.max_ports = 131072;
	rig->config.retain_s = 604800;
	rig->now = ktime_set(100, 0);
	rig->boot_ms = 1700000000000;
	rig->transport = rig_transport;
	rig->topo = &rig->schedule.topo;
	ibf_schedule_init(&rig->schedule, &ops, &rig->config);
}

static void tear_down(struct rig *rig)
{
	rig_stop(rig);
	ibf_topology_destroy(rig->topo);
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
	struct ibf_node *found = ibf_topology_find(rig->topo, node->guid);

	CHECK(rig, found && found->commit.shown, "%s is not shown", node->desc);
	return found;
}

struct ibf_port *rig_port(struct rig *rig, const struct fake_port *port)
{
	struct ibf_node *node = rig_node(rig, port->node);

	CHECK(rig, port->num <= node->info.num_ports && node->ports[port->num] &&
	      node->ports[port->num]->shown, "%s:%u is not shown", port->node->desc,
	      port->num);
	return node->ports[port->num];
}

void rig_start(struct rig *rig, struct fake_port *root)
{
	struct ibf_observer observer = { .port_guid = fake_port_guid(root) };
	struct ibf_node_info local;
	u8 data[64] = {};

	rig->fake.root = root;
	fake_node_info(root, data);
	KUNIT_ASSERT_TRUE(rig->test, ibf_smp_node_info(data, &local));
	ibf_stage_observer(rig->topo, &observer);
	CHECK(rig, !ibf_schedule_start(&rig->schedule, &rig->transport, &local), "no start");
}

/* As when the local port goes away, at any moment. */
void rig_stop(struct rig *rig)
{
	ibf_schedule_stop(&rig->schedule);
	rig_cancel_all(rig);
}

void rig_begin_sweep(struct rig *rig, unsigned int refresh_s)
{
	pr_debug("sweep %u\n", refresh_s);
	rig->config.refresh_interval_s = refresh_s;
	rig_wait(rig, 1);
	atomic64_set(&rig->schedule.sweep_after, rig->now);
	ibf_schedule_run(&rig->schedule);
}

/* As the timer begins one, with traps active and rounds on. There must have been a round. */
void rig_begin_timed_sweep(struct rig *rig)
{
	pr_debug("timed sweep\n");
	rig->schedule.gets_reports = true;
	rig->config.refresh_interval_s = RIG_QUIET;
	rig->config.counter_interval_ms = INT_MAX;
	rig->config.sweep_interval_ms = 10;
	rig_wait(rig, 20);
	ibf_schedule_run(&rig->schedule);
	rig->config.sweep_interval_ms = 0;
	rig->config.counter_interval_ms = 0;
}

void rig_begin_round(struct rig *rig, unsigned int refresh_s)
{
	pr_debug("round %u\n", refresh_s);
	fake_survey(&rig->fake);
	rig->config.refresh_interval_s = refresh_s;
	rig->config.counter_interval_ms = 10;
	rig_wait(rig, 20);
	ibf_schedule_run(&rig->schedule);
	rig->config.counter_interval_ms = 0;
}

void rig_trap(struct rig *rig, const struct fake_node *node)
{
	struct ibf_sa_message msg = {
		.kind = IBF_SA_REPORT, .trap = IBF_TRAP_LINK_STATE, .lid = node->ports[0].lid,
	};

	if (fake_is_switch(node))
		ibf_schedule_report(&rig->schedule, &msg);
}

/*
 * One step of the worker, and then a few answers, or else the time until it
 * wants the next. Returns false when it wants none, or the local port has proved useless.
 */
bool rig_step(struct rig *rig)
{
	struct ibf_schedule *s = &rig->schedule;
	ktime_t wake_at = ibf_schedule_run(s);

	CHECK(rig, ++rig->steps < MAX_STEPS, "the work does not end");
	if (rig_is_blind(rig))
		return false;
	if (rig_flying(rig)) {
		rig_wait(rig, rig->impatient && rig_one_in(rig, 4) ? 5000 : 1 + rig_below(rig, 8));
		do {
			rig_deliver_one(rig);
		} while (rig_flying(rig) && rig_one_in(rig, 3));
		return true;
	}

	CHECK(rig, rig->starving || !(s->sweep.nr_due || s->progress.round.running),
	      "%u nodes are due, but nothing is sent", s->sweep.nr_due);
	if (wake_at == KTIME_MAX)
		return false;
	CHECK(rig, wake_at > rig->now, "the worker would spin");
	rig->now = wake_at;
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
	if (!rig_is_blind(rig))
		verify_idle(rig);
}

void rig_discover(struct rig *rig, struct fake_port *root)
{
	rig_clear(rig);
	rig_start(rig, root);
	rig_run(rig);
}

void rig_sweep(struct rig *rig, unsigned int refresh_s)
{
	rig_clear(rig);
	rig_begin_sweep(rig, refresh_s);
	rig_run(rig);
}

/* With whatever the round makes the sweep look at. */
void rig_round(struct rig *rig, unsigned int refresh_s)
{
	rig_clear(rig);
	rig_begin_round(rig, refresh_s);
	rig_run(rig);
}

MODULE_DESCRIPTION("KUnit tests of ib_fabric");
MODULE_LICENSE("GPL");
