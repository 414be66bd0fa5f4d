// SPDX-License-Identifier: GPL-2.0
/* Counter rounds on built fabrics. */
#include "tree.h"

#define XMIT_DATA	IB_FABRIC_COUNTER_XMIT_DATA
#define LINKED_PORTS	16
#define FREE_PORTS	4
#define LIDS		8

static const struct ibf_counters *counters_of(struct rig *rig, const struct fake_port *port)
{
	return &rig_port(rig, port)->view.counters;
}

static void expect_read(struct rig *rig, const struct fake_port *port)
{
	KUNIT_EXPECT_EQ(rig->test, counters_of(rig, port)->status, IB_FABRIC_PMA_OK);
	KUNIT_EXPECT_EQ(rig->test, counters_of(rig, port)->reading.value[XMIT_DATA],
			port->xmit_data);
}

static void expect_unread(struct rig *rig, const struct fake_port *port, u8 status)
{
	KUNIT_EXPECT_EQ(rig->test, counters_of(rig, port)->status, status);
	KUNIT_EXPECT_FALSE(rig->test, ibf_has_counter(counters_of(rig, port), XMIT_DATA));
}

static void reads_every_linked_port(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	tree_discover(rig);
	rig_round(rig, RIG_QUIET);
	fake_for_each_node(node, &rig->fake, i) {
		fake_for_each_port(port, node) {
			if (port->peer)
				expect_read(rig, port);
			else
				expect_unread(rig, port, IB_FABRIC_PMA_IDLE);
		}
		node->pma_caps2 = BIT(1);
	}
	KUNIT_EXPECT_EQ(test, rig->pmas, LIDS + 2 * LINKED_PORTS + FREE_PORTS);
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 0);

	/* With the additional counters, one attribute has them all. */
	rig_round(rig, RIG_REFRESH);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->pmas, LINKED_PORTS);
	KUNIT_EXPECT_EQ(test, rig->smps, LIDS);
}

static void gains_resets_and_saturation(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_port *wide = P(t.host[1], 1), *narrow = P(t.host[2], 1);

	t.host[2]->pma_caps = 0;
	rig_round(rig, RIG_QUIET);
	wide->xmit_data += BIT_ULL(40);
	narrow->xmit_data += BIT_ULL(40);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters_of(rig, wide), XMIT_DATA), BIT_ULL(40));
	KUNIT_EXPECT_EQ(test, counters_of(rig, wide)->reading.saturated[0], 0);
	KUNIT_EXPECT_EQ(test, counters_of(rig, narrow)->reading.saturated[0], BIT(XMIT_DATA));

	narrow->xmit_data = 5;
	wide->xmit_data--;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters_of(rig, wide), XMIT_DATA), 0);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters_of(rig, narrow), XMIT_DATA), 5);
	KUNIT_EXPECT_EQ(test, counters_of(rig, narrow)->reading.saturated[0], 0);
}

static void errors_take_room_only_while_they_rise(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_port *port = P(t.host[1], 1);
	const struct ibf_counters *counters = counters_of(rig, port);

	rig_round(rig, RIG_QUIET);
	port->discards = 9;
	port->recoveries = 2;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters, IB_FABRIC_COUNTER_XMIT_DISCARDS), 9);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters, IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY), 2);
	KUNIT_EXPECT_EQ(test, ibf_counter_gain(counters, IB_FABRIC_COUNTER_SYMBOL_ERROR), 0);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_NULL(test, counters->gains.errors);
}

static void a_bad_agent_affects_only_its_own_ports(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	t.leaf[1]->pma = FAKE_PMA_SILENT;
	t.spine[0]->pma = FAKE_PMA_REDIRECTS;
	t.spine[1]->pma = FAKE_PMA_LACKS_EXTENDED;
	t.host[1]->pma = FAKE_PMA_REFUSES;
	t.host[2]->pma = FAKE_PMA_LOOPS;
	rig_round(rig, RIG_QUIET);

	expect_unread(rig, P(t.leaf[1], 1), IB_FABRIC_PMA_TIMEOUT);
	expect_read(rig, P(t.spine[0], 2));
	expect_read(rig, P(t.spine[1], 2));
	expect_unread(rig, P(t.host[1], 1), IB_FABRIC_PMA_REFUSED);
	expect_unread(rig, P(t.host[2], 1), IB_FABRIC_PMA_REFUSED);
	expect_read(rig, P(t.host[3], 1));
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 4 + 1 + 1);
	KUNIT_EXPECT_EQ(test, rig->timeouts, 1);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
}

