// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "wire/keys.h"
#include "wire/smp.h"

enum { LOCAL = 0x10, SWITCH = 0x20, HOST = 0x30, KEYLESS = 0x40 };

#define KEY(guid)	(0xa1a2a3a400000000ULL | (guid))
#define DEFAULT_KEY	0xd1d2d3d4ULL

static const struct ib_fabric_key keys[] = {
	{ LOCAL, KEY(LOCAL) }, { SWITCH, KEY(SWITCH) }, { HOST, KEY(HOST) },
};

static const struct ib_fabric_neighbor neighbors[] = {
	{ LOCAL, SWITCH, 1, 1 }, { SWITCH, LOCAL, 1, 1 }, { SWITCH, HOST, 2, 1 },
	{ SWITCH, KEYLESS, 254, 1 },
};

static struct ibf_keys *make_set(struct kunit *test)
{
	struct ibf_keys *set = ibf_keys_alloc(ARRAY_SIZE(keys), ARRAY_SIZE(neighbors));

	KUNIT_ASSERT_NOT_NULL(test, set);
	memcpy(set->keys, keys, sizeof(keys));
	memcpy(set->neighbors, neighbors, sizeof(neighbors));
	return set;
}

/* Out of the local port, and then out of the switch's port @last. */
static u64 key_for(const struct ibf_attr *attr, u8 hops, u8 last, u64 to_guid)
{
	struct ibf_config config = { .m_key = ATOMIC64_INIT(DEFAULT_KEY) };
	struct ibf_query q = { .attr = attr, .route = { hops, { 1, last } },
			       .from_guid = LOCAL, .to_guid = to_guid };

	return ibf_keys_choose(&q, &config);
}

static void cables_count_first_then_the_graph_then_the_default(struct kunit *test)
{
	const struct ibf_attr *directed = IBF_SMP(NODE_INFO);

	ibf_keys_replace(make_set(test));
	KUNIT_EXPECT_EQ(test, key_for(directed, 0, 0, 0), KEY(LOCAL));
	KUNIT_EXPECT_EQ(test, key_for(directed, 1, 0, 0), KEY(SWITCH));
	KUNIT_EXPECT_EQ(test, key_for(directed, 2, 2, KEYLESS), KEY(HOST));
	KUNIT_EXPECT_EQ(test, key_for(directed, 2, 254, HOST), DEFAULT_KEY);
	KUNIT_EXPECT_EQ(test, key_for(directed, 2, 3, HOST), KEY(HOST));
	KUNIT_EXPECT_EQ(test, key_for(directed, 2, 3, 0), DEFAULT_KEY);
	KUNIT_EXPECT_EQ(test, key_for(IBF_SMP(NODE_INFO_BY_LID), 0, 0, HOST), KEY(HOST));
	ibf_keys_replace(NULL);
	KUNIT_EXPECT_EQ(test, key_for(directed, 2, 2, HOST), DEFAULT_KEY);
}

static void only_a_difference_is_a_change(struct kunit *test)
{
	struct ibf_keys *recabled = make_set(test);

	recabled->neighbors[ARRAY_SIZE(neighbors) - 1].peer_guid = HOST;
	KUNIT_EXPECT_FALSE(test, ibf_keys_replace(ibf_keys_alloc(0, 1)));
	KUNIT_EXPECT_TRUE(test, ibf_keys_replace(make_set(test)));
	KUNIT_EXPECT_FALSE(test, ibf_keys_replace(make_set(test)));
	KUNIT_EXPECT_TRUE(test, ibf_keys_replace(recabled));
	KUNIT_EXPECT_TRUE(test, ibf_keys_replace(NULL));
}

static void entries_must_ascend(struct kunit *test)
{
	struct ibf_keys *set = make_set(test);

	KUNIT_EXPECT_TRUE(test, ibf_keys_are_valid(set));
	set->neighbors[2].port = 1;
	KUNIT_EXPECT_FALSE(test, ibf_keys_are_valid(set));
	set->neighbors[2].port = 2;
	set->keys[1].guid = KEYLESS;
	KUNIT_EXPECT_FALSE(test, ibf_keys_are_valid(set));
	ibf_keys_free(set);
}

static struct kunit_case keys_cases[] = {
	KUNIT_CASE(cables_count_first_then_the_graph_then_the_default),
	KUNIT_CASE(only_a_difference_is_a_change),
	KUNIT_CASE(entries_must_ascend),
	{}
};

static struct kunit_suite keys_suite = {
	.name = "ib_fabric_keys",
	.test_cases = keys_cases,
};

kunit_test_suite(keys_suite);
