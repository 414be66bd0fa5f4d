// SPDX-License-Identifier: GPL-2.0
/* Which ports a sweep leaves to the counters, and that it misses nothing by that. */
#include "tree.h"

/* The local port; the three ports that routes leave by; the NodeInfo of their two switches. */
#define LIGHT_COST	(2 + 3 + 2)

/* No route uses this link. */
#define SPARE(t)	P((t).leaf[1], 4)
/* And this one leads to host 2. */
#define TO_HOST(t)	P((t).leaf[1], 1)

static void timed_sweep(struct rig *rig)
{
	rig_clear(rig);
	rig_begin_timed_sweep(rig);
	rig_run(rig);
}

static struct tree settled_tree(struct rig *rig)
{
	struct tree t = tree_discover(rig);

	rig_round(rig, RIG_QUIET);
	timed_sweep(rig);
	timed_sweep(rig);
	KUNIT_ASSERT_EQ(rig->test, rig->smps, LIGHT_COST);
	return t;
}

/* As if someone had cleared link_downed at both ends since. */
static void shut_off(struct fake_port *port)
{
	fake_pull(port);
	port->link_downed--;
	port->last_peer->link_downed--;
}

static void expect_found(struct rig *rig)
{
	rig_round(rig, RIG_QUIET);
	timed_sweep(rig);
	verify_healthy(rig);
}

static void a_change_before_the_first_reading_is_found(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_pull(SPARE(t));
	expect_found(rig);
}

static void a_saturated_counter_is_not_trusted(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	SPARE(t)->link_downed = U8_MAX;
	SPARE(t)->peer->link_downed = U8_MAX;
	expect_found(rig);
	fake_pull(SPARE(t));
	timed_sweep(rig);
	verify_healthy(rig);
}

static void a_dead_pma_is_not_trusted(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	t.leaf[1]->pma = FAKE_PMA_SILENT;
	t.spine[1]->pma = FAKE_PMA_REFUSES;
	expect_found(rig);
	fake_pull(SPARE(t));
	timed_sweep(rig);
	verify_healthy(rig);
}

static void a_reset_hides_no_outage(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	shut_off(SPARE(t));
	SPARE(t)->xmit_data = 0;
	expect_found(rig);
}

/* The two links had nothing to clear, so only a third port shows that it was done. */
static void clearing_the_fabric_hides_no_change(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	P(t.leaf[0], 2)->recoveries = 1;
	expect_found(rig);
	fake_pull(SPARE(t));
	fake_retrain(TO_HOST(t), IB_FABRIC_WIDTH_1X, IB_FABRIC_SPEED_EDR);
	fake_clear_errors(&rig->fake);
	expect_found(rig);
	timed_sweep(rig);
	KUNIT_EXPECT_LT(test, rig->smps, quiet_cost(rig));
}

static void a_reset_of_traffic_or_of_a_host_is_no_clearing(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	P(t.host[2], 1)->recoveries = 1;
	expect_found(rig);
	SPARE(t)->xmit_data = 0;
	P(t.host[2], 1)->recoveries = 0;
	expect_found(rig);
	KUNIT_EXPECT_LT(test, rig->smps, quiet_cost(rig));
}

static void a_link_that_falls_idle_is_read(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	SPARE(t)->rcv_packets += 100;
	rig_round(rig, RIG_QUIET);
	timed_sweep(rig);
	KUNIT_EXPECT_EQ(test, rig->smps, LIGHT_COST);
	shut_off(SPARE(t));
	expect_found(rig);
}

static void a_first_cable_is_found_by_the_refresh(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);
	ktime_t end = ktime_add_ms(rig->now, 300000);

	add_behind(rig, P(t.leaf[1], 5), IB_FABRIC_NODE_CA, 1);
	rig->config.refresh_interval_s = 300;
	rig->config.sweep_interval_ms = 10000;
	rig->config.counter_interval_ms = 10000;
	while (rig->now < end && rig_step(rig))
		fake_survey(&rig->fake);
	verify_healthy(rig);
}

static void a_link_that_was_down_at_the_start_is_read(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	fake_pull(SPARE(t));
	rig_discover(rig, P(t.host[0], 1));
	expect_found(rig);
	fake_revive(t.leaf[1]);
	expect_found(rig);
}

/* The module has never seen host 2, as its link was down at the start. */
static struct tree tree_without_a_host(struct rig *rig, enum fake_pma pma)
{
	struct tree t = tree_build(rig);

	fake_pull(TO_HOST(t));
	t.leaf[1]->pma = pma;
	rig_discover(rig, P(t.host[0], 1));
	expect_found(rig);
	expect_found(rig);
	return t;
}

static void a_cleared_counter_does_not_forget_such_a_link(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_without_a_host(rig, FAKE_PMA_WORKS);

	/* Its errors are those of a cable that we never knew. */
	KUNIT_EXPECT_EQ(test, rig_port(rig, TO_HOST(t))->view.counters.read_at, 0);
	TO_HOST(t)->link_downed = 0;
	rig_round(rig, RIG_REFRESH);
	fake_revive(t.leaf[1]);
	expect_found(rig);
}

static void the_flaps_of_such_a_link_are_counted(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_without_a_host(rig, FAKE_PMA_WORKS);

	fake_revive(t.leaf[1]);
	fake_pull(TO_HOST(t));
	expect_found(rig);
	KUNIT_EXPECT_EQ(test, facts_of(rig, TO_HOST(t))->link_down_count, 1);
}

