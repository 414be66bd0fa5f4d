// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "util/token_bucket.h"

#define REFILL_MS	1000

static bool has_token_at(struct ibf_bucket *b, u32 burst, u64 ms)
{
	return ibf_bucket_has_token(b, ms_to_ktime(ms), burst, REFILL_MS);
}

static void an_overdraft_is_repaid(struct kunit *test)
{
	struct ibf_bucket b = {};

	KUNIT_EXPECT_TRUE(test, has_token_at(&b, 10, 0));
	ibf_bucket_take(&b, 30, REFILL_MS);
	KUNIT_EXPECT_FALSE(test, has_token_at(&b, 10, 1000));
	KUNIT_EXPECT_FALSE(test, has_token_at(&b, 10, 2099));
	KUNIT_EXPECT_TRUE(test, has_token_at(&b, 10, 2100));
}

static void a_lowered_burst_leaves_no_debt(struct kunit *test)
{
	struct ibf_bucket b = {};

	KUNIT_EXPECT_TRUE(test, has_token_at(&b, 1000, 0));
	ibf_bucket_take(&b, 1000, REFILL_MS);
	KUNIT_EXPECT_FALSE(test, has_token_at(&b, 2, 0));
	KUNIT_EXPECT_TRUE(test, has_token_at(&b, 2, 500));
}

static struct kunit_case token_bucket_cases[] = {
	KUNIT_CASE(an_overdraft_is_repaid),
	KUNIT_CASE(a_lowered_burst_leaves_no_debt),
	{}
};

static struct kunit_suite token_bucket = {
	.name = "ib_fabric_token_bucket",
	.test_cases = token_bucket_cases,
};

kunit_test_suite(token_bucket);
