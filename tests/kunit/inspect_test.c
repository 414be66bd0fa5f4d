// SPDX-License-Identifier: GPL-2.0
/* What an inspection asks when, and that nothing waits for it. */
#include "tree.h"

#define SYMBOLS		IB_FABRIC_COUNTER_FEC_CORRECTED_SYMBOLS
#define HOQ		IB_FABRIC_COUNTER_HOQ_LIFETIME_DISCARDS
#define LINKED_PORTS	16
#define LIDS		8
#define HOUR_MS		3600000

static const struct ibf_counters *counters_of(struct rig *rig, const struct fake_port *port)
{
	return &rig_port(rig, port)->view.counters;
}

/* -1 if it is not shown. */
static s64 value_of(struct rig *rig, const struct fake_port *port, unsigned int id)
{
	const struct ibf_counters *counters = counters_of(rig, port);

	return ibf_has_counter(counters, id) ? (s64)ibf_counter_value(counters, id) : -1;
}

static struct tree discover_offering(struct rig *rig)
{
	struct tree t = tree_build(rig);
	struct fake_node *node;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i)
		fake_offer_phy(node);
	rig_discover(rig, P(t.host[0], 1));
	return t;
}

static unsigned int asked(struct rig *rig)
{
	unsigned int i, sum = 0;
	struct fake_node *node;

	fake_for_each_node(node, &rig->fake, i) {
		sum += node->phy_mads;
		node->phy_mads = 0;
	}
	return sum;
}

static void slow_facts_go_with_the_refresh(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);
	struct fake_port *port = P(t.leaf[1], 3);

	port->corrected = 7;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, asked(rig), LIDS + 2 * LINKED_PORTS);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, SYMBOLS), 7);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[1], 5), SYMBOLS), -1);
	KUNIT_EXPECT_EQ(test, rig_node(rig, t.host[3])->view.firmware.version[0], 27);

	port->corrected = 8;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, asked(rig), 0);
	rig_round(rig, RIG_REFRESH);
	KUNIT_EXPECT_EQ(test, asked(rig), LIDS + LINKED_PORTS);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, SYMBOLS), 8);
}

static void expect_new_fec_mode(struct rig *rig, struct fake_port *port, u8 mode,
				unsigned int refresh_s)
{
	port->fec_mode = mode;
	port->peer->fec_mode = mode;
	rig_round(rig, refresh_s);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(rig->test, counters_of(rig, port)->phy.fec_mode, mode);
	KUNIT_EXPECT_EQ(rig->test, counters_of(rig, port->peer)->phy.fec_mode, mode);
}

static void a_new_fec_mode_reaches_both_ends(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);
	struct fake_port *port = P(t.leaf[1], 1);

	rig_round(rig, RIG_QUIET);
	fake_flap(port);
	expect_new_fec_mode(rig, port, 1, RIG_QUIET);

	/* A reset hides the outage. */
	port->xmit_data = 0;
	port->peer->xmit_data = 0;
	expect_new_fec_mode(rig, port, 2, RIG_QUIET);

	/* So does saturation. */
	port->link_downed = U8_MAX;
	port->peer->link_downed = U8_MAX;
	expect_new_fec_mode(rig, port, 2, RIG_QUIET);
	expect_new_fec_mode(rig, port, 1, RIG_REFRESH);
}

static unsigned int mads_in_20_minutes(struct rig *rig)
{
	ktime_t end;

	rig->config.refresh_interval_s = 300;
	rig_round(rig, 300);
	rig_clear(rig);
	rig->schedule.gets_reports = true;
	rig->config.sweep_interval_ms = 10000;
	rig->config.counter_interval_ms = 10000;
	end = ktime_add_ms(rig->now, HOUR_MS / 3);
	while (rig->now < end && rig_step(rig))
		cond_resched();
	return rig->smps + rig->pmas;
}

static void a_quiet_fabric_costs_at_most_6_percent_more(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int i, plain, offering;
	struct fake_node *node;

	tree_discover(rig);
	fake_for_each_node(node, &rig->fake, i)
		node->pma_caps2 = BIT(1);
	plain = mads_in_20_minutes(rig);

	rig_reset(rig, 0);
	discover_offering(rig);
	fake_for_each_node(node, &rig->fake, i)
		node->pma_caps2 = BIT(1);
	offering = mads_in_20_minutes(rig);
	kunit_info(test, "%u MADs, and %u with inspections\n", plain, offering);
	KUNIT_EXPECT_GT(test, offering, plain);
	KUNIT_EXPECT_LE(test, offering * 100, plain * 106);
}

static void details_are_read_when_their_parent_moves(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);
	struct fake_port *port = P(t.spine[0], 2);

	rig_round(rig, RIG_QUIET);
	asked(rig);
	port->discards = 3;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, asked(rig), 2);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, HOQ), 3);
	KUNIT_EXPECT_EQ(test, counters_of(rig, port)->phy.tick, 8);
	rig_round(rig, RIG_REFRESH);
	KUNIT_EXPECT_EQ(test, asked(rig), LIDS + LINKED_PORTS);

	/* A reset also has the FEC mode read again. */
	port->discards = 0;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, asked(rig), 2);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, HOQ), -1);
}