static void a_port_whose_past_cannot_be_read_is_read(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_without_a_host(rig, FAKE_PMA_CABLED_ONLY);

	fake_revive(t.leaf[1]);
	expect_found(rig);
}

static void a_recovery_that_only_the_host_counts_is_found(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	fake_retrain(TO_HOST(t), IB_FABRIC_WIDTH_1X, IB_FABRIC_SPEED_EDR);
	TO_HOST(t)->recoveries--;
	expect_found(rig);

	t.host[2]->pma = FAKE_PMA_REFUSES;
	expect_found(rig);
	timed_sweep(rig);
	fake_retrain(TO_HOST(t), IB_FABRIC_WIDTH_4X, IB_FABRIC_SPEED_EDR);
	TO_HOST(t)->recoveries--;
	expect_found(rig);
}

static void swap_hosts(struct tree t)
{
	fake_kill(t.host[2]);
	fake_kill(t.host[3]);
	fake_plug(TO_HOST(t), P(t.host[3], 1), ACTIVE);
	fake_plug(P(t.leaf[1], 2), P(t.host[2], 1), ACTIVE);
}

static void a_swap_before_the_first_reading_is_found(struct kunit *test)
{
	swap_hosts(tree_discover(test->priv));
	expect_found(test->priv);
}

static void a_reset_hides_no_swap(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	swap_hosts(settled_tree(rig));
	fake_for_each_node(node, &rig->fake, i) {
		fake_for_each_port(port, node) {
			port->link_downed = 0;
			port->xmit_data = 0;
		}
	}
	expect_found(rig);
}

static void clearing_the_fabric_hides_no_swap(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	P(t.leaf[0], 2)->recoveries = 1;
	expect_found(rig);
	swap_hosts(t);
	fake_clear_errors(&rig->fake);
	expect_found(rig);
}

static void a_switch_with_a_new_lid_is_read(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	P(t.spine[1], 0)->lid = 99;
	expect_found(rig);
	KUNIT_EXPECT_EQ(test, rig_port(rig, P(t.spine[1], 0))->view.facts.lid, 99);
}

static void a_switch_is_read_until_it_knows_the_new_sm(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	P(t.host[0], 1)->sm_lid = 7;
	timed_sweep(rig);
	timed_sweep(rig);
	P(t.spine[1], 0)->sm_lid = 7;
	timed_sweep(rig);
	KUNIT_EXPECT_EQ(test, rig_port(rig, P(t.spine[1], 0))->view.facts.sm_lid, 7);
}

static void a_switch_that_hangs_is_found(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = settled_tree(rig);

	t.spine[1]->silent = true;
	rig_round(rig, RIG_QUIET);
	timed_sweep(rig);
	KUNIT_EXPECT_FALSE(test, rig_node(rig, t.spine[1])->view.facts.reachable);
}

static unsigned int cost_by_timer(struct rig *rig, bool traps, unsigned int counter_interval_ms)
{
	rig_clear(rig);
	rig->schedule.gets_reports = traps;
	rig->config.counter_interval_ms = counter_interval_ms;
	rig->config.sweep_interval_ms = 10;
	rig_wait(rig, 20);
	ibf_schedule_run(&rig->schedule);
	rig->config.sweep_interval_ms = 0;
	rig->config.counter_interval_ms = 0;
	rig_run(rig);
	return rig->smps;
}

static void without_traps_or_rounds_all_ports_are_read(struct kunit *test)
{
	struct rig *rig = test->priv;

	settled_tree(rig);
	KUNIT_EXPECT_EQ(test, cost_by_timer(rig, false, INT_MAX), quiet_cost(rig));
	KUNIT_EXPECT_EQ(test, cost_by_timer(rig, true, 0), quiet_cost(rig));
	rig->schedule.progress.flooded = true;
	KUNIT_EXPECT_EQ(test, cost_by_timer(rig, true, INT_MAX), quiet_cost(rig));
	KUNIT_EXPECT_EQ(test, cost_by_timer(rig, true, INT_MAX), LIGHT_COST);
}

static struct kunit_case light_cases[] = {
	KUNIT_CASE(a_change_before_the_first_reading_is_found),
	KUNIT_CASE(a_saturated_counter_is_not_trusted),
	KUNIT_CASE(a_dead_pma_is_not_trusted),
	KUNIT_CASE(a_reset_hides_no_outage),
	KUNIT_CASE(clearing_the_fabric_hides_no_change),
	KUNIT_CASE(a_reset_of_traffic_or_of_a_host_is_no_clearing),
	KUNIT_CASE(a_link_that_falls_idle_is_read),
	KUNIT_CASE(a_first_cable_is_found_by_the_refresh),
	KUNIT_CASE(a_link_that_was_down_at_the_start_is_read),
	KUNIT_CASE(a_cleared_counter_does_not_forget_such_a_link),
	KUNIT_CASE(the_flaps_of_such_a_link_are_counted),
	KUNIT_CASE(a_port_whose_past_cannot_be_read_is_read),
	KUNIT_CASE(a_recovery_that_only_the_host_counts_is_found),
	KUNIT_CASE(a_swap_before_the_first_reading_is_found),
	KUNIT_CASE(a_reset_hides_no_swap),
	KUNIT_CASE(clearing_the_fabric_hides_no_swap),
	KUNIT_CASE(a_switch_with_a_new_lid_is_read),
	KUNIT_CASE(a_switch_is_read_until_it_knows_the_new_sm),
	KUNIT_CASE(a_switch_that_hangs_is_found),
	KUNIT_CASE(without_traps_or_rounds_all_ports_are_read),
	{}
};

RIG_SUITE(light, light_cases);
