// SPDX-License-Identifier: GPL-2.0
/* Descriptions that come late. */
#include "tree.h"
#include "wire/text.h"

#define FACTORY	"MT4123 ConnectX6 Mellanox Technologies"

static void set_desc(struct fake_node *node, const char *desc)
{
	strscpy_pad(node->desc, desc, sizeof(node->desc));
}

static void factory_descriptions_are_known(struct kunit *test)
{
	static const char * const factory[] = {
		"", FACTORY, "MT4123 ConnectX6", "MT25408 ConnectX Mellanox Technologies",
		"Quantum Mellanox Technologies", "localhost HCA-1", "localhost.localdomain mlx5_0",
	};
	static const char * const real[] = {
		"gpu1 mlx5_0", "MT01 mlx5_0", "gpu1 ConnectX6", "localhost2 HCA-1", "MT",
		"MF0;leaf1:MQM8700/U1",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(factory); i++)
		KUNIT_EXPECT_TRUE_MSG(test, ibf_desc_is_factory(factory[i]), "%s", factory[i]);
	for (i = 0; i < ARRAY_SIZE(real); i++)
		KUNIT_EXPECT_FALSE_MSG(test, ibf_desc_is_factory(real[i]), "%s", real[i]);
}

/* Runs until the host has been found. */
static void boot(struct rig *rig, struct fake_node *host, struct fake_port *at)
{
	set_desc(host, FACTORY);
	fake_plug(P(host, 1), at, ACTIVE);
	rig_clear(rig);
	rig_trap(rig, at->node);
	while (!host->events[EVENT(NODE_FOUND)])
		CHECK(rig, rig_step(rig) || host->events[EVENT(NODE_FOUND)], "not found");
}

static void a_late_name_is_read_without_a_trap(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *host = rig_add(rig, IB_FABRIC_NODE_CA, 1);
	ktime_t named = ktime_add_ms(rig->now, 22000);

	boot(rig, host, P(t.leaf[0], 5));
	while (rig->now < named)
		CHECK(rig, rig_step(rig), "it has stopped looking");
	set_desc(host, "gpu1 mlx5_0");
	rig_clear(rig);
	while (!rig->nr_events)
		CHECK(rig, rig_step(rig) || rig->nr_events, "it has stopped looking");
	KUNIT_EXPECT_LT(test, ktime_ms_delta(rig->schedule.now, named), 6000);

	rig_run(rig);
	KUNIT_ASSERT_EQ(test, rig->nr_events, 1);
	KUNIT_EXPECT_EQ(test, rig->events[0].type, EVENT(NODE_RENAMED));
	KUNIT_EXPECT_STREQ(test, &rig->events[0].node.desc[0], "gpu1 mlx5_0");
	KUNIT_EXPECT_STREQ(test, &rig->events[0].peer.desc[0], FACTORY);
}

static void a_host_that_stays_nameless_keeps_its_name_and_is_left_alone(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	const struct ibf_node_facts *facts = &rig_node(rig, t.host[3])->view.facts;
	ktime_t began;

	set_desc(t.host[3], "gpu3 mlx5_0");
	rig_sweep(rig, RIG_REFRESH);
	fake_pull(P(t.host[3], 1));
	rig_sweep(rig, RIG_QUIET);

	began = rig->now;
	boot(rig, t.host[3], P(t.leaf[1], 2));
	t.host[3]->mads = 0;
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, div_s64(ktime_ms_delta(rig->now, began) - 120000, 5000), 0);
	/* Nine looks: NodeInfo, PortInfo, the description, and perhaps the vendor's PortInfo. */
	KUNIT_EXPECT_LE(test, t.host[3]->mads, 9 * 4);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(NODE_RENAMED)], 0);
	KUNIT_EXPECT_STREQ(test, &facts->extra.desc[0], FACTORY);
	KUNIT_EXPECT_STREQ(test, &facts->kept_desc[0], "gpu3 mlx5_0");

	set_desc(t.host[3], "gpu3 mlx5_0");
	rig_sweep(rig, RIG_REFRESH);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 0);
	KUNIT_EXPECT_STREQ(test, &facts->kept_desc[0], "");
}

/* Host 3 is gone for good, and @next takes its cable. */
static bool is_dropped_for(struct rig *rig, struct tree *t, struct fake_node *next)
{
	set_desc(t->host[3], FACTORY);
	set_desc(next, FACTORY);
	rig_discover(rig, P(t->host[0], 1));
	fake_pull(P(t->host[3], 1));
	if (P(next, 1)->peer)
		fake_pull(P(next, 1));
	rig_sweep(rig, RIG_QUIET);
	fake_plug(P(next, 1), P(t->leaf[1], 2), ACTIVE);
	rig_sweep(rig, RIG_QUIET);
	rig_sweep(rig, RIG_QUIET);
	return !ibf_topology_find(&rig->schedule.topo, t->host[3]->guid);
}

static void a_nameless_newcomer_replaces_a_nameless_adapter(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	KUNIT_EXPECT_TRUE(test, is_dropped_for(rig, &t, rig_add(rig, IB_FABRIC_NODE_CA, 1)));
}

static void a_nameless_adapter_that_moves_replaces_none(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_build(rig);

	KUNIT_EXPECT_FALSE(test, is_dropped_for(rig, &t, t.host[2]));
}

static struct kunit_case name_cases[] = {
	KUNIT_CASE(factory_descriptions_are_known),
	KUNIT_CASE(a_late_name_is_read_without_a_trap),
	KUNIT_CASE(a_host_that_stays_nameless_keeps_its_name_and_is_left_alone),
	KUNIT_CASE(a_nameless_newcomer_replaces_a_nameless_adapter),
	KUNIT_CASE(a_nameless_adapter_that_moves_replaces_none),
	{}
};

RIG_SUITE(name, name_cases);
