// SPDX-License-Identifier: GPL-2.0
/* One step of a fabric's worker: what begins, what is committed, and who may send. */
#include <linux/random.h>

#include "fabric.h"
#include "params.h"

/* Reports that come together are followed together, and make one commit. */
#define GATHER_MS		50
/* After this long, further Reports wait for the commit. */
#define MAX_GATHER_MS		500
/* After this long, the commit no longer waits for new nodes to be explored. */
#define MAX_DISCOVERY_MS	5000
/* MADs that Reports may cause at once, and the time in which that refills. */
#define TRAP_BURST		4096
#define TRAP_REFILL_MS		16000
#define FLOOD_PAUSE_MS		5000
#define REPORTS_PER_STEP	64
#define NO_MEMORY_PAUSE_MS	100

/* Pauses vary by a tenth either way, so that several hosts do not keep in step. */
#define JITTER_SCALE		1000
#define JITTER_RANGE		100

static bool is_due(struct ibf_schedule *s, ktime_t since, u64 ms)
{
	ktime_t at = ktime_add_ms(since, ms);

	if (!ktime_before(s->now, at))
		return true;
	s->wake_at = min(s->wake_at, at);
	return false;
}

static bool pause_is_over(struct ibf_schedule *s, const struct ibf_cycle *cycle, u64 interval_ms)
{
	return interval_ms &&
	       is_due(s, cycle->ended, div_u64(interval_ms * cycle->jitter, JITTER_SCALE));
}

/* Returns the share of the refresh that falls to this pass. */
static struct ibf_refresh begin_cycle(struct ibf_schedule *s, struct ibf_cycle *cycle, bool all)
{
	cycle->running = true;
	cycle->began = s->now;
	if (!all)
		ibf_refresh_advance(&cycle->refresh, ktime_ms_delta(s->now, cycle->refreshed),
				    (u64)ibf_param(refresh_interval_s) * MSEC_PER_SEC);
	cycle->refreshed = s->now;
	return all ? IBF_REFRESH_ALL : cycle->refresh;
}

static void end_cycle(struct ibf_cycle *cycle)
{
	cycle->running = false;
	cycle->ended = ktime_get();
	cycle->jitter = JITTER_SCALE - JITTER_RANGE + get_random_u32() % (2 * JITTER_RANGE + 1);
}

/* The sweep has just been started from a new local port, which is a whole sweep. */
void ibf_schedule_start(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;

	memset(s, 0, sizeof(*s));
	s->now = ktime_get();
	s->discovering = true;
	s->round.refreshed = s->now;
	begin_cycle(s, &s->sweep, true);
}

static void commit(struct ibf_fabric *fabric, enum ibf_commit_kind kind)
{
	fabric->schedule.urgent_began = 0;
	fabric->schedule.uncommitted = fabric->sweep.nr_due;
	ibf_fabric_commit(fabric, kind);
}

static bool urgent_hints_may_join(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;

	return !list_empty(&fabric->sweep.hints[true]) && !s->discovering &&
	       (!s->urgent_began || ktime_ms_delta(s->now, s->urgent_began) < MAX_GATHER_MS);
}

static bool try_commit(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	struct ibf_sweep *sweep = &fabric->sweep;

	if (sweep->nr_urgent && s->urgent_began && ibf_sweep_is_exploring(sweep))
		s->exploring_since = s->exploring_since ?: s->now;
	else
		s->exploring_since = 0;
	if (s->exploring_since && is_due(s, s->exploring_since, MAX_DISCOVERY_MS)) {
		ibf_sweep_defer_new(sweep);
		/* That may have left conclusions to draw before the commit. */
		return !sweep->nr_urgent;
	}
	if (sweep->nr_urgent)
		return false;
	if (s->urgent_began &&
	    (urgent_hints_may_join(fabric) || !is_due(s, s->urgent_began, GATHER_MS)))
		return false;

	if (s->sweep.running && !sweep->nr_due) {
		commit(fabric, fabric->summary.sweep.generation ? IBF_COMMIT_WHOLE :
								  IBF_COMMIT_FIRST);
		end_cycle(&s->sweep);
		s->discovering = false;
		if (s->rescan == IBF_RESCAN_SWEEPING)
			s->rescan = IBF_RESCAN_SWEPT;
		return true;
	}
	if (s->urgent_began || (s->uncommitted && !sweep->nr_due)) {
		commit(fabric, IBF_COMMIT_PARTIAL);
		return true;
	}
	return false;
}

