// SPDX-License-Identifier: GPL-2.0
/* Properties on random fabrics that fall silent, lie, or outgrow what the module may keep. */
#include <linux/sched.h>

#include "rig.h"

#define EPISODES	6
#define ANY_CHANGE	(CHANGE_PULL | CHANGE_PLUG | CHANGE_RATE | CHANGE_RECABLE | CHANGE_TRAPS)

static unsigned int link_events(const struct rig *rig)
{
	return rig->nr_events - rig->told[EVENT(NODE_LOST)] - rig->told[EVENT(NODE_FOUND)];
}

static unsigned int fake_ports(const struct rig *rig)
{
	struct fake_node *node;
	unsigned int i, ports = 0;

	fake_for_each_node(node, &rig->fake, i)
		ports += node->num_ports + 1;
	return ports;
}

static bool lose_some(struct rig *rig, struct ibf_query *q)
{
	if (!rig->budget || !q->route.hops || !rig_one_in(rig, 20))
		return true;
	rig->budget--;
	return false;
}

/* Even a query that fails in all its tries. */
static void one_lost_query_raises_no_event(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, false));
		rig->tamper = lose_some;
		for (episode = 0; episode < EPISODES; episode++) {
			rig->budget = 1;
			rig_sweep(rig, rig_one_in(rig, 2) ? RIG_REFRESH : RIG_QUIET);
			CHECK(rig, !rig->nr_events && !rig_is_blind(rig), "in the loss");
			rig->budget = 0;
			rig_sweep(rig, RIG_QUIET);
			CHECK(rig, !rig->nr_events, "after the loss");
			verify_healthy(rig);
		}
	}
}

static void toggle_silence(struct rig *rig)
{
	struct fake_port *port = random_port(rig), *root = rig->fake.root;

	/* Silence that close is taken for a failure of the local port. */
	if (rig_one_in(rig, 2) && port != root)
		port->deaf = !port->deaf;
	else if (port->node != root->node && port->node != root->peer->node)
		port->node->silent = !port->node->silent;
	pr_debug("%s:%u: deaf %d, silent %d\n", port->node->desc, port->num, port->deaf,
		 port->node->silent);
}

static void end_silence(struct rig *rig)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i) {
		node->silent = false;
		fake_for_each_port(port, node)
			port->deaf = false;
	}
}

/* A node is lost only when no route reaches it. */
static void silence_is_never_down(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode, i;
	struct fake_node *node;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, true));
		for (episode = 0; episode < EPISODES; episode++) {
			fake_survey(&rig->fake);
			fake_for_each_node(node, &rig->fake, i)
				node->was_reachable = node->hops >= 0;
			for (i = 1 + rig_below(rig, 3); i; i--)
				toggle_silence(rig);

			rig_sweep(rig, RIG_REFRESH);
			verify_views(rig);
			CHECK(rig, !link_events(rig), "silence raised a link event");
			fake_for_each_node(node, &rig->fake, i)
				CHECK(rig, node->events[EVENT(NODE_LOST)] ==
				      (node->was_reachable && node->hops < 0), "%s", node->desc);
		}
		end_silence(rig);
		rig_sweep(rig, RIG_REFRESH);
		verify_healthy(rig);
		CHECK(rig, rig->nr_events == rig->told[EVENT(NODE_FOUND)], "a false event");
	}
}

/* Commits that traps force in between must not give up on a node that has another route. */
static void silence_during_traps_loses_no_other_node(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *node;
	unsigned int i;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, true));
		rig_begin_sweep(rig, RIG_QUIET);
		for (i = 0; i < 4; i++) {
			struct fake_port *port = random_port(rig);

			port->deaf |= port != rig->fake.root;
			random_change(rig, CHANGE_PULL | CHANGE_TRAPS);
			rig_steps(rig, 40);
		}
		rig_run(rig);
		rig_begin_sweep(rig, RIG_REFRESH);
		rig_run(rig);

		verify_views(rig);
		fake_for_each_node(node, &rig->fake, i)
			CHECK(rig, !node->events[EVENT(NODE_FOUND)], "%s was lost", node->desc);
	}
}

static struct fake_port *random_standby(struct rig *rig)
{
	unsigned int tries;

