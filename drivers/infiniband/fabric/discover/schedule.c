// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "discover/derive.h"
#include "discover/diff.h"
#include "discover/publish.h"
#include "discover/schedule.h"
#include "discover/trigger.h"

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
/* No round begins during a rescan, so it waits only this long for the inspection. */
#define MAX_INSPECTION_MS	10000
/* Of that, for Reports to pause. */
#define MAX_FOLLOWING_MS	5000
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
				    (u64)ibf_config(s->config, refresh_interval_s) * MSEC_PER_SEC);
	cycle->refreshed = s->now;
	return all ? IBF_REFRESH_ALL : cycle->refresh;
}

static void end_cycle(struct ibf_schedule *s, struct ibf_cycle *cycle)
{
	cycle->running = false;
	cycle->ended = s->ops->now(s);
	cycle->jitter = JITTER_SCALE - JITTER_RANGE + s->ops->random(s) % (2 * JITTER_RANGE + 1);
}

static void stamp_pass(struct ibf_schedule *s, struct ibf_pass *pass, const struct ibf_cycle *cycle)
{
	pass->ended_ms = s->ops->unix_ms(s);
	pass->duration_us = ktime_us_delta(s->ops->now(s), cycle->began);
}

static bool was_ever_swept(const struct ibf_schedule *s)
{
	return s->topo.view.summary.sweep.generation;
}

static void summarize(const struct ibf_topology *topo, const struct ibf_commit *commit,
		      struct ibf_summary *summary)
{
	const struct ibf_tally *tally = &topo->tally;

	if (commit->kind == IBF_COMMIT_OFFLINE)
		summary->status = IB_FABRIC_STATUS_OFFLINE;
	else if (tally->truncated)
		summary->status = IB_FABRIC_STATUS_TRUNCATED;
	else
		summary->status = tally->failures ? IB_FABRIC_STATUS_PARTIAL : IB_FABRIC_STATUS_OK;
	summary->tally = *tally;
	summary->nr_ports = topo->nr_ports;
	summary->sweep.failures = tally->failures;
	summary->sweep.timeouts = tally->timeouts;
	if (ibf_commit_is_whole(commit))
		summary->swept_at = commit->unix_s;
}

/*
 * First the views with their status, then directories, then the generation, and
 * events last. Only the copying locks readers out, and all of the work is in
 * proportion to the change. The sweep must have settled, or be stopped.
 */
void ibf_schedule_commit(struct ibf_schedule *s, enum ibf_commit_kind kind)
{
	struct ibf_topology *topo = &s->topo;
	struct ibf_summary before = topo->view.summary, summary = before;
	struct ibf_commit commit = {
		.kind = kind,
		.now = s->ops->now(s),
		.unix_s = div_u64(s->ops->unix_ms(s), MSEC_PER_SEC),
		.news.events = LIST_HEAD_INIT(commit.news.events),
	};
	bool whole = ibf_commit_is_whole(&commit);
	struct ibf_node *node;

	s->progress.urgent_began = 0;
	s->progress.uncommitted = s->sweep.nr_due;
	topo->epoch++;

	ibf_topology_expire(topo, commit.now, ibf_config(s->config, retain_s),
			    ibf_config(s->config, max_ports));
	ibf_derive(topo);
	if (kind != IBF_COMMIT_OFFLINE)
		ibf_diff(topo, &commit);
	summarize(topo, &commit, &summary);
	/* Scripts wait for "starting" to end, and then expect all directories. */
	ibf_publish(topo, kind == IBF_COMMIT_FIRST ? &before : &summary, &commit);

	list_for_each_entry(node, &topo->forgotten, remembered)
		s->ops->drop_dirs(s, &node->view);
	s->ops->sync_dirs(s);
	ibf_topology_reap(topo);

	summary.sweep.generation += whole || commit.changed;
	if (whole)
		stamp_pass(s, &summary.sweep, &s->progress.sweep);
	ibf_publish(topo, &summary, NULL);
	if (whole)
		atomic64_set(&s->swept_from, s->progress.sweep.began);
	s->ops->committed(s, &commit, before.status == IB_FABRIC_STATUS_OFFLINE ||
				      before.status == IB_FABRIC_STATUS_STARTING);
}

