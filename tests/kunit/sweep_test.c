// SPDX-License-Identifier: GPL-2.0
/* Discovery of built fabrics, what it costs, and its limits. */
#include "tree.h"

#define CA	IB_FABRIC_NODE_CA
#define SWITCH	IB_FABRIC_NODE_SWITCH

static void discovers_a_tree(struct kunit *test)
{
	static const struct ibf_route route = { 4, { 1, 3, 2, 2 } };
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[SWITCH], 4);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[CA], 4);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.links, 8);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
	KUNIT_EXPECT_MEMEQ(test, &rig_node(rig, t.host[3])->view.facts.route, &route, 5);
}

static void a_quiet_sweep_spares_the_hosts(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->smps, 2 + 2 * (1 + 5) + 2 * (1 + 3));
	KUNIT_EXPECT_EQ(test, t.host[1]->mads + t.host[2]->mads + t.host[3]->mads, 0);
	KUNIT_EXPECT_FALSE(test, rig->changed);
}

static void odd_cabling(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *local = rig_add(rig, CA, 2);
	struct fake_node *a = add_behind(rig, P(local, 2), SWITCH, 8);
	struct fake_node *b = add_behind(rig, P(a, 2), SWITCH, 254);
	struct fake_node *host = add_behind(rig, P(a, 3), CA, 3);
	struct fake_node *router = add_behind(rig, P(b, 200), IB_FABRIC_NODE_ROUTER, 2);

	fake_plug(P(a, 4), P(a, 5), ACTIVE);
	fake_plug(P(a, 6), P(b, 254), ACTIVE);
	fake_plug(P(host, 3), P(b, 128), ACTIVE);
	fake_plug(P(local, 1), P(b, 2), ACTIVE);
	/* Routers forward no SMPs. */
	add_behind(rig, P(router, 2), SWITCH, 4);

	rig_discover(rig, P(local, 2));
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.links, 8);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[SWITCH], 2);
	KUNIT_EXPECT_NULL(test, rig_node(rig, host)->ports[2]);
}

static void hosts_back_to_back(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *local = rig_add(rig, CA, 2);

	add_behind(rig, P(local, 1), CA, 1);
	rig_discover(rig, P(local, 1));
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[CA], 2);

	rig_reset(rig, 0);
	local = rig_add(rig, CA, 2);
	fake_plug(P(local, 1), P(local, 2), INIT);
	rig_discover(rig, P(local, 1));
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.links, 1);
}

static void a_chain_ends_at_63_hops(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *local = rig_add(rig, CA, 1);
	struct fake_node *first = add_behind(rig, P(local, 1), SWITCH, 3), *last = first;
	unsigned int i;

	for (i = 1; i < 64; i++)
		last = add_behind(rig, P(last, 2), SWITCH, 3);
	rig_discover(rig, P(local, 1));
	verify_views(rig);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[SWITCH], 63);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.truncated, 1);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.failures, 0);

	/* A short cut brings the rest within reach, and takes it away again. */
	fake_plug(P(first, 3), P(rig->fake.nodes[3], 3), ACTIVE);
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, last->events[EVENT(NODE_FOUND)], 1);
	fake_pull(P(first, 3));
	rig_sweep(rig, RIG_QUIET);
	verify_views(rig);
	KUNIT_EXPECT_EQ(test, last->events[EVENT(NODE_LOST)], 1);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 2);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.truncated, 1);
}

static void fdr10_is_told_from_qdr(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	t.leaf[1]->device_id = FAKE_MELLANOX;
	t.host[2]->device_id = FAKE_MELLANOX;
	fake_set_rate(P(t.leaf[1], 1), IB_FABRIC_WIDTH_4X, IB_FABRIC_SPEED_FDR10);
	fake_set_rate(P(t.leaf[1], 2), IB_FABRIC_WIDTH_4X, IB_FABRIC_SPEED_QDR);
	rig_discover(rig, P(t.host[0], 1));
	verify_healthy(rig);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->smps, quiet_cost(rig));
}

static bool refuse_port_1(struct rig *rig, struct ibf_query *q)
{
	if (q->route.hops == 1 && q->attr == IBF_SMP(PORT_INFO) && q->port == 1)
		q->reply[5] = 0x1c;
	return true;
}

static void a_refused_port_does_not_hide_the_speed_of_others(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	rig->window = 1;
	rig->tamper = refuse_port_1;
	rig_discover(rig, P(t.host[1], 1));
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[0], 1))->state, UNKNOWN);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[0], 3))->link.speed.active,
			IB_FABRIC_SPEED_EDR);
}