	fake_survey(&rig->fake);
	for (tries = 0; tries < 20; tries++) {
		struct fake_port *port = random_port(rig);

		if (port->node->type == IB_FABRIC_NODE_CA && fake_is_reached(&rig->fake, port))
			return port;
	}
	return rig->fake.root;
}

static void a_standby_takes_over_without_events(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, false));
		for (episode = 0; episode < EPISODES; episode++) {
			rig_begin_sweep(rig, rig_one_in(rig, 2) ? RIG_REFRESH : RIG_QUIET);
			rig_begin_round(rig, RIG_QUIET);
			rig_steps(rig, 100);
			rig_stop(rig);
			if (rig_one_in(rig, 2))
				ibf_schedule_go_offline(&rig->schedule);
			rig_start(rig, random_standby(rig));
			rig_run(rig);
			verify_healthy(rig);
			CHECK(rig, !rig->nr_events, "%u events", rig->nr_events);
		}
	}
}

static void set_busy(struct rig *rig, unsigned int one_in)
{
	struct fake_node *node;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i)
		node->busy = one_in && node != rig->fake.root->node && rig_one_in(rig, one_in);
}

/* Not even after a new start, when no link is believed any more. */
static void busy_nodes_are_not_lost(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, false));
		for (episode = 0; episode < EPISODES; episode++) {
			if (rig_one_in(rig, 2)) {
				rig_stop(rig);
				rig_start(rig, random_standby(rig));
			} else {
				rig_begin_sweep(rig, episode % 2 ? RIG_REFRESH : RIG_QUIET);
			}
			set_busy(rig, 0);
			rig_steps(rig, 30);
			set_busy(rig, 3);
			rig_run(rig);
			CHECK(rig, !rig->nr_events && !rig_is_blind(rig), "%u events",
			      rig->nr_events);
		}
		set_busy(rig, 0);
		rig_sweep(rig, RIG_REFRESH);
		verify_healthy(rig);
		CHECK(rig, !rig->nr_events, "%u events afterwards", rig->nr_events);
	}
}

/* Returns a new node with the GUID of @known, on a port that visits reach; or NULL. */
static struct fake_node *add_twin(struct rig *rig, const struct fake_port *known)
{
	struct fake_port *port = random_port(rig);
	struct fake_node *twin;

	if (port->peer || !fake_is_visited(&rig->fake, port) || !known->peer ||
	    !fake_is_reached(&rig->fake, known))
		return NULL;
	twin = rig_add(rig, known->node->type, known->node->num_ports + rig_one_in(rig, 3));
	twin->guid = known->node->guid;
	fake_plug(port, &twin->ports[known->num], ACTIVE);
	return twin;
}

static void a_twin_displaces_nobody(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *twin;
	struct fake_port *known;
	unsigned int i;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, true));
		fake_survey(&rig->fake);
		for (i = 0, twin = NULL; i < 100 && !twin; i++) {
			known = random_port(rig);
			twin = add_twin(rig, known);
		}
		if (!twin)
			continue;

		for (i = 0; i < EPISODES; i++) {
			if (i == EPISODES - 1) {
				rig_stop(rig);
				rig_discover(rig, rig->fake.root);
			} else {
				rig_sweep(rig, i % 2 ? RIG_REFRESH : RIG_QUIET);
			}
			CHECK(rig, rig_node(rig, twin)->view.facts.conflict, "sweep %u", i);
			CHECK(rig, rig_port(rig, known)->view.facts.peer ==
			      &rig_port(rig, known->peer)->view, "sweep %u", i);
			CHECK(rig, rig->nr_events == rig->told[EVENT(LINK_UP)], "sweep %u", i);
		}
		fake_kill(twin);
		twin->guid = 1;
		rig_sweep(rig, RIG_QUIET);
		verify_healthy(rig);
	}
}

static void lie_about_identity(struct rig *rig, u8 *data)
{
	switch (rig_below(rig, 6)) {
	case 0:
		fake_node_info(random_port(rig), data);
		break;
	case 1:
		put_unaligned_be64(random_port(rig)->node->guid, data + 12);
		break;
	case 2:
		put_unaligned_be32(prandom_u32_state(&rig->random), data + 12);
		break;
	case 3:
		data[2] = rig_below(rig, 5);
		break;
	case 4:
		data[3] = rig_one_in(rig, 8) ? rig_below(rig, 256) : rig_below(rig, 9);
		break;
	default:
		data[36] = rig_below(rig, 9);
	}
}

