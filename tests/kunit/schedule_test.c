// SPDX-License-Identifier: GPL-2.0
/* What the scheduler begins when, on the rig's clock. */
#include "tree.h"

static const struct ibf_summary *summary_of(struct rig *rig)
{
	return &rig->topo->view.summary;
}

/* While a timer is on, there is always a next step. It may go past the end. */
static void run_for(struct rig *rig, u64 ms)
{
	ktime_t end = ktime_add_ms(rig->now, ms);

	while (rig->now < end && rig_step(rig))
		cond_resched();
	rig->steps = 0;
}

static void passes_pause_for_their_interval_within_a_tenth(struct kunit *test)
{
	struct rig *rig = test->priv;
	s64 pause, least = S64_MAX, most = 0;
	ktime_t ended;
	int i;

	tree_discover(rig);
	rig->config.refresh_interval_s = RIG_QUIET;
	rig->config.sweep_interval_ms = 10000;
	for (i = 0; i < 8; i++) {
		u64 generation = summary_of(rig)->sweep.generation;

		ended = rig->schedule.progress.sweep.ended;
		while (summary_of(rig)->sweep.generation == generation)
			rig_step(rig);
		pause = ktime_ms_delta(rig->schedule.progress.sweep.began, ended);
		least = min(least, pause);
		most = max(most, pause);
	}
	KUNIT_EXPECT_GE(test, least, 9000);
	KUNIT_EXPECT_LT(test, least, most);
	KUNIT_EXPECT_LE(test, most, 11000);
	KUNIT_EXPECT_EQ(test, summary_of(rig)->round.generation, 0);
}

static void the_refresh_comes_round_in_its_interval(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	unsigned int i, quiet = quiet_cost(rig), whole, sweeps;

	rig_sweep(rig, RIG_REFRESH);
	whole = rig->smps;
	for (i = 0; i < rig->fake.nr_nodes; i++)
		rig->fake.nodes[i]->desc[0] = 'N';
	P(t.host[3], 1)->lid = 77;

	rig_clear(rig);
	sweeps = summary_of(rig)->sweep.generation;
	rig->config.sweep_interval_ms = 10000;
	rig->config.refresh_interval_s = 300;
	run_for(rig, 300000);
	verify_healthy(rig);
	sweeps = summary_of(rig)->sweep.generation - sweeps;
	KUNIT_EXPECT_LE(test, rig->smps, sweeps * quiet + 2 * whole);
}

static void a_link_in_init_is_read_again(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	ktime_t activated;

	fake_pull(P(t.host[3], 1));
	fake_plug(P(t.host[3], 1), P(t.leaf[1], 2), INIT);
	rig_begin_sweep(rig, RIG_QUIET);
	run_for(rig, 700);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->state, INIT);

	activated = rig->now;
	fake_activate(P(t.host[3], 1));
	rig_run(rig);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_UP)], 1);
	KUNIT_EXPECT_LT(test, ktime_ms_delta(rig->now, activated), 2000);
}

static void a_link_that_stays_in_init_is_left_alone_after_25_s(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	ktime_t began = rig->now;

	fake_pull(P(t.host[3], 1));
	fake_plug(P(t.host[3], 1), P(t.leaf[1], 2), INIT);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, div_s64(ktime_ms_delta(rig->now, began) - 25000, 2000), 0);
}

static void a_flood_of_reports_ends_in_a_whole_sweep(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	unsigned int i;

	rig->config.refresh_interval_s = RIG_QUIET;
	for (i = 0; i < 1000; i++)
		rig_trap(rig, t.leaf[0]);
	fake_kill(t.host[3]);
	rig_trap(rig, t.leaf[1]);
	run_for(rig, 1000);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
	rig_run(rig);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, t.host[3]->events[EVENT(NODE_LOST)], 1);
}

static void expect_each_rescan_to_tell_its_flap(struct rig *rig, unsigned int sweep_interval_ms,
						bool reports)
{
	struct tree t = tree_discover(rig);
	s64 ticket;

	rig_round(rig, RIG_QUIET);
	rig->config.sweep_interval_ms = sweep_interval_ms;
	for (ticket = 1; ticket <= 20; ticket++) {
		rig_clear(rig);
		fake_flap(P(t.leaf[1], 2));
		atomic64_inc(&rig->schedule.rescan_asked);
		for (rig->steps = 0; atomic64_read(&rig->schedule.rescan_done) < ticket;) {
			if (reports && rig->schedule.progress.round.running && rig_one_in(rig, 8))
				rig_trap(rig, t.leaf[1]);
			rig_step(rig);
		}
		CHECK(rig, rig->told[EVENT(LINK_FLAP)] == 1, "rescan %lld", ticket);
	}
}

static void a_rescan_ends_when_its_flaps_are_told(struct kunit *test)
{
	expect_each_rescan_to_tell_its_flap(test->priv, 0, false);
}

static void a_rescan_waits_for_the_sweep_that_follows_up_its_flaps(struct kunit *test)
{
	expect_each_rescan_to_tell_its_flap(test->priv, 1, false);
}

static void a_rescan_waits_for_the_report_that_follows_up_its_flaps(struct kunit *test)
{
	expect_each_rescan_to_tell_its_flap(test->priv, 0, true);
}

