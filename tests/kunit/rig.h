/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the module's scheduler on a fake fabric, with a clock that only the rig moves. */
#ifndef RIG_H
#define RIG_H

#include <linux/prandom.h>

#include "discover/schedule.h"
#include "fake.h"

#define RIG_MAX_WINDOW	16
#define RIG_MAX_EVENTS	32
#define RIG_FLIGHTS	(IBF_LANES * RIG_MAX_WINDOW)

/* Values of refresh_interval_s: a pass rereads nothing beside its routine, or all. */
#define RIG_QUIET	UINT_MAX
#define RIG_REFRESH	0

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
 * @schedule: under test
 * @topo: its graph
 * @config: the parameters. No pass begins by itself unless a test sets its interval.
 * @seed: of @random
 * @random: decides, among other things, the order in which queries are answered and completed
 * @window: most queries under way in each lane
 * @now: the monotonic clock
 * @boot_ms: the time of day when that was zero
 * @tamper: may change a reply; returns false to lose it
 * @stalls: queries for this attribute stay under way
 * @stalls_at: if set, only those to this node
 * @budget: for @tamper's own use
 * @starving: allocations may fail
 * @impatient: seconds may pass between two steps, so that commits do not wait for new nodes
 * @no_credits: LID-routed queries never leave the local port
 * @transport: what the scheduler sends with
 * @flights: queries
 * @in_lane: how many are under way
 * @verified_seq: of the view that was last checked
 * @steps: since the rig was last idle
 * @smps: sent since the last rig_clear()
 * @pmas: the same
 * @timeouts: the same
 * @misdirected: queries that were answered by another node than they were counted against
 * @went_offline: for a test's own use
 * @changed: some commit changed a view
 * @nodes_lost: as the commits counted them
 * @nr_events: all events
 * @told: events by type
 * @events: the first few, in the order of delivery
 */
struct rig {
	struct kunit *test;
	struct fake fake;
	struct ibf_schedule schedule;
	struct ibf_topology *topo;
	struct ibf_config config;

	u32 seed;
	struct rnd_state random;
	unsigned int window;
	ktime_t now;
	u64 boot_ms;
	bool (*tamper)(struct rig *rig, struct ibf_query *q);
	const struct ibf_attr *stalls;
	const struct ibf_node *stalls_at;
	unsigned int budget;
	bool starving, impatient, no_credits;

	struct ibf_transport transport;
	struct rig_flight flights[RIG_FLIGHTS];
	unsigned int in_lane[IBF_LANES];
	u32 verified_seq;
	unsigned int steps;

	unsigned int smps, pmas, timeouts, misdirected;
	bool went_offline, changed;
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

static inline unsigned int rig_flying(const struct rig *rig)
{
	return rig->in_lane[IBF_LANE_SMP] + rig->in_lane[IBF_LANE_PMA];
}

static inline void rig_wait(struct rig *rig, u64 ms)
{
	rig->now = ktime_add_ms(rig->now, ms);
}

static inline time64_t rig_unix_s(const struct rig *rig)
{
	return div_u64(rig->boot_ms + ktime_to_ms(rig->now), MSEC_PER_SEC);
}

static inline bool rig_is_blind(const struct rig *rig)
{
	return rig->schedule.sweep.blind;
}

/* rig_transport.c */
extern const struct ibf_transport rig_transport;

void rig_deliver_one(struct rig *rig);
void rig_cancel_all(struct rig *rig);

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
void rig_begin_sweep(struct rig *rig, unsigned int refresh_s);
void rig_begin_timed_sweep(struct rig *rig);
void rig_begin_round(struct rig *rig, unsigned int refresh_s);
void rig_trap(struct rig *rig, const struct fake_node *node);
bool rig_step(struct rig *rig);
void rig_steps(struct rig *rig, unsigned int most);
void rig_run(struct rig *rig);
void rig_discover(struct rig *rig, struct fake_port *root);
void rig_sweep(struct rig *rig, unsigned int refresh_s);
void rig_round(struct rig *rig, unsigned int refresh_s);
struct ibf_node *rig_node(struct rig *rig, const struct fake_node *node);
struct ibf_port *rig_port(struct rig *rig, const struct fake_port *port);

/* verify.c */
void verify_published(struct rig *rig);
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