/* One reply in @rig->budget is false. */
static bool lie(struct rig *rig, struct ibf_query *q)
{
	u8 *data = q->reply + IBF_DATA_OFFSET;

	/* Lies of the local port only end the run early. */
	if (!rig_one_in(rig, rig->budget) ||
	    (ibf_attr_is_directed(q->attr) && !q->route.hops && !rig_one_in(rig, 8)))
		return true;

	q->retried = rig_one_in(rig, 4);
	switch (rig_below(rig, 8)) {
	case 0:
		return false;
	case 1:
		q->reply[5] = rig_below(rig, 32);
		break;
	case 2:
		q->reply[rig_below(rig, 128)] = rig_below(rig, 256);
		break;
	case 3:
		prandom_bytes_state(&rig->random, data, IBF_MAD_SIZE - IBF_DATA_OFFSET);
		break;
	default:
		if (ibf_smp_is_node_info(q->attr))
			lie_about_identity(rig, data);
		else
			data[32] = (data[32] & 0xf0) | rig_below(rig, 6);
	}
	return true;
}

static void restart_if_blind(struct rig *rig)
{
	if (!rig_is_blind(rig))
		return;
	rig_stop(rig);
	if (rig_one_in(rig, 2))
		ibf_schedule_go_offline(&rig->schedule);
	rig_start(rig, rig->fake.root);
}

/* In the middle of whatever is under way. What is not lost or down is refused. */
static void retire_at_random(struct rig *rig)
{
	struct fake_node *node;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i)
		ibf_schedule_retire(&rig->schedule, node->guid, rig_below(rig, 4));
}

static void run_hostile_episode(struct rig *rig)
{
	rig_clear(rig);
	if (!rig->schedule.progress.sweep.running) {
		rig_begin_sweep(rig, rig_one_in(rig, 2) ? RIG_REFRESH : RIG_QUIET);
		rig_begin_round(rig, RIG_QUIET);
	}
	rig_steps(rig, 100);
	random_change(rig, ANY_CHANGE);
	retire_at_random(rig);
	rig_run(rig);
	CHECK(rig, rig->smps + rig->pmas <= 100 * rig->config.max_ports, "%u queries", rig->smps);
	CHECK(rig, rig_is_blind(rig) || rig->topo->nr_ports <= rig->config.max_ports + 1,
	      "%u ports", rig->topo->nr_ports);
	rig_wait(rig, 10000);
	restart_if_blind(rig);
}

/* Every step and commit checks the invariants. When the lies end, so does their effect. */
static void hostile_replies_leave_the_invariants_whole(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode, i;
	struct fake_node *node;

	for_each_seed(rig) {
		rig_start(rig, random_fabric(rig, false));
		fake_for_each_node(node, &rig->fake, i)
			fake_offer_phy(node);
		rig->config.max_ports = fake_ports(rig) + rig_below(rig, 300);
		rig->config.retain_s = rig_one_in(rig, 2) ? 15 : 1000;
		if (rig_one_in(rig, 2))
			rig_run(rig);
		rig->tamper = lie;
		rig->impatient = rig_one_in(rig, 4);
		rig->budget = 2 + rig_below(rig, 30);
		for (episode = 0; episode < EPISODES; episode++)
			run_hostile_episode(rig);

		rig->tamper = NULL;
		rig->config.max_ports = 131072;
		rig_run(rig);
		/* A node of a false shape is lost in one sweep, and replaced in the next. */
		for (episode = 0; episode < 3; episode++) {
			rig_sweep(rig, RIG_REFRESH);
			restart_if_blind(rig);
			rig_run(rig);
		}
		verify_healthy(rig);
	}
}

static void known_nodes_keep_their_place(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode;

	for_each_seed(rig) {
		rig_start(rig, random_fabric(rig, true));
		rig->config.max_ports = 1 + rig_below(rig, fake_ports(rig));
		rig_run(rig);
		for (episode = 0; episode < EPISODES; episode++) {
			random_change(rig,
				      episode % 3 ? CHANGE_PLUG | CHANGE_RECABLE : CHANGE_PULL);
			rig_sweep(rig, rig_one_in(rig, 2) ? RIG_REFRESH : RIG_QUIET);
			CHECK(rig, rig->topo->nr_ports <= rig->config.max_ports, "%u ports",
			      rig->topo->nr_ports);
			CHECK(rig, !(episode % 3) || !rig->nodes_lost, "a node made way");
		}
		rig->config.max_ports = 131072;
		rig_sweep(rig, RIG_QUIET);
		verify_healthy(rig);
	}
}

