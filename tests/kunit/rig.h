/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the sweep and the counter round on a fake fabric, like the scheduler without its clock. */
#ifndef RIG_H
#define RIG_H

#include <linux/prandom.h>

#include "counters.h"
#include "diff.h"
#include "fake.h"

#define RIG_MAX_WINDOW	16
#define RIG_MAX_EVENTS	32
#define RIG_QUIET	((struct ibf_refresh){})

#define DOWN	IB_FABRIC_PORT_DOWN
#define INIT	IB_FABRIC_PORT_INIT
#define ACTIVE	IB_FABRIC_PORT_ACTIVE
#define UNKNOWN	IB_FABRIC_PORT_UNKNOWN

#define EVENT(name)	IB_FABRIC_EVENT_##name

/* Ends the case unless @condition holds, and tells which seed repeats that. */
#define CHECK(rig, condition, format, ...) \
	KUNIT_ASSERT_TRUE_MSG((rig)->test, condition, "seed %u: " format, (rig)->seed, \
			      ##__VA_ARGS__)

struct rig_flight {
	struct ibf_query q;
	bool flying, answered;
};

/**
 * struct rig - the module's device-free half, and the fabric that it looks at
 * @test: the running case
 * @fake: the fabric
 * @topo: under test
 * @sweep: under test
 * @round: under test
 * @seed: of @random
 * @random: decides, among other things, the order in which queries are answered and completed
 * @window: most queries under way
 * @max_ports: the parameter
 * @retain_s: the parameter
 * @now: the time of the next commit
 * @tamper: may change a reply; returns false to lose it
 * @budget: for @tamper's own use
 * @starving: allocations may fail
 * @impatient: commits do not always wait for new nodes to be explored
 * @flights: queries
 * @nr_flying: those under way
 * @sweeping: a whole sweep is running
 * @discovering: it is the first from this local port
 * @counting: a round is running
 * @urgent: urgent hints were admitted and are not committed
 * @uncommitted: the same for other work
 * @swept: there has been a whole sweep
 * @steps: since the rig was last idle
 * @smps: sent since the last rig_clear()
 * @pmas: the same
 * @timeouts: the same
 * @misdirected: queries that were answered by another node than they were counted against
 * @changed: some commit changed a view
 * @nodes_lost: as the commits counted them
 * @nr_events: all events
 * @told: events by type
 * @events: the first few, in the order of delivery
 */
struct rig {
	struct kunit *test;
	struct fake fake;
	struct ibf_topology topo;
	struct ibf_sweep sweep;
	struct ibf_round round;

	u32 seed;
	struct rnd_state random;
	unsigned int window;
	u32 max_ports, retain_s;
	time64_t now;
	bool (*tamper)(struct rig *rig, struct ibf_query *q);
	unsigned int budget;
	bool starving, impatient;

	struct rig_flight flights[RIG_MAX_WINDOW];
	unsigned int nr_flying;
	bool sweeping, discovering, counting, urgent, uncommitted, swept;
	unsigned int steps;

	unsigned int smps, pmas, timeouts, misdirected;
	bool changed;
	unsigned int nodes_lost, nr_events, told[FAKE_EVENTS];
	struct ibf_event events[RIG_MAX_EVENTS];
};

static inline u32 rig_below(struct rig *rig, u32 limit)
{
	return prandom_u32_state(&rig->random) % limit;
}

static inline bool rig_one_in(struct rig *rig, u32 n)
{
	return !rig_below(rig, n);
}

/* rig.c */
int rig_suite_init(struct kunit_suite *suite);
void rig_suite_exit(struct kunit_suite *suite);
int rig_init(struct kunit *test);
void rig_exit(struct kunit *test);

#define RIG_SUITE(suite, cases)				\
	static struct kunit_suite suite##_suite = {	\
		.name = "ib_fabric_" #suite,		\
		.suite_init = rig_suite_init,		\
		.suite_exit = rig_suite_exit,		\
		.init = rig_init,			\
		.exit = rig_exit,			\
		.test_cases = cases,			\
	};						\
	kunit_test_suite(suite##_suite)

void rig_reset(struct rig *rig, u32 seed);
void rig_clear(struct rig *rig);
struct fake_node *rig_add(struct rig *rig, u8 type, u8 num_ports);
void rig_start(struct rig *rig, struct fake_port *root);
void rig_stop(struct rig *rig);
void rig_commit(struct rig *rig, enum ibf_commit_kind kind);
void rig_begin_sweep(struct rig *rig, struct ibf_refresh refresh);
void rig_begin_round(struct rig *rig, struct ibf_refresh refresh);
void rig_trap(struct rig *rig, const struct fake_node *node);
bool rig_step(struct rig *rig);
void rig_steps(struct rig *rig, unsigned int most);
void rig_run(struct rig *rig);
void rig_discover(struct rig *rig, struct fake_port *root);
void rig_sweep(struct rig *rig, struct ibf_refresh refresh);
void rig_round(struct rig *rig, struct ibf_refresh refresh);
struct ibf_node *rig_node(struct rig *rig, const struct fake_node *node);
struct ibf_port *rig_port(struct rig *rig, const struct fake_port *port);

/* verify.c */
void verify_commit(struct rig *rig);
void verify_idle(struct rig *rig);
void verify_views(struct rig *rig);
void verify_healthy(struct rig *rig);
unsigned int quiet_cost(struct rig *rig);

/* random.c */
enum random_change {
	CHANGE_PULL	= BIT(0),	/* cables are pulled, and nodes die */
	CHANGE_PLUG	= BIT(1),	/* they return, and the SM activates links */
	CHANGE_RATE	= BIT(2),
	CHANGE_RECABLE	= BIT(3),	/* a cable may be plugged anywhere */
	CHANGE_TRAPS	= BIT(4),	/* switches report what changed */
};

#define for_each_seed(rig) for (random_first(rig); random_more(rig); random_next(rig))

void random_first(struct rig *rig);
bool random_more(struct rig *rig);
void random_next(struct rig *rig);
struct fake_port *random_fabric(struct rig *rig, bool switched);
struct fake_port *random_port(struct rig *rig);
void random_change(struct rig *rig, unsigned int kinds);

#endif