static void end_round(struct ibf_schedule *s)
{
	struct ibf_summary summary = s->topo.view.summary;

	s->ops->sync_dirs(s);
	summary.round.generation++;
	summary.round.failures = s->round.failures;
	summary.round.timeouts = s->round.timeouts;
	stamp_pass(s, &summary.round, &s->progress.round);
	ibf_publish(&s->topo, &summary, NULL);
	s->ops->round_ended(s);
}

static bool urgent_triggers_may_join(struct ibf_schedule *s)
{
	struct ibf_progress *p = &s->progress;

	return !list_empty(&s->sweep.triggers[true]) && !p->discovering &&
	       (!p->urgent_began || ktime_ms_delta(s->now, p->urgent_began) < MAX_GATHER_MS);
}

static bool try_commit(struct ibf_schedule *s)
{
	struct ibf_progress *p = &s->progress;
	struct ibf_sweep *sweep = &s->sweep;

	if (sweep->nr_urgent && p->urgent_began && ibf_sweep_is_exploring(sweep))
		p->exploring_since = p->exploring_since ?: s->now;
	else
		p->exploring_since = 0;
	if (p->exploring_since && is_due(s, p->exploring_since, MAX_DISCOVERY_MS)) {
		ibf_sweep_defer_new(sweep);
		/* That may have left conclusions to draw before the commit. */
		return !sweep->nr_urgent;
	}
	if (sweep->nr_urgent)
		return false;
	if (p->urgent_began &&
	    (urgent_triggers_may_join(s) || !is_due(s, p->urgent_began, GATHER_MS)))
		return false;

	if (p->sweep.running && !sweep->nr_due) {
		ibf_schedule_commit(s, was_ever_swept(s) ? IBF_COMMIT_WHOLE : IBF_COMMIT_FIRST);
		end_cycle(s, &p->sweep);
		p->discovering = false;
		if (p->rescan == IBF_RESCAN_SWEEPING)
			p->rescan = IBF_RESCAN_SWEPT;
		return true;
	}
	if (p->urgent_began || (p->uncommitted && !sweep->nr_due)) {
		ibf_schedule_commit(s, IBF_COMMIT_PARTIAL);
		return true;
	}
	/* Only once in a sweep: a commit renews the changes that each port may make. */
	if (!p->hurried && !p->discovering && !list_empty(&s->topo.dirty) &&
	    ibf_sweep_is_dragging(sweep)) {
		p->hurried = true;
		ibf_schedule_commit(s, IBF_COMMIT_PARTIAL);
		return true;
	}
	return false;
}

static bool try_triggers(struct ibf_schedule *s)
{
	struct ibf_progress *p = &s->progress;
	struct ibf_sweep *sweep = &s->sweep;
	unsigned int delay = ibf_trigger_settling_delay(sweep);

	if (!delay || is_due(s, p->rechecked, delay)) {
		ibf_trigger_settling(sweep);
		p->rechecked = s->now;
	}
	if (!sweep->awaits_names || p->discovering) {
		p->names_read = s->now;
	} else if (is_due(s, p->names_read, IBF_NAME_TICK_MS)) {
		ibf_trigger_names(sweep);
		p->names_read = s->now;
		return true;
	}

	if (urgent_triggers_may_join(s) && is_due(s, p->urgent_admitted, GATHER_MS)) {
		ibf_trigger_admit(sweep, true);
		p->urgent_admitted = s->now;
		p->urgent_began = p->urgent_began ?: s->now;
		return true;
	}

	/* All that one counter round has noticed is followed up in one go. */
	if (!list_empty(&sweep->triggers[false]) && !p->round.running && !sweep->nr_due) {
		ibf_trigger_admit(sweep, false);
		p->uncommitted = true;
		return true;
	}
	return false;
}

static bool flood_pause_is_over(struct ibf_schedule *s)
{
	const struct ibf_progress *p = &s->progress;
	s64 duration_ms = ktime_ms_delta(p->sweep.ended, p->sweep.began);

	return p->flooded && is_due(s, p->sweep.ended, max_t(s64, FLOOD_PAUSE_MS, 4 * duration_ms));
}