static bool allocations_can_fail(void)
{
	void *probe;

	current->fail_nth = 1;
	probe = kmalloc(1, GFP_KERNEL | __GFP_NOWARN);
	current->fail_nth = 0;
	kfree(probe);
	return !probe;
}

static void starve(struct rig *rig)
{
	rig->starving = true;
	do {
		if (!current->fail_nth)
			current->fail_nth = 1 + rig_below(rig, 24);
	} while (rig_step(rig));
	current->fail_nth = 0;
	rig->starving = false;
	rig_run(rig);
}

/* Lack of memory may cost an event, but must not look like a change of the fabric. */
static void failed_allocations_only_delay(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode;

	if (!allocations_can_fail())
		kunit_skip(test, "needs failslab with ignore-gfp-wait off");

	for_each_seed(rig) {
		rig_start(rig, random_fabric(rig, false));
		starve(rig);
		for (episode = 0; episode < EPISODES; episode++) {
			random_change(rig, CHANGE_PLUG | CHANGE_RECABLE);
			rig_begin_sweep(rig, RIG_QUIET);
			rig_begin_round(rig, RIG_QUIET);
			starve(rig);
		}
		CHECK(rig, !rig->nodes_lost && !rig->told[EVENT(LINK_DOWN)], "a false event");
		rig_sweep(rig, RIG_QUIET);
		verify_healthy(rig);
	}
}

static void swap_lids(struct rig *rig)
{
	struct fake_port *a = random_port(rig), *b = random_port(rig);

	a = &a->node->ports[fake_end_port(a)->num];
	b = &b->node->ports[fake_end_port(b)->num];
	swap(a->lid, b->lid);
}

static unsigned int verify_counters(struct rig *rig)
{
	unsigned int read = 0;
	struct ibf_node *node;
	struct ibf_port *port;

	ibf_for_each_node_from(node, rig->topo, 0) {
		struct fake_node *real = fake_find(&rig->fake, node->info.guid);

		ibf_for_each_port(port, node) {
			if (!port->view.counters.read_at)
				continue;
			CHECK(rig, port->view.counters.reading.value[IB_FABRIC_COUNTER_XMIT_DATA] ==
			      real->ports[port->num].xmit_data, "%s:%u", real->desc, port->num);
			read += port->view.counters.status == IB_FABRIC_PMA_OK;
		}
	}
	return read;
}

static void counters_stay_with_their_port_as_lids_move(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int episode, read;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, false));
		rig_round(rig, RIG_QUIET);
		read = verify_counters(rig);
		CHECK(rig, read >= 2 && !rig->schedule.round.failures, "%u ports were read", read);
		for (episode = 0; episode < EPISODES; episode++) {
			rig_begin_round(rig, RIG_REFRESH);
			rig_steps(rig, 100);
			swap_lids(rig);
			rig_run(rig);
			verify_counters(rig);
			CHECK(rig, !rig->nr_events, "%u events", rig->nr_events);
			/* A LID that leaves and returns within one job cannot be caught. */
			rig_sweep(rig, RIG_REFRESH);
		}
		rig_round(rig, RIG_REFRESH);
		verify_healthy(rig);
		CHECK(rig, verify_counters(rig) == read, "some ports are no longer read");
	}
}

static struct kunit_case faults_cases[] = {
	KUNIT_CASE_SLOW(one_lost_query_raises_no_event),
	KUNIT_CASE_SLOW(silence_is_never_down),
	KUNIT_CASE_SLOW(silence_during_traps_loses_no_other_node),
	KUNIT_CASE_SLOW(a_standby_takes_over_without_events),
	KUNIT_CASE_SLOW(busy_nodes_are_not_lost),
	KUNIT_CASE_SLOW(a_twin_displaces_nobody),
	KUNIT_CASE_SLOW(hostile_replies_leave_the_invariants_whole),
	KUNIT_CASE_SLOW(known_nodes_keep_their_place),
	KUNIT_CASE_SLOW(failed_allocations_only_delay),
	KUNIT_CASE_SLOW(counters_stay_with_their_port_as_lids_move),
	{}
};

RIG_SUITE(faults, faults_cases);
