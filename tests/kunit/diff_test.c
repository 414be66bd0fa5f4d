// SPDX-License-Identifier: GPL-2.0
/* The events of single changes, with their contents and their order. */
#include "tree.h"

static const struct ibf_event *expect_node(struct rig *rig, unsigned int index, u8 type,
					   const struct fake_node *node)
{
	const struct ibf_event *event = &rig->events[index];

	CHECK(rig, index < rig->nr_events, "there is no event %u", index);
	KUNIT_EXPECT_EQ_MSG(rig->test, event->type, type, "event %u", index);
	KUNIT_EXPECT_EQ_MSG(rig->test, event->node.guid, node->guid, "event %u", index);
	KUNIT_EXPECT_EQ(rig->test, event->node.type, node->type);
	KUNIT_EXPECT_STREQ(rig->test, &event->node.desc[0], &node->desc[0]);
	return event;
}

static const struct ibf_event *expect_link(struct rig *rig, unsigned int index, u8 type,
					   const struct fake_port *port)
{
	const struct ibf_event *event = expect_node(rig, index, type, port->node);

	KUNIT_EXPECT_EQ(rig->test, event->node.port, port->num);
	KUNIT_EXPECT_EQ(rig->test, event->peer.guid, port->last_peer->node->guid);
	KUNIT_EXPECT_EQ(rig->test, event->peer.port, port->last_peer->num);
	return event;
}

static void sweep_for(struct rig *rig, unsigned int events)
{
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(rig->test, rig->nr_events, events);
}

static void a_host_cable_goes_and_returns(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	const struct ibf_event *event;

	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->last_change, 0);
	fake_kill(t.host[3]);
	sweep_for(rig, 2);
	event = expect_link(rig, 0, EVENT(LINK_DOWN), P(t.leaf[1], 2));
	KUNIT_EXPECT_EQ(test, event->old_state, ACTIVE);
	KUNIT_EXPECT_EQ(test, event->state, DOWN);
	KUNIT_EXPECT_FALSE(test, event->switch_lost);
	expect_node(rig, 1, EVENT(NODE_LOST), t.host[3]);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->state, DOWN);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->last_change, rig_unix_s(rig));
	sweep_for(rig, 0);

	fake_revive(t.host[3]);
	sweep_for(rig, 2);
	expect_node(rig, 0, EVENT(NODE_FOUND), t.host[3]);
	event = expect_link(rig, 1, EVENT(LINK_UP), P(t.leaf[1], 2));
	KUNIT_EXPECT_EQ(test, event->width, IB_FABRIC_WIDTH_4X);
	KUNIT_EXPECT_EQ(test, event->speed, IB_FABRIC_SPEED_EDR);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->link_down_count, 1);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 2))->link_down_count, 1);
}

static void a_link_is_named_by_the_lower_guid_then_port(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_pull(P(t.spine[0], 2));
	sweep_for(rig, 1);
	expect_link(rig, 0, EVENT(LINK_DOWN), P(t.leaf[1], 3));

	fake_plug(P(t.leaf[1], 5), P(t.leaf[1], 3), ACTIVE);
	sweep_for(rig, 2);
	expect_link(rig, 0, EVENT(PEER_CHANGED), P(t.leaf[1], 3));
	expect_link(rig, 1, EVENT(LINK_UP), P(t.leaf[1], 3));
}

static void a_dead_spine_loses_nothing_else(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_kill(t.spine[0]);
	sweep_for(rig, 3);
	expect_node(rig, 0, EVENT(NODE_LOST), t.spine[0]);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_DOWN)], 2);
	KUNIT_EXPECT_TRUE(test, rig->events[1].switch_lost && rig->events[2].switch_lost);
}

static void a_dead_leaf_leaves_its_host_links_unknown(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_kill(t.leaf[1]);
	sweep_for(rig, 5);
	expect_node(rig, 0, EVENT(NODE_LOST), t.leaf[1]);
	KUNIT_EXPECT_EQ(test, rig->events[1].type, EVENT(LINK_DOWN));
	KUNIT_EXPECT_EQ(test, rig->events[2].type, EVENT(LINK_DOWN));
	KUNIT_EXPECT_EQ(test, rig->nodes_lost, 3);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 3))->state, DOWN);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[2], 1))->state, UNKNOWN);

	fake_revive(t.leaf[1]);
	sweep_for(rig, 5);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_UP)], 2);
}

