// SPDX-License-Identifier: GPL-2.0
/* Each outage is counted once, whoever sees it, and a power cycle is not the cables' fault. */
#include "tree.h"
#include "wire/mad.h"

static void expect_count(struct rig *rig, const struct fake_port *port, u32 all, u32 with_switch)
{
	KUNIT_EXPECT_EQ(rig->test, facts_of(rig, port)->link_down_count, all);
	KUNIT_EXPECT_EQ(rig->test, facts_of(rig, port)->switch_down_count, with_switch);
}

static void flaps_after_an_outage_that_a_sweep_saw(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	int i;

	rig_round(rig, RIG_QUIET);
	fake_kill(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	fake_revive(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	for (i = 0; i < 20; i++)
		fake_flap(P(t.host[3], 1));
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->events[0].count, 20);
	expect_count(rig, P(t.leaf[1], 2), 21, 0);
	expect_count(rig, P(t.host[3], 1), 21, 0);
}

static void a_link_that_never_reaches_active_flaps(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);
	int i;

	fake_kill(t.host[3]);
	fake_plug(P(t.host[3], 1), P(t.leaf[1], 2), INIT);
	rig_discover(rig, P(t.host[0], 1));
	rig_round(rig, RIG_QUIET);
	for (i = 0; i < 40; i++) {
		fake_plug(P(t.host[3], 1), P(t.leaf[1], 2), INIT);
		fake_kill(t.host[3]);
		if (i % 16 == 0)
			rig_sweep(rig, RIG_QUIET);
	}
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_FLAP)], 1);
	expect_count(rig, P(t.leaf[1], 2), 40, 0);
}

static void bounce(struct fake_port *port, struct fake_node *host, int times)
{
	while (times--) {
		fake_plug(P(host, 1), port, INIT);
		fake_kill(host);
	}
}

static void a_link_that_is_only_ever_seen_training_flaps(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *host = rig_add(rig, IB_FABRIC_NODE_CA, 1);
	struct fake_port *port = P(t.leaf[1], 5);

	port->training = true;
	rig_sweep(rig, RIG_QUIET);
	port->training = false;
	rig_sweep(rig, RIG_QUIET);
	rig_round(rig, RIG_QUIET);
	bounce(port, host, 40);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_FLAP)], 1);
	expect_count(rig, port, 40, 0);
}

static void a_first_cable_that_no_read_ever_meets_flaps(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *host = rig_add(rig, IB_FABRIC_NODE_CA, 1);
	struct fake_port *port = P(t.leaf[1], 5);

	/* What it counted before we came is no news. */
	port->link_downed = 7;
	rig_round(rig, RIG_QUIET);
	rig_round(rig, RIG_REFRESH);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);

	bounce(port, host, 40);
	rig_round(rig, RIG_REFRESH);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_FLAP)], 1);
	expect_count(rig, port, 40, 0);

	/* From then on, each round reads it. */
	bounce(port, host, 3);
	rig_round(rig, RIG_QUIET);
	expect_count(rig, port, 43, 0);
}

static void an_outage_that_the_counter_misses_hides_no_flap(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_pull(P(t.leaf[1], 4));
	rig_sweep(rig, RIG_QUIET);
	fake_revive(t.leaf[1]);
	rig_sweep(rig, RIG_QUIET);
	rig_round(rig, RIG_QUIET);
	fake_flap(P(t.leaf[1], 4));
	rig_round(rig, RIG_QUIET);
	expect_count(rig, P(t.leaf[1], 4), 2, 0);
}

static void a_switch_boots_before_its_hosts(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	int cycle;

	rig_round(rig, RIG_QUIET);
	for (cycle = 1; cycle <= 3; cycle++) {
		fake_kill(t.leaf[1]);
		rig_sweep(rig, RIG_QUIET);
		rig_round(rig, RIG_QUIET);

		/* Its links bounce while it boots, and one host is quicker than the other. */
		fake_plug(P(t.leaf[1], 3), P(t.spine[0], 2), INIT);
		fake_flap(P(t.leaf[1], 3));
		fake_plug(P(t.leaf[1], 4), P(t.spine[1], 2), ACTIVE);
		fake_plug(P(t.leaf[1], 1), P(t.host[2], 1), INIT);
		rig_sweep(rig, RIG_QUIET);
		fake_activate(P(t.leaf[1], 1));
		fake_revive(t.host[3]);
		rig_begin_sweep(rig, RIG_QUIET);
		rig_run(rig);
		rig_begin_round(rig, RIG_QUIET);
		rig_run(rig);

		verify_healthy(rig);
		KUNIT_EXPECT_EQ(test, rig->events[0].type, EVENT(NODE_FOUND));
		KUNIT_EXPECT_EQ(test, rig->told[EVENT(NODE_FOUND)], 3);
		KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_UP)], 4);
		KUNIT_EXPECT_EQ(test, rig->nr_events, 7);
		expect_count(rig, P(t.leaf[1], 1), cycle, cycle);
		expect_count(rig, P(t.host[3], 1), cycle, cycle);
		expect_count(rig, P(t.spine[0], 2), cycle, cycle);
	}
}

static void go_offline_and_back(struct rig *rig)
{
	rig_stop(rig);
	ibf_schedule_go_offline(&rig->schedule);
	rig_discover(rig, rig->fake.root);
	rig_round(rig, RIG_QUIET);
}