static bool is_kept(struct rig *rig, const struct fake_node *node)
{
	rig_sweep(rig, RIG_QUIET);
	return ibf_view_find(&rig->topo->view, node->guid);
}

static void retain_s_counts_from_the_loss(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	time64_t seen = rig_unix_s(rig);

	rig->config.retain_s = 100;
	rig_wait(rig, 500000);
	fake_kill(t.host[3]);
	rig_trap(rig, t.leaf[1]);
	rig_run(rig);

	rig_wait(rig, 99000);
	KUNIT_ASSERT_TRUE(test, is_kept(rig, t.host[3]));
	KUNIT_EXPECT_EQ(test, ibf_view_last_seen(&rig_node(rig, t.host[3])->view), seen);
	KUNIT_EXPECT_EQ(test, ibf_view_last_seen(&rig_node(rig, t.host[2])->view), rig_unix_s(rig));
	KUNIT_EXPECT_PTR_EQ(test, facts_of(rig, P(t.leaf[1], 2))->peer,
			    &rig_port(rig, P(t.host[3], 1))->view);

	rig_wait(rig, 1000);
	KUNIT_EXPECT_FALSE(test, is_kept(rig, t.host[3]));
	KUNIT_EXPECT_NULL(test, facts_of(rig, P(t.leaf[1], 2))->peer);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
}

static void retain_s_ignores_the_time_of_day(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig->config.retain_s = 100;
	fake_kill(t.host[3]);
	KUNIT_EXPECT_TRUE(test, is_kept(rig, t.host[3]));
	rig->boot_ms += 1000000;
	KUNIT_EXPECT_TRUE(test, is_kept(rig, t.host[3]));
	rig->boot_ms -= 2000000;
	rig_wait(rig, 100000);
	KUNIT_EXPECT_FALSE(test, is_kept(rig, t.host[3]));
}

static void a_retired_node_goes_at_once_with_its_outages(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	const struct ibf_port_facts *facts = facts_of(rig, P(t.leaf[1], 2));

	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.host[3]->guid, 0), -EBUSY);
	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, 1, 0), -ENXIO);
	fake_kill(t.host[2]);
	rig_sweep(rig, RIG_QUIET);
	fake_kill(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, facts->link_down_count, 1);

	rig_clear(rig);
	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.host[3]->guid, 0), 0);
	rig_run(rig);
	KUNIT_EXPECT_NULL(test, ibf_view_find(&rig->topo->view, t.host[3]->guid));
	KUNIT_EXPECT_NULL(test, facts->peer);
	KUNIT_EXPECT_EQ(test, facts->link_down_count, 0);
	KUNIT_EXPECT_EQ(test, rig->nr_events + rig->smps, 0);
	KUNIT_EXPECT_TRUE(test, is_kept(rig, t.host[2]));
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 1))->link_down_count, 1);
}

static void a_retired_node_that_returns_first_is_kept(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_kill(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	fake_revive(t.host[3]);
	rig_begin_sweep(rig, RIG_QUIET);
	rig_step(rig);
	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.host[3]->guid, 0), 0);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 2))->link_down_count, 1);
	fake_kill(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_TRUE(test, is_kept(rig, t.host[3]));
}

static void a_retired_cable_leaves_both_ends(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.leaf[1]->guid, 3), -EBUSY);
	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.leaf[1]->guid, 6), -ENXIO);
	fake_pull(P(t.leaf[1], 3));
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, ibf_schedule_retire(&rig->schedule, t.leaf[1]->guid, 3), 0);
	rig_run(rig);
	KUNIT_EXPECT_NULL(test, facts_of(rig, P(t.leaf[1], 3))->peer);
	KUNIT_EXPECT_NULL(test, facts_of(rig, P(t.spine[0], 2))->peer);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.spine[0], 2))->link_down_count, 0);

	fake_plug(P(t.leaf[1], 3), P(t.spine[0], 2), ACTIVE);
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
}

static struct kunit_case schedule_cases[] = {
	KUNIT_CASE(passes_pause_for_their_interval_within_a_tenth),
	KUNIT_CASE_SLOW(the_refresh_comes_round_in_its_interval),
	KUNIT_CASE(a_link_in_init_is_read_again),
	KUNIT_CASE(a_link_that_stays_in_init_is_left_alone_after_25_s),
	KUNIT_CASE(a_flood_of_reports_ends_in_a_whole_sweep),
	KUNIT_CASE(a_rescan_ends_when_its_flaps_are_told),
	KUNIT_CASE(a_rescan_waits_for_the_sweep_that_follows_up_its_flaps),
	KUNIT_CASE(a_rescan_waits_for_the_report_that_follows_up_its_flaps),
	KUNIT_CASE(retain_s_counts_from_the_loss),
	KUNIT_CASE(retain_s_ignores_the_time_of_day),
	KUNIT_CASE(a_retired_node_goes_at_once_with_its_outages),
	KUNIT_CASE(a_retired_node_that_returns_first_is_kept),
	KUNIT_CASE(a_retired_cable_leaves_both_ends),
	{}
};

RIG_SUITE(schedule, schedule_cases);