static bool lose_fec_counters(struct rig *rig, struct ibf_query *q)
{
	return q->attr != IBF_PMA(SPEEDS_COUNTERS);
}

static void silence_is_no_failure_and_is_left_alone_for_long(struct kunit *test)
{
	static const unsigned int minutes[] = { 0, 55, 10, 1430, 15 };
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);
	unsigned int i;

	rig_round(rig, RIG_QUIET);
	rig->tamper = lose_fec_counters;
	for (i = 0; i < ARRAY_SIZE(minutes); i++) {
		rig_wait(rig, minutes[i] * 60000);
		rig_round(rig, RIG_REFRESH);
		KUNIT_EXPECT_EQ_MSG(test, rig->timeouts, i % 2 ? 0 : LIDS, "step %u", i);
		KUNIT_EXPECT_EQ(test, rig->schedule.round.failures + rig->nr_events, 0);
		KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[1], 4), SYMBOLS), -1);
	}
	verify_healthy(rig);

	rig->tamper = NULL;
	atomic64_inc(&rig->schedule.rescan_asked);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, atomic64_read(&rig->schedule.rescan_done), 1);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[1], 4), SYMBOLS), 0);
}

static bool refuse_port_1(struct rig *rig, struct ibf_query *q)
{
	if (q->attr == IBF_PMA(SPEEDS_COUNTERS) && q->port == 1)
		q->reply[5] = 0x1c;
	return true;
}

static void a_refusal_costs_only_its_port_and_redirects_are_followed(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);

	t.leaf[1]->pma = FAKE_PMA_REDIRECTS;
	rig->tamper = refuse_port_1;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[0], 1), SYMBOLS), -1);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[0], 2), SYMBOLS), 0);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.leaf[1], 2), SYMBOLS), 0);
}

static bool is_inspecting(const struct rig_flight *flight)
{
	return flight->flying && flight->q.attr == IBF_PMA(GENERAL_INFO);
}

static void run_until_inspecting(struct rig *rig)
{
	unsigned int i;

	rig_clear(rig);
	rig_begin_round(rig, RIG_QUIET);
	do {
		ibf_schedule_run(&rig->schedule);
		for (i = 0; i < RIG_FLIGHTS; i++)
			if (is_inspecting(&rig->flights[i]))
				return;
	} while (rig_step(rig));
	KUNIT_FAIL(rig->test, "nothing was inspected");
}

static void a_lid_that_moves_shows_no_foreign_facts(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);

	P(t.host[3], 1)->corrected = 3;
	run_until_inspecting(rig);
	swap(P(t.host[2], 1)->lid, P(t.host[3], 1)->lid);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.host[2], 1), SYMBOLS), -1);
	KUNIT_EXPECT_EQ(test, rig_node(rig, t.host[2])->view.firmware.version[0], 0);
	KUNIT_EXPECT_EQ(test, value_of(rig, P(t.host[1], 1), SYMBOLS), 0);
}

/* The inspection's queries stay under way, as if no device answered them. */
static void no_event_waits_for_it(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);

	rig->stalls = IBF_PMA(GENERAL_INFO);
	run_until_inspecting(rig);
	fake_pull(P(t.host[1], 1));
	rig_trap(rig, t.leaf[0]);
	while (!rig->nr_events && rig_step(rig))
		;
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_DOWN)], 1);

	fake_flap(P(t.host[3], 1));
	rig_begin_round(rig, RIG_QUIET);
	while (!rig->told[EVENT(LINK_FLAP)] && rig_step(rig))
		;
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_FLAP)], 1);
	KUNIT_EXPECT_FALSE(test, ibf_inspection_is_done(&rig->schedule.inspection));
}

static void a_link_that_trains_again_is_read_again(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = discover_offering(rig);
	struct fake_port *port = P(t.leaf[1], 1);

	rig_round(rig, RIG_QUIET);
	fake_pull(port);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_FALSE(test, counters_of(rig, port)->phy.has_fec_mode);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, SYMBOLS), 0);

	port->corrected = 9;
	fake_plug(port, port->last_peer, ACTIVE);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, SYMBOLS), -1);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, value_of(rig, port, SYMBOLS), 9);
}

static struct kunit_case inspect_cases[] = {
	KUNIT_CASE(slow_facts_go_with_the_refresh),
	KUNIT_CASE(a_new_fec_mode_reaches_both_ends),
	KUNIT_CASE(a_quiet_fabric_costs_at_most_6_percent_more),
	KUNIT_CASE(details_are_read_when_their_parent_moves),
	KUNIT_CASE(silence_is_no_failure_and_is_left_alone_for_long),
	KUNIT_CASE(a_refusal_costs_only_its_port_and_redirects_are_followed),
	KUNIT_CASE(a_lid_that_moves_shows_no_foreign_facts),
	KUNIT_CASE(no_event_waits_for_it),
	KUNIT_CASE(a_link_that_trains_again_is_read_again),
	{}
};

RIG_SUITE(inspect, inspect_cases);
