// SPDX-License-Identifier: GPL-2.0
/* The token bucket. It refills so slowly here that only the time that we add counts. */
#include <kunit/test.h>

#include "allowance.h"

#define REFILL_MS	(24 * 3600 * 1000)

static bool left_after(struct ibf_allowance *a, u32 burst, u64 ms)
{
	a->updated_ms -= ms;
	return ibf_allowance_left(a, burst, REFILL_MS);
}

static void an_overdraft_is_repaid(struct kunit *test)
{
	struct ibf_allowance a = {};

	KUNIT_EXPECT_TRUE(test, left_after(&a, 10, 0));
	ibf_allowance_use(&a, 30, REFILL_MS);
	KUNIT_EXPECT_FALSE(test, left_after(&a, 10, REFILL_MS));
	KUNIT_EXPECT_FALSE(test, left_after(&a, 10, REFILL_MS));
	KUNIT_EXPECT_TRUE(test, left_after(&a, 10, REFILL_MS / 10));
}

static void a_lowered_burst_leaves_no_debt(struct kunit *test)
{
	struct ibf_allowance a = {};

	KUNIT_EXPECT_TRUE(test, left_after(&a, 1000, 0));
	ibf_allowance_use(&a, 1000, REFILL_MS);
	KUNIT_EXPECT_FALSE(test, left_after(&a, 2, 0));
	KUNIT_EXPECT_TRUE(test, left_after(&a, 2, REFILL_MS / 2));
}

static struct kunit_case allowance_cases[] = {
	KUNIT_CASE(an_overdraft_is_repaid),
	KUNIT_CASE(a_lowered_burst_leaves_no_debt),
	{}
};

static struct kunit_suite allowance = {
	.name = "ib_fabric_allowance",
	.test_cases = allowance_cases,
};

kunit_test_suite(allowance);