static bool try_sweep(struct ibf_schedule *s)
{
	s64 asked = atomic64_read(&s->rescan_asked);
	struct ibf_progress *p = &s->progress;
	struct ibf_refresh refresh;
	bool rescan, asked_for, light;

	/* A rescan need not wait for a running sweep: it adds to that one's wants. */
	rescan = p->rescan == IBF_RESCAN_IDLE && !p->discovering &&
		 asked > atomic64_read(&s->rescan_done);
	asked_for = atomic64_read(&s->sweep_after) > p->sweep.began;
	if (rescan) {
		p->rescan = IBF_RESCAN_SWEEPING;
		p->rescan_ticket = asked;
	} else if (p->sweep.running ||
		   !(asked_for ||
		     pause_is_over(s, &p->sweep, ibf_config(s->config, sweep_interval_ms)) ||
		     flood_pause_is_over(s))) {
		return false;
	}

	light = !rescan && !asked_for && !p->flooded && s->gets_reports &&
		ibf_config(s->config, counter_interval_ms);
	p->flooded = false;
	p->hurried = false;
	/* The sweep takes over what a round has noticed. */
	p->uncommitted |= !list_empty(&s->sweep.triggers[false]);
	/* Tools clear a whole fabric, and leave no trace on a link whose counters had been 0. */
	refresh = begin_cycle(s, &p->sweep, rescan || s->sweep.errors_cleared);
	s->sweep.errors_cleared = false;
	ibf_sweep_begin(&s->sweep, &refresh, light);
	return true;
}

static bool try_round(struct ibf_schedule *s)
{
	struct ibf_progress *p = &s->progress;
	bool rescan = p->rescan == IBF_RESCAN_SWEPT;
	struct ibf_refresh refresh;

	if (p->round.running) {
		if (!ibf_round_is_done(&s->round))
			return false;
		end_round(s);
		end_cycle(s, &p->round);
		if (p->rescan == IBF_RESCAN_COUNTING)
			p->rescan = IBF_RESCAN_COUNTED;
		else
			ibf_inspection_begin(&s->inspection, &s->round.refresh, false, s->now);
		return true;
	}

	if (rescan)
		p->rescan = IBF_RESCAN_COUNTING;
	else if (p->discovering || p->rescan != IBF_RESCAN_IDLE ||
		 !pause_is_over(s, &p->round, ibf_config(s->config, counter_interval_ms)))
		return false;
	refresh = begin_cycle(s, &p->round, rescan);
	ibf_round_begin(&s->round, &refresh);
	return true;
}

/* A Report about a port takes over what a round has noticed there. */
static bool reports_are_followed_up(struct ibf_schedule *s)
{
	const struct ibf_progress *p = &s->progress;

	return (list_empty(&s->sweep.triggers[true]) && !p->urgent_began) ||
	       is_due(s, p->round.ended, MAX_FOLLOWING_MS);
}

/* Even the flaps that its counters showed are told, and then links are inspected as they are. */
static bool try_end_rescan(struct ibf_schedule *s)
{
	struct ibf_progress *p = &s->progress;

	if (p->rescan == IBF_RESCAN_COUNTED && list_empty(&s->sweep.triggers[false]))
		p->rescan = IBF_RESCAN_FOLLOWING;
	if (p->rescan == IBF_RESCAN_FOLLOWING && !p->uncommitted && reports_are_followed_up(s)) {
		p->rescan = IBF_RESCAN_INSPECTING;
		ibf_inspection_begin(&s->inspection, &s->round.refresh, true, s->now);
		return true;
	}
	if (p->rescan != IBF_RESCAN_INSPECTING ||
	    !(ibf_inspection_is_done(&s->inspection) ||
	      is_due(s, p->round.ended, MAX_INSPECTION_MS)))
		return false;
	s->ops->sync_dirs(s);
	p->rescan = IBF_RESCAN_IDLE;
	atomic64_set_release(&s->rescan_done, p->rescan_ticket);
	s->ops->rescanned(s);
	return true;
}

static bool advance(struct ibf_schedule *s)
{
	s->now = s->ops->now(s);
	s->wake_at = KTIME_MAX;

	return ibf_sweep_settle(&s->sweep) || try_commit(s) || try_end_rescan(s) ||
	       try_triggers(s) || try_sweep(s) || try_round(s);
}