static bool try_hints(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	struct ibf_sweep *sweep = &fabric->sweep;
	unsigned int delay = ibf_hint_settling_delay(sweep);

	if (!delay || is_due(s, s->rechecked, delay)) {
		ibf_hint_settling(sweep);
		s->rechecked = s->now;
	}

	if (urgent_hints_may_join(fabric) && is_due(s, s->urgent_admitted, GATHER_MS)) {
		ibf_hint_admit(sweep, true);
		s->urgent_admitted = s->now;
		s->urgent_began = s->urgent_began ?: s->now;
		return true;
	}

	/* All that one counter round has noticed is followed up in one go. */
	if (!list_empty(&sweep->hints[false]) && !s->round.running && !sweep->nr_due) {
		ibf_hint_admit(sweep, false);
		s->uncommitted = true;
		return true;
	}
	return false;
}

static bool flood_pause_is_over(struct ibf_schedule *s)
{
	s64 duration_ms = ktime_ms_delta(s->sweep.ended, s->sweep.began);

	return s->flooded && is_due(s, s->sweep.ended, max_t(s64, FLOOD_PAUSE_MS, 4 * duration_ms));
}

static bool try_sweep(struct ibf_fabric *fabric)
{
	s64 asked = atomic64_read(&fabric->rescan_asked);
	struct ibf_schedule *s = &fabric->schedule;
	struct ibf_refresh refresh;
	bool rescan;

	/* A rescan need not wait for a running sweep: it adds to that one's wants. */
	rescan = s->rescan == IBF_RESCAN_IDLE && !s->discovering &&
		 asked > atomic64_read(&fabric->rescan_done);
	if (rescan) {
		s->rescan = IBF_RESCAN_SWEEPING;
		s->rescan_ticket = asked;
	} else if (s->sweep.running ||
		   !(atomic64_read(&fabric->sweep_after) > s->sweep.began ||
		     pause_is_over(s, &s->sweep, ibf_param(sweep_interval_ms)) ||
		     flood_pause_is_over(s))) {
		return false;
	}

	s->flooded = false;
	refresh = begin_cycle(s, &s->sweep, rescan);
	ibf_sweep_begin(&fabric->sweep, &refresh);
	return true;
}

static bool try_round(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	bool rescan = s->rescan == IBF_RESCAN_SWEPT;
	struct ibf_refresh refresh;

	if (s->round.running) {
		if (!ibf_round_is_done(&fabric->round))
			return false;
		ibf_fabric_end_round(fabric);
		end_cycle(&s->round);
		if (s->rescan == IBF_RESCAN_COUNTING)
			s->rescan = IBF_RESCAN_COUNTED;
		return true;
	}

	if (rescan)
		s->rescan = IBF_RESCAN_COUNTING;
	else if (s->discovering || s->rescan != IBF_RESCAN_IDLE ||
		 !pause_is_over(s, &s->round, ibf_param(counter_interval_ms)))
		return false;
	refresh = begin_cycle(s, &s->round, rescan);
	ibf_round_begin(&fabric->round, &refresh);
	return true;
}

/* A rescan has ended when even the flaps that its counters showed have been told. */
static bool try_end_rescan(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;

	if (s->rescan != IBF_RESCAN_COUNTED || s->uncommitted ||
	    !list_empty(&fabric->sweep.hints[false]))
		return false;
	s->rescan = IBF_RESCAN_IDLE;
	atomic64_set_release(&fabric->rescan_done, s->rescan_ticket);
	wake_up_all(&fabric->rescan_wait);
	return true;
}