static void silence_about_free_ports_fails_nothing(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);
	struct fake_node *wide = add_behind(rig, P(t.leaf[0], 5), IB_FABRIC_NODE_SWITCH, 12);

	add_behind(rig, P(wide, 12), IB_FABRIC_NODE_CA, 1);
	wide->pma = FAKE_PMA_CABLED_ONLY;
	rig_discover(rig, P(t.host[0], 1));
	rig_round(rig, RIG_QUIET);
	expect_read(rig, P(wide, 12));
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 0);
	KUNIT_EXPECT_LE(test, rig->timeouts, IBF_MAX_PER_NODE);
}

static bool deny_class_port_info(struct rig *rig, struct ibf_query *q)
{
	if (q->attr == IBF_PMA_CLASS_PORT_INFO)
		q->reply[5] = 0x0c;
	return true;
}

static void an_agent_that_drops_class_port_info_is_still_read(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	t.host[1]->pma_caps = 0;
	rig_round(rig, RIG_QUIET);
	rig->tamper = deny_class_port_info;
	P(t.host[1], 1)->xmit_data++;
	rig_round(rig, RIG_REFRESH);
	expect_read(rig, P(t.host[1], 1));
}

static void a_dead_agent_is_backed_off(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	u32 i, tried = 0;

	t.leaf[1]->pma = FAKE_PMA_SILENT;
	for (i = 0; i < 10; i++) {
		rig_round(rig, RIG_QUIET);
		KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 4);
		tried |= rig->timeouts << i;
	}
	KUNIT_EXPECT_EQ(test, tried, BIT(0) | BIT(1) | BIT(3) | BIT(7));

	t.leaf[1]->pma = FAKE_PMA_WORKS;
	rig_round(rig, RIG_REFRESH);
	expect_read(rig, P(t.leaf[1], 1));
}

static void an_unsent_query_is_not_held_against_the_agent(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	unsigned int i;

	rig->no_credits = true;
	for (i = 0; i < 4; i++)
		rig_round(rig, RIG_QUIET);
	expect_unread(rig, P(t.leaf[1], 1), IB_FABRIC_PMA_TIMEOUT);
	KUNIT_EXPECT_TRUE(test, counters_of(rig, P(t.leaf[1], 1))->unsent);
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, LINKED_PORTS);
	KUNIT_EXPECT_EQ(test, rig->schedule.round.timeouts, 0);

	rig->no_credits = false;
	rig_round(rig, RIG_QUIET);
	expect_read(rig, P(t.leaf[1], 1));
	KUNIT_EXPECT_FALSE(test, counters_of(rig, P(t.leaf[1], 1))->unsent);
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 0);
}

static void a_duplicate_lid_shows_no_foreign_counters(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	P(t.host[3], 1)->lid = P(t.host[2], 1)->lid;
	P(t.host[1], 1)->lid = 0;
	rig_discover(rig, P(t.host[0], 1));
	rig_round(rig, RIG_QUIET);
	expect_read(rig, P(t.host[2], 1));
	expect_unread(rig, P(t.host[3], 1), IB_FABRIC_PMA_WRONG_LID);
	expect_unread(rig, P(t.host[1], 1), IB_FABRIC_PMA_IDLE);
}

static void a_round_notices_a_hung_host(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	t.host[3]->silent = true;
	rig_round(rig, RIG_QUIET);
	verify_views(rig);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
}

static void no_pma_query_leaves_a_port_in_init(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	fake_pull(P(t.host[0], 1));
	fake_plug(P(t.host[0], 1), P(t.leaf[0], 1), INIT);
	rig_discover(rig, P(t.host[0], 1));
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->pmas + rig->schedule.round.failures, 0);
}

static struct kunit_case round_cases[] = {
	KUNIT_CASE(reads_every_linked_port),
	KUNIT_CASE(gains_resets_and_saturation),
	KUNIT_CASE(errors_take_room_only_while_they_rise),
	KUNIT_CASE(a_bad_agent_affects_only_its_own_ports),
	KUNIT_CASE(silence_about_free_ports_fails_nothing),
	KUNIT_CASE(an_agent_that_drops_class_port_info_is_still_read),
	KUNIT_CASE(a_dead_agent_is_backed_off),
	KUNIT_CASE(an_unsent_query_is_not_held_against_the_agent),
	KUNIT_CASE(a_duplicate_lid_shows_no_foreign_counters),
	KUNIT_CASE(a_round_notices_a_hung_host),
	KUNIT_CASE(no_pma_query_leaves_a_port_in_init),
	{}
};

RIG_SUITE(round, round_cases);
