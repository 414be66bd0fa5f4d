// SPDX-License-Identifier: GPL-2.0
/* What readers see changes in one step. verify_published() checks the summary in every case. */
#include "tree.h"

static void going_offline_is_one_step(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	u32 seq = rig->topo->view.seq;

	rig_stop(rig);
	KUNIT_EXPECT_TRUE(test, rig_node(rig, t.host[3])->view.facts.reachable);
	ibf_schedule_go_offline(&rig->schedule);
	KUNIT_EXPECT_FALSE(test, rig_node(rig, t.host[3])->view.facts.reachable);
	KUNIT_EXPECT_EQ(test, rig->topo->view.summary.status, IB_FABRIC_STATUS_OFFLINE);
	KUNIT_EXPECT_EQ(test, rig->topo->view.seq, seq + 1);
}

static void routes_start_at_the_observer_that_is_shown(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	const struct ibf_view *view = &rig->topo->view;
	const struct ibf_route *route = &rig_node(rig, t.host[1])->view.facts.route;
	struct fake_port *old = P(t.host[0], 1), *new = P(t.host[2], 1);

	rig_stop(rig);
	rig_start(rig, new);
	do {
		rig->fake.root = view->observer.port_guid == fake_port_guid(old) ? old : new;
		KUNIT_ASSERT_PTR_EQ(test, fake_follow(&rig->fake, route->path, route->hops),
				    P(t.host[1], 1));
		rig->fake.root = new;
	} while (rig_step(rig));
	KUNIT_EXPECT_EQ(test, view->observer.port_guid, fake_port_guid(new));
	verify_healthy(rig);
}

static bool seq_moves(struct rig *rig)
{
	u32 seq = rig->topo->view.seq;

	rig_sweep(rig, RIG_REFRESH);
	return rig->topo->view.seq != seq;
}

static void seq_moves_with_every_change_and_only_then(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct tree t = tree_discover(rig);
	struct fake_node *twin = rig_add(rig, IB_FABRIC_NODE_CA, 1);

	swap(P(t.host[2], 1)->lid, P(t.host[3], 1)->lid);
	KUNIT_EXPECT_TRUE(test, seq_moves(rig));
	fake_set_rate(P(t.host[3], 1), IB_FABRIC_WIDTH_4X, IB_FABRIC_SPEED_FDR);
	KUNIT_EXPECT_TRUE(test, seq_moves(rig));
	t.host[3]->desc[0] = 'N';
	KUNIT_EXPECT_TRUE(test, seq_moves(rig));

	twin->guid = t.host[3]->guid;
	fake_plug(P(t.leaf[0], 5), P(twin, 1), ACTIVE);
	KUNIT_EXPECT_TRUE(test, seq_moves(rig));
	KUNIT_EXPECT_TRUE(test, rig_node(rig, twin)->view.facts.conflict);

	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_FALSE(test, seq_moves(rig));
}

static struct kunit_case publish_cases[] = {
	KUNIT_CASE(going_offline_is_one_step),
	KUNIT_CASE(routes_start_at_the_observer_that_is_shown),
	KUNIT_CASE(seq_moves_with_every_change_and_only_then),
	{}
};

RIG_SUITE(publish, publish_cases);