/* Work that is left while nothing is in flight can only be waiting for memory. */
static bool is_stalled(struct ibf_schedule *s)
{
	struct ibf_transport *t = s->dispatch.transport;

	return !list_empty(&s->topo.unsynced) ||
	       ((s->sweep.nr_due || s->progress.round.running ||
		 !ibf_inspection_is_done(&s->inspection)) && t->is_idle(t));
}

/* Does all that can be done without waiting. Returns when to be called again. */
ktime_t ibf_schedule_run(struct ibf_schedule *s)
{
	do {
		ibf_dispatch(&s->dispatch);
		if (s->sweep.blind || s->ops->is_dying(s))
			return KTIME_MAX;
		cond_resched();
	} while (advance(s));

	/* New counters get their files while the next answers are on their way. */
	s->ops->sync_dirs(s);

	if (is_stalled(s))
		return min(s->wake_at, ktime_add_ms(s->now, NO_MEMORY_PAUSE_MS));
	return s->wake_at;
}

void ibf_schedule_report(struct ibf_schedule *s, const struct ibf_sa_message *msg)
{
	struct ibf_progress *p = &s->progress;

	if (ibf_bucket_has_token(&p->trap_cost, s->ops->now(s), TRAP_BURST, TRAP_REFILL_MS))
		ibf_bucket_take(&p->trap_cost, ibf_trigger_trap(&s->sweep, msg), TRAP_REFILL_MS);
	else
		p->flooded = true;
}

/* As ibf_topology_retire(), and brings about the commit. */
int ibf_schedule_retire(struct ibf_schedule *s, u64 guid, u8 port)
{
	int ret = ibf_topology_retire(&s->topo, guid, port);

	s->progress.uncommitted |= !ret;
	return ret;
}

static void publish_status(struct ibf_schedule *s, enum ib_fabric_status status)
{
	struct ibf_summary summary = s->topo.view.summary;

	summary.status = status;
	ibf_publish(&s->topo, &summary, NULL);
}

/*
 * Begins a whole sweep from the port that gave @local. Readers keep the old
 * picture until it has ended.
 */
int ibf_schedule_start(struct ibf_schedule *s, struct ibf_transport *transport,
		       const struct ibf_node_info *local)
{
	struct ibf_progress *p = &s->progress;
	int ret = ibf_sweep_start(&s->sweep, local);

	if (ret)
		return ret;
	s->dispatch.transport = transport;
	s->now = s->ops->now(s);
	memset(p, 0, sizeof(*p));
	p->discovering = true;
	p->round.refreshed = s->now;
	begin_cycle(s, &p->sweep, true);
	if (!was_ever_swept(s))
		publish_status(s, IB_FABRIC_STATUS_STARTING);
	return 0;
}

/* Queries that complete after this change nothing. All must have before a new start. */
void ibf_schedule_stop(struct ibf_schedule *s)
{
	ibf_sweep_stop(&s->sweep);
	ibf_round_stop(&s->round);
	ibf_inspection_stop(&s->inspection);
	s->dispatch.transport = NULL;
}

/* For a scheduler that is stopped, when no other port can take over. */
void ibf_schedule_go_offline(struct ibf_schedule *s)
{
	if (was_ever_swept(s))
		ibf_schedule_commit(s, IBF_COMMIT_OFFLINE);
	else
		publish_status(s, IB_FABRIC_STATUS_OFFLINE);
}

/* @s is zeroed. It begins stopped and offline, and ends with ibf_topology_destroy(). */
void ibf_schedule_init(struct ibf_schedule *s, const struct ibf_schedule_ops *ops,
		       const struct ibf_config *config)
{
	s->ops = ops;
	s->config = config;
	ibf_topology_init(&s->topo);
	ibf_sweep_init(&s->sweep, &s->topo, config);
	ibf_round_init(&s->round, &s->sweep);
	ibf_inspection_init(&s->inspection, &s->topo, config);
	s->dispatch.inspection = &s->inspection;
	s->dispatch.sweep = &s->sweep;
	s->dispatch.round = &s->round;
}