static void a_refusal_of_the_modifier_is_refreshed(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	t.leaf[1]->old_sma = true;
	rig_discover(rig, P(t.host[0], 1));
	verify_healthy(rig);
	t.leaf[1]->old_sma = false;
	rig_sweep(rig, RIG_REFRESH);
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
}

static void a_silent_host_is_tried_ever_less(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	u32 tried = 0;
	int i;

	t.host[3]->silent = true;
	rig_sweep(rig, RIG_REFRESH);
	verify_views(rig);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
	KUNIT_EXPECT_EQ(test, t.host[3]->events[EVENT(NODE_LOST)], 1);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->state, UNKNOWN);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.failures, 1);

	for (i = 0; i < 31; i++) {
		rig_sweep(rig, RIG_QUIET);
		KUNIT_EXPECT_LE(test, rig->timeouts, 1);
		tried |= rig->timeouts << i;
	}
	KUNIT_EXPECT_EQ(test, tried, BIT(0) | BIT(2) | BIT(6) | BIT(14) | BIT(30));

	t.host[3]->silent = false;
	rig_sweep(rig, RIG_REFRESH);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
}

static void a_lost_port_info_is_unknown(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	P(t.leaf[1], 2)->mute = true;
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.leaf[1], 2))->state, UNKNOWN);
	KUNIT_EXPECT_EQ(test, facts_of(rig, P(t.host[3], 1))->state, ACTIVE);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.failures, 1);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);

	P(t.leaf[1], 2)->mute = false;
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
}

static void silence_of_the_first_switch_is_our_own_fault(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	t.leaf[0]->silent = true;
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_TRUE(test, rig_is_blind(rig));
	KUNIT_EXPECT_FALSE(test, rig->changed);
}

static void a_trap_costs_one_switch_and_the_way_there(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);

	fake_kill(t.host[3]);
	rig_clear(rig);
	rig_trap(rig, t.leaf[1]);
	rig_trap(rig, t.leaf[1]);
	rig_run(rig);
	verify_healthy(rig);
	KUNIT_EXPECT_EQ(test, t.spine[1]->mads, 0);
	KUNIT_EXPECT_LE(test, rig->smps, 3 * 2 + 2 + 6);
}

/* However early or late in the first visit of its switch it comes. */
static void a_trap_from_a_new_switch_is_heard(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int steps, i;

	for (steps = 0; steps < 40; steps++) {
		struct fake_node *new, *host;
		struct tree t;

		rig_reset(rig, steps);
		t = tree_discover(rig);
		new = add_behind(rig, P(t.leaf[0], 5), SWITCH, 6);
		host = rig_add(rig, CA, 1);
		rig_trap(rig, t.leaf[0]);
		for (i = 0; i < steps; i++)
			rig_step(rig);
		fake_plug(P(new, 2), P(host, 1), ACTIVE);
		rig_trap(rig, new);
		rig_run(rig);
		verify_healthy(rig);
	}
}

/* A query that is still under way may keep it from being forgotten at once. */
static void a_switch_that_leaves_before_any_commit_is_never_shown(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int seed, i;

	for (seed = 0; seed < 24; seed++) {
		struct fake_node *new;
		struct tree t;

		rig_reset(rig, seed);
		t = tree_discover(rig);
		new = add_behind(rig, P(t.leaf[0], 5), SWITCH, 6);
		rig_trap(rig, t.leaf[0]);
		for (i = 0; new->mads < 3; i++)
			CHECK(rig, rig_step(rig), "idle after %u steps", i);
		fake_kill(new);
		rig_trap(rig, t.leaf[0]);
		rig_run(rig);
		verify_healthy(rig);
		KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
	}
}

static void a_hurried_commit_revives_no_old_link(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int seed;

	for (seed = 0; seed < 24; seed++) {
		struct tree t;

		rig_reset(rig, seed);
		t = tree_discover(rig);
		fake_kill(t.host[3]);
		rig_sweep(rig, RIG_QUIET);
		fake_kill(t.leaf[1]);
		rig_sweep(rig, RIG_QUIET);

		fake_kill(t.host[1]);
		fake_plug(P(t.leaf[1], 2), P(t.host[1], 1), ACTIVE);
		fake_revive(t.spine[0]);
		rig->impatient = true;
		rig_clear(rig);
		rig_trap(rig, t.spine[0]);
		rig_run(rig);
		KUNIT_EXPECT_EQ(test, P(t.host[3], 1)->events[EVENT(LINK_UP)], 0);
		KUNIT_EXPECT_EQ(test, P(t.host[1], 1)->events[EVENT(PEER_CHANGED)], 1);
	}
}

