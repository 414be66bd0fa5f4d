// SPDX-License-Identifier: GPL-2.0
/* Slow and stalled switches: who is waited for, and who does not wait. */
#include "tree.h"

#define RADIX	64

/* host 0 - near - slow - far - host 2, by the slow switch's last port. Host 1 is at near. */
struct row {
	struct fake_node *near, *slow, *far, *host[3];
};

static struct row row_discover(struct rig *rig)
{
	struct row r;

	r.near = rig_add(rig, IB_FABRIC_NODE_SWITCH, 3);
	r.slow = add_behind(rig, P(r.near, 3), IB_FABRIC_NODE_SWITCH, RADIX);
	r.far = add_behind(rig, P(r.slow, RADIX), IB_FABRIC_NODE_SWITCH, 2);
	r.host[0] = add_behind(rig, P(r.near, 1), IB_FABRIC_NODE_CA, 1);
	r.host[1] = add_behind(rig, P(r.near, 2), IB_FABRIC_NODE_CA, 1);
	r.host[2] = add_behind(rig, P(r.far, 2), IB_FABRIC_NODE_CA, 1);
	r.slow->slow = true;
	rig_discover(rig, P(r.host[0], 1));
	rig_clear(rig);
	return r;
}

/* The loss is told while the slow switch has most of its ports still to be read. */
static void expect_early_loss(struct rig *rig, struct row *r, struct fake_node *host)
{
	while (!host->events[EVENT(NODE_LOST)] && rig_step(rig))
		;
	KUNIT_EXPECT_LT(rig->test, r->slow->mads, RADIX / 2);
	rig_run(rig);
	KUNIT_EXPECT_GT(rig->test, r->slow->mads, RADIX - 1);
	KUNIT_EXPECT_EQ(rig->test, rig->nr_events, 2);
	verify_views(rig);
}

static void its_report_holds_up_no_other(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct row r = row_discover(rig);

	fake_pull(P(r.host[1], 1));
	rig_trap(rig, r.slow);
	rig_trap(rig, r.near);
	expect_early_loss(rig, &r, r.host[1]);
}

static void the_way_through_it_is_read_first(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct row r = row_discover(rig);

	rig_begin_sweep(rig, RIG_QUIET);
	fake_pull(P(r.host[2], 1));
	rig_trap(rig, r.far);
	expect_early_loss(rig, &r, r.host[2]);
}

static void a_sweep_tells_what_it_found_elsewhere(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct row r = row_discover(rig);

	fake_pull(P(r.host[1], 1));
	rig_begin_sweep(rig, RIG_QUIET);
	expect_early_loss(rig, &r, r.host[1]);
}

static void its_reports_keep_no_pass_from_ending(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct row r = row_discover(rig);
	struct fake_node *host = add_behind(rig, P(r.slow, RADIX - 1), IB_FABRIC_NODE_CA, 1);
	int i;

	rig_sweep(rig, RIG_QUIET);
	rig_round(rig, RIG_QUIET);
	for (i = 0; i < 5; i++)
		fake_flap(P(host, 1));
	atomic64_set(&rig->schedule.rescan_asked, 1);
	for (i = 0; i < 1000 && !atomic64_read(&rig->schedule.rescan_done); i++) {
		rig_trap(rig, r.slow);
		rig_wait(rig, 100);
		rig_step(rig);
	}
	KUNIT_EXPECT_EQ(test, atomic64_read(&rig->schedule.rescan_done), 1);
	KUNIT_EXPECT_GE(test, facts_of(rig, P(host, 1))->link_down_count, 4);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(host, 1))->link_down_count, 5);
}

static const struct fake_node *stalled;

/* It answers nothing until a query waits long for it. */
static bool count_long_waits(struct rig *rig, struct ibf_query *q)
{
	rig->budget += q->lag_ms == IBF_MAX_LAG;
	return q->node != rig_node(rig, stalled) || rig->budget;
}

static void expect_waited_for(struct rig *rig, const struct fake_node *node, unsigned int refresh_s)
{
	stalled = node;
	rig->budget = 0;
	rig->tamper = count_long_waits;
	rig_sweep(rig, refresh_s);
	CHECK(rig, rig->budget == 1 && !rig->nr_events, "%u long waits, %u events", rig->budget,
	      rig->nr_events);
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
}

static void a_stalled_node_is_waited_for_on_its_last_way(struct kunit *test)
{
	struct rig *rig = test->priv;

	for_each_seed(rig) {
		struct tree t = tree_discover(rig);
		unsigned int i;

		expect_waited_for(rig, t.leaf[1], RIG_QUIET);
		/* Both spines look at once. */
		for (i = 0; i < 2; i++)
			rig_port(rig, P(t.spine[i], 2))->work.looked_last = false;
		expect_waited_for(rig, t.leaf[1], RIG_REFRESH);
		expect_waited_for(rig, t.host[3], RIG_REFRESH);
	}
}

static struct rig_flight *long_wait(struct rig *rig)
{
	unsigned int i;

	for (i = 0; i < RIG_FLIGHTS; i++)
		if (rig->flights[i].flying && rig->flights[i].q.lag_ms == IBF_MAX_LAG)
			return &rig->flights[i];
	return NULL;
}

static void no_commit_waits_for_a_stalled_switch(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct row r = row_discover(rig);

	r.slow->silent = true;
	fake_pull(P(r.host[1], 1));
	rig_trap(rig, r.near);
	rig_trap(rig, r.far);
	for (ibf_schedule_run(&rig->schedule); !long_wait(rig); ibf_schedule_run(&rig->schedule)) {
		KUNIT_ASSERT_TRUE(test, rig_flying(rig));
		rig_deliver_one(rig);
	}
	rig_wait(rig, 100);
	ibf_schedule_run(&rig->schedule);
	KUNIT_EXPECT_EQ(test, r.host[1]->events[EVENT(NODE_LOST)], 1);
	KUNIT_EXPECT_EQ(test, r.slow->events[EVENT(NODE_LOST)], 0);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, r.slow->events[EVENT(NODE_LOST)], 1);
}

static struct kunit_case slow_cases[] = {
	KUNIT_CASE(its_report_holds_up_no_other),
	KUNIT_CASE(the_way_through_it_is_read_first),
	KUNIT_CASE(a_sweep_tells_what_it_found_elsewhere),
	KUNIT_CASE(its_reports_keep_no_pass_from_ending),
	KUNIT_CASE(a_stalled_node_is_waited_for_on_its_last_way),
	KUNIT_CASE(no_commit_waits_for_a_stalled_switch),
	{}
};

RIG_SUITE(slow, slow_cases);