static void the_local_link_flaps_only_if_it_fell_and_its_switch_stayed_on(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_port *port = P(t.leaf[0], 1);

	rig_round(rig, RIG_QUIET);
	go_offline_and_back(rig);
	expect_count(rig, port, 0, 0);

	/* The link trained twice while its switch booted. */
	fake_flap(port);
	port->xmit_data = 0;
	go_offline_and_back(rig);
	expect_count(rig, port, 0, 0);

	fake_flap(port);
	fake_flap(P(t.leaf[0], 2));
	go_offline_and_back(rig);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_FLAP)], 1);
	expect_count(rig, port, 1, 0);
	expect_count(rig, port->peer, 1, 0);
	expect_count(rig, P(t.leaf[0], 2), 0, 0);
}

/* One end is read three times on the way up, before the other stops reading down. */
static void a_cable_that_returns_is_no_duplicate_guid(struct kunit *test)
{
	static const u8 states[] = { INIT, IB_FABRIC_PORT_ARMED, ACTIVE };
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_port *port = P(t.leaf[1], 4);
	int i;

	fake_pull(port);
	rig_sweep(rig, RIG_QUIET);
	rig->stalls = IBF_SMP(PORT_INFO);
	rig->stalls_at = rig_node(rig, t.spine[1]);
	for (i = 0; i < ARRAY_SIZE(states); i++) {
		fake_plug(port, port->last_peer, states[i]);
		rig_trap(rig, t.leaf[1]);
		while (rig_port(rig, port)->info.state != states[i])
			rig_step(rig);
		KUNIT_EXPECT_NULL(test, rig_port(rig, port)->twin);
	}
	rig->stalls = NULL;
	rig_run(rig);
	verify_healthy(rig);
}

/* Whenever the far end is asked, the link is down; whenever the near end is, it is up. */
static bool dodge(struct rig *rig, struct ibf_query *q)
{
	struct fake_port *port = P(rig->fake.nodes[1], 4), *far = port->last_peer;

	if (rig->budget && q->node == rig_node(rig, far->node) && q->attr == IBF_SMP(PORT_INFO)) {
		rig->budget--;
		fake_pull(port);
		ibf_mad_encode(q, 0, 0, q->reply);
		fake_answer(&rig->fake, q->reply, q->to.lid, q->to.qpn);
		fake_plug(port, far, ACTIVE);
	}
	return true;
}

static void a_cable_that_dodges_each_read_keeps_its_ends_and_count(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_port *port = P(t.leaf[1], 4);

	rig_round(rig, RIG_QUIET);
	fake_pull(port);
	rig_sweep(rig, RIG_QUIET);
	fake_revive(t.leaf[1]);
	rig->tamper = dodge;
	rig->budget = 2;
	rig_trap(rig, t.leaf[1]);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, rig->budget, 0);

	fake_pull(port);
	rig_round(rig, RIG_QUIET);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_PTR_EQ(test, rig_port(rig, port)->peer, rig_port(rig, port->last_peer));
	KUNIT_EXPECT_FALSE(test, rig_node(rig, t.spine[1])->view.facts.conflict);
	expect_count(rig, port, 4, 0);
	expect_count(rig, port->last_peer, 4, 0);
}

static void shake(struct rig *rig, struct fake_port *port)
{
	if (!port->peer)
		fake_plug(port, port->last_peer, rig_one_in(rig, 2) ? INIT : ACTIVE);
	else if (port->state == INIT && rig_one_in(rig, 2))
		fake_activate(port);
	else
		fake_pull(port);
	if (rig_one_in(rig, 2))
		rig_trap(rig, port->node);
}

/* Two bad cables, which no switch depends on, while sweeps, rounds and traps run. */
static void every_outage_is_counted_once(struct kunit *test)
{
	struct rig *rig = test->priv;
	int i;

	for_each_seed(rig) {
		struct tree t = tree_discover(rig);
		struct fake_port *bad[] = { P(t.leaf[1], 2), P(t.leaf[1], 4) };

		rig_round(rig, RIG_QUIET);
		for (i = 0; i < 60; i++) {
			shake(rig, bad[rig_below(rig, 2)]);
			if (rig_one_in(rig, 6))
				rig_begin_sweep(rig, RIG_QUIET);
			if (rig_one_in(rig, 6))
				rig_begin_round(rig, RIG_QUIET);
			rig_steps(rig, 16);
		}
		rig_run(rig);
		rig_sweep(rig, RIG_QUIET);
		rig_round(rig, RIG_QUIET);
		for (i = 0; i < 2; i++) {
			u32 count = facts_of(rig, bad[i])->link_down_count;

			CHECK(rig, count == bad[i]->downs && count == bad[i]->downs_told,
			      "%u outages, %u counted, %u told", bad[i]->downs, count,
			      bad[i]->downs_told);
		}
	}
}

static struct kunit_case outage_cases[] = {
	KUNIT_CASE(flaps_after_an_outage_that_a_sweep_saw),
	KUNIT_CASE(a_link_that_never_reaches_active_flaps),
	KUNIT_CASE(a_link_that_is_only_ever_seen_training_flaps),
	KUNIT_CASE(a_first_cable_that_no_read_ever_meets_flaps),
	KUNIT_CASE(an_outage_that_the_counter_misses_hides_no_flap),
	KUNIT_CASE(a_switch_boots_before_its_hosts),
	KUNIT_CASE(the_local_link_flaps_only_if_it_fell_and_its_switch_stayed_on),
	KUNIT_CASE(a_cable_that_returns_is_no_duplicate_guid),
	KUNIT_CASE(a_cable_that_dodges_each_read_keeps_its_ends_and_count),
	KUNIT_CASE_SLOW(every_outage_is_counted_once),
	{}
};

RIG_SUITE(outage, outage_cases);