static void a_switch_replaced_by_a_larger_one_with_its_guid(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *new;

	fake_kill(t.spine[1]);
	new = add_behind(rig, P(t.leaf[0], 4), SWITCH, 6);
	fake_plug(P(new, 2), P(t.leaf[1], 4), ACTIVE);
	swap(new->guid, t.spine[1]->guid);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(NODE_LOST)], 1);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(NODE_FOUND)], 1);
	verify_healthy(rig);
}

static void max_ports_takes_the_longest_lost_first(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *new;

	rig->config.max_ports = 2 * 6 + 2 * 4 + 4;
	new = add_behind(rig, P(t.leaf[0], 5), CA, 1);
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_NULL(test, ibf_topology_find(rig->topo, new->guid));
	KUNIT_EXPECT_EQ(test, rig->topo->tally.truncated, 1);
	KUNIT_EXPECT_EQ(test, rig->topo->tally.nodes[CA], 4);

	fake_kill(new);
	fake_kill(t.host[3]);
	rig_sweep(rig, RIG_QUIET);
	fake_kill(t.host[2]);
	rig_sweep(rig, RIG_QUIET);
	fake_revive(new);
	rig_sweep(rig, RIG_QUIET);
	verify_healthy(rig);
	KUNIT_EXPECT_NULL(test, ibf_topology_find(rig->topo, t.host[3]->guid));
	KUNIT_EXPECT_NOT_NULL(test, ibf_topology_find(rig->topo, t.host[2]->guid));
}

/* Behind the fifth port of the first leaf, every route leads to a new switch. */
static bool invent_switches(struct rig *rig, struct ibf_query *q)
{
	u8 *data = q->reply + IBF_DATA_OFFSET;
	u64 guid = 1;
	int hop;

	if (q->route.hops < 2 || q->route.path[1] != 5 || q->attr != IBF_SMP(NODE_INFO))
		return true;
	for (hop = 0; hop < q->route.hops; hop++)
		guid = guid * 7 + q->route.path[hop];
	put_unaligned_be64(guid, data + 12);
	return true;
}

static void endless_new_guids_stay_inside_max_ports(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *liar = add_behind(rig, P(t.leaf[0], 5), SWITCH, 5);
	unsigned int i;

	fake_plug(P(liar, 2), P(liar, 3), ACTIVE);
	fake_plug(P(liar, 4), P(liar, 5), ACTIVE);
	rig->tamper = invent_switches;
	rig->config.max_ports = 200;
	for (i = 0; i < 3; i++) {
		rig_sweep(rig, i ? RIG_REFRESH : RIG_QUIET);
		KUNIT_EXPECT_LE(test, rig->topo->nr_ports, 200);
		KUNIT_EXPECT_GT(test, rig->topo->tally.truncated, 0);
		KUNIT_EXPECT_EQ(test, rig->nodes_lost, 0);
	}
}

static struct kunit_case sweep_cases[] = {
	KUNIT_CASE(discovers_a_tree),
	KUNIT_CASE(a_quiet_sweep_spares_the_hosts),
	KUNIT_CASE(odd_cabling),
	KUNIT_CASE(hosts_back_to_back),
	KUNIT_CASE(a_chain_ends_at_63_hops),
	KUNIT_CASE(fdr10_is_told_from_qdr),
	KUNIT_CASE(a_refused_port_does_not_hide_the_speed_of_others),
	KUNIT_CASE(a_refusal_of_the_modifier_is_refreshed),
	KUNIT_CASE(a_silent_host_is_tried_ever_less),
	KUNIT_CASE(a_lost_port_info_is_unknown),
	KUNIT_CASE(silence_of_the_first_switch_is_our_own_fault),
	KUNIT_CASE(a_trap_costs_one_switch_and_the_way_there),
	KUNIT_CASE_SLOW(a_trap_from_a_new_switch_is_heard),
	KUNIT_CASE_SLOW(a_switch_that_leaves_before_any_commit_is_never_shown),
	KUNIT_CASE_SLOW(a_hurried_commit_revives_no_old_link),
	KUNIT_CASE(a_switch_replaced_by_a_larger_one_with_its_guid),
	KUNIT_CASE(max_ports_takes_the_longest_lost_first),
	KUNIT_CASE_SLOW(endless_new_guids_stay_inside_max_ports),
	{}
};

RIG_SUITE(sweep, sweep_cases);
