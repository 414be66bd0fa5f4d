// SPDX-License-Identifier: GPL-2.0
/* An XDR adapter: four ports with one GUID and one LID, cabled to four switches. */
#include "tree.h"

static struct fake_node *discover_adapter(struct rig *rig, bool one_lid)
{
	struct tree t = tree_build(rig);
	struct fake_node *host = rig_add(rig, IB_FABRIC_NODE_CA, 4);
	struct fake_port *plane;
	unsigned int i;

	host->planes = true;
	for (i = 0; i < 2; i++) {
		fake_plug(P(t.leaf[i], 5), P(host, i + 1), ACTIVE);
		fake_plug(P(t.spine[i], 3), P(host, i + 3), ACTIVE);
	}
	fake_for_each_port(plane, host) {
		plane->lid = one_lid ? 100 : 100 + plane->num;
		plane->xmit_data = 1000 + plane->num;
	}
	rig_discover(rig, P(t.host[0], 1));
	return host;
}

static void expect_planes_read(struct rig *rig, struct fake_node *host)
{
	struct fake_port *plane;

	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(rig->test, rig->schedule.round.failures, 0);
	fake_for_each_port(plane, host) {
		const struct ibf_reading *reading = &rig_port(rig, plane)->view.counters.reading;

		if (plane->peer)
			KUNIT_EXPECT_EQ(rig->test, reading->value[IB_FABRIC_COUNTER_XMIT_DATA],
					plane->xmit_data);
		plane->xmit_data += 10;
	}
}

static void every_plane_is_read_whichever_gets_the_packets(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *host = discover_adapter(rig, true);

	expect_planes_read(rig, host);
	fake_pull(P(host, 1));
	rig_sweep(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->told[EVENT(LINK_DOWN)], 1);
	KUNIT_EXPECT_EQ(test, rig->nr_events, 1);
	expect_planes_read(rig, host);
}

static void ports_that_swap_their_lids_are_no_planes(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *host = discover_adapter(rig, false);

	swap(P(host, 1)->lid, P(host, 2)->lid);
	rig_round(rig, RIG_QUIET);
	KUNIT_EXPECT_EQ(test, rig->schedule.round.failures, 2);
}

static void a_report_of_the_guid_is_about_all_planes(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_node *host = discover_adapter(rig, true);
	struct ibf_sa_message msg = {
		.kind = IBF_SA_REPORT, .trap = 65, .port_guid = fake_port_guid(P(host, 1)),
	};

	fake_pull(P(host, 3));
	rig_clear(rig);
	ibf_schedule_report(&rig->schedule, &msg);
	rig_run(rig);
	KUNIT_EXPECT_EQ(test, P(host, 3)->events[EVENT(LINK_DOWN)], 1);
}

static struct kunit_case planes_cases[] = {
	KUNIT_CASE(every_plane_is_read_whichever_gets_the_packets),
	KUNIT_CASE(ports_that_swap_their_lids_are_no_planes),
	KUNIT_CASE(a_report_of_the_guid_is_about_all_planes),
	{}
};

RIG_SUITE(planes, planes_cases);