static bool advance(struct ibf_fabric *fabric)
{
	fabric->schedule.now = ktime_get();
	fabric->schedule.wake_at = KTIME_MAX;

	return ibf_sweep_settle(&fabric->sweep) || try_commit(fabric) || try_hints(fabric) ||
	       try_end_rescan(fabric) || try_sweep(fabric) || try_round(fabric);
}

enum source { URGENT, RETRY, ROUTINE, ROUND };

static bool send_from(struct ibf_fabric *fabric, enum ibf_lane lane, enum source source)
{
	struct ibf_query *q;
	bool filled;

	if (source == RETRY)
		return ibf_mad_retry(fabric->mad, lane);
	if (source == ROUND ? !fabric->schedule.round.running :
	    lane != IBF_LANE_SMP || !(source == URGENT ? fabric->sweep.nr_urgent :
							 fabric->sweep.nr_due))
		return false;

	q = ibf_mad_blank(fabric->mad, lane, source == URGENT);
	if (!q)
		return false;
	if (source != ROUND)
		filled = ibf_sweep_next(&fabric->sweep, q, source == URGENT);
	else if (lane == IBF_LANE_SMP)
		filled = ibf_round_next_smp(&fabric->round, q);
	else
		filled = ibf_round_next_pma(&fabric->round, q);
	if (filled)
		ibf_mad_submit(fabric->mad);
	return filled;
}

/* Urgent work goes first. The other sources take turns, so that none starves. */
static bool send_one(struct ibf_fabric *fabric, enum ibf_lane lane)
{
	unsigned int i, *turn = &fabric->schedule.turn[lane];

	if (!ibf_mad_has_room(fabric->mad, lane))
		return false;
	if (send_from(fabric, lane, URGENT))
		return true;
	for (i = RETRY; i <= ROUND; i++) {
		*turn = *turn % ROUND + 1;
		if (send_from(fabric, lane, *turn))
			return true;
	}
	return false;
}

static void take_reports(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	struct ibf_sa_message msg;
	unsigned int n;

	for (n = 0; n < REPORTS_PER_STEP; n++) {
		if (!ibf_trap_receive(&fabric->trap, &msg))
			return;
		if (msg.kind != IBF_SA_REPORT)
			continue;
		if (ibf_allowance_left(&s->trap_cost, TRAP_BURST, TRAP_REFILL_MS))
			ibf_allowance_use(&s->trap_cost, ibf_hint_trap(&fabric->sweep, &msg),
					  TRAP_REFILL_MS);
		else
			s->flooded = true;
		cond_resched();
	}
	ibf_fabric_kick(fabric);
}

/* Work that is left while nothing is in flight can only be waiting for memory. */
static bool is_stalled(struct ibf_fabric *fabric)
{
	return !list_empty(&fabric->topo.unsynced) ||
	       ((fabric->sweep.nr_due || fabric->schedule.round.running) &&
		ibf_mad_is_idle(fabric->mad));
}

/* Does all that can be done without waiting. Returns when to be called again. */
ktime_t ibf_schedule_run(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	enum ibf_lane lane;
	ktime_t wake_at;

	lockdep_assert_held(&fabric->work_lock);

	fabric->sweep.max_ports = ibf_param(max_ports);
	ibf_mad_collect(fabric->mad);
	take_reports(fabric);

	do {
		for (lane = 0; lane < IBF_LANES; lane++)
			while (!fabric->sweep.blind && send_one(fabric, lane))
				cond_resched();
		if (fabric->sweep.blind || READ_ONCE(fabric->dying))
			return KTIME_MAX;
		cond_resched();
	} while (advance(fabric));

	/* New counters get their files while the next answers are on their way. */
	ibf_sysfs_sync(fabric);

	if (atomic_xchg(&fabric->renew_traps, 0))
		ibf_trap_renew(&fabric->trap);
	wake_at = min3(s->wake_at, ibf_mad_deadline(fabric->mad),
		       ibf_trap_maintain(&fabric->trap, s->now));
	if (is_stalled(fabric))
		wake_at = min(wake_at, ktime_add_ms(s->now, NO_MEMORY_PAUSE_MS));
	return wake_at;
}