static void a_link_returns_slower(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	const struct ibf_event *event;

	fake_pull(P(t.leaf[0], 3));
	sweep_for(rig, 1);
	fake_revive(t.leaf[0]);
	fake_set_rate(P(t.leaf[0], 3), IB_FABRIC_WIDTH_1X, IB_FABRIC_SPEED_FDR);
	sweep_for(rig, 2);
	event = expect_link(rig, 1, EVENT(LINK_RATE), P(t.leaf[0], 3));
	KUNIT_EXPECT_EQ(test, event->old_width, IB_FABRIC_WIDTH_4X);
	KUNIT_EXPECT_EQ(test, event->width, IB_FABRIC_WIDTH_1X);
	KUNIT_EXPECT_EQ(test, event->old_speed, IB_FABRIC_SPEED_EDR);
	KUNIT_EXPECT_EQ(test, event->speed, IB_FABRIC_SPEED_FDR);
	KUNIT_EXPECT_EQ(test, event->degraded, IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED);
}

static void swapped_cables_are_no_outage(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig_round(rig, RIG_QUIET);
	fake_kill(t.host[1]);
	fake_kill(t.host[3]);
	fake_plug(P(t.leaf[0], 2), P(t.host[3], 1), ACTIVE);
	fake_plug(P(t.leaf[1], 2), P(t.host[1], 1), ACTIVE);
	rig_round(rig, RIG_QUIET);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(PEER_CHANGED)], 2);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 2);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
}

static void a_link_that_was_never_active_does_not_go_down(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *new;

	/* Host 3 is last known as active when another takes its place. */
	fake_kill(t.host[3]);
	add_behind(rig, P(t.leaf[1], 2), IB_FABRIC_NODE_CA, 1);
	rig_sweep(rig, RIG_REFRESH);

	new = add_behind(rig, P(t.leaf[1], 5), IB_FABRIC_NODE_SWITCH, 2);
	fake_plug(P(new, 2), P(t.host[3], 1), INIT);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, P(new, 2)->events[EVENT(PEER_CHANGED)], 1);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_DOWN)], 0);
}

static void what_happened_offline_is_told_afterwards(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig_stop(rig);
	ibf_schedule_go_offline(&rig->schedule);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 1))->state, UNKNOWN);

	fake_kill(t.host[0]);
	rig_discover(rig, P(t.host[2], 1));
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 2);
	expect_link(rig, 0, EVENT(LINK_DOWN), P(t.leaf[0], 1));
	expect_node(rig, 1, EVENT(NODE_LOST), t.host[0]);
}

static void flaps_between_sweeps_are_told_once(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig_round(rig, RIG_QUIET);
	fake_flap(P(t.leaf[1], 2));
	fake_flap(P(t.leaf[1], 2));
	sweep_for(rig, 0);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
	KUNIT_EXPECT_EQ(test, expect_link(rig, 0, EVENT(LINK_FLAP), P(t.leaf[1], 2))->count, 2);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->link_down_count, 2);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
}

static void an_outage_or_a_reset_is_no_flap(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig_round(rig, RIG_QUIET);
	fake_pull(P(t.leaf[0], 3));
	sweep_for(rig, 1);
	fake_revive(t.leaf[0]);
	sweep_for(rig, 1);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);

	P(t.leaf[0], 3)->link_downed = 0;
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);

	/* The counter is the first to tell of this one. */
	fake_pull(P(t.leaf[1], 4));
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
	expect_link(rig, 0, EVENT(LINK_DOWN), P(t.leaf[1], 4));
}

static struct kunit_case diff_cases[] = {
	KUNIT_CASE(a_host_cable_goes_and_returns),
	KUNIT_CASE(a_link_is_named_by_the_lower_guid_then_port),
	KUNIT_CASE(a_dead_spine_loses_nothing_else),
	KUNIT_CASE(a_dead_leaf_leaves_its_host_links_unknown),
	KUNIT_CASE(a_link_returns_slower),
	KUNIT_CASE(swapped_cables_are_no_outage),
	KUNIT_CASE(a_link_that_was_never_active_does_not_go_down),
	KUNIT_CASE(what_happened_offline_is_told_afterwards),
	KUNIT_CASE(flaps_between_sweeps_are_told_once),
	KUNIT_CASE(an_outage_or_a_reset_is_no_flap),
	{}
};

RIG_SUITE(diff, diff_cases);
