/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scheduler: what begins when, and what is committed. It owns the graph and
 * both passes. It has no device and no clock but those that it is given.
 */
#ifndef IBF_SCHEDULE_H
#define IBF_SCHEDULE_H

#include "discover/commit.h"
#include "discover/dispatch.h"
#include "util/token_bucket.h"
#include "wire/sa.h"

struct ibf_schedule;

/**
 * struct ibf_schedule_ops - what the scheduler needs of its owner
 * @now: the monotonic clock
 * @unix_ms: the time of day, which is only shown and never waited for
 * @random: for jitter
 * @is_dying: the owner is going, so nothing is worth finishing
 * @drop_dirs: of a node that is about to be freed
 * @sync_dirs: brings the directories of the topology's unsynced nodes in step with their views
 * @committed: readers can see all of @commit. Takes its events. @was_away: it ends an outage.
 * @round_ended: readers can see all of a counter round
 * @rescanned: rescan_done has moved
 */
struct ibf_schedule_ops {
	ktime_t (*now)(struct ibf_schedule *s);
	u64 (*unix_ms)(struct ibf_schedule *s);
	u32 (*random)(struct ibf_schedule *s);
	bool (*is_dying)(struct ibf_schedule *s);
	void (*drop_dirs)(struct ibf_schedule *s, const struct ibf_node_view *node);
	void (*sync_dirs)(struct ibf_schedule *s);
	void (*committed)(struct ibf_schedule *s, struct ibf_commit *commit, bool was_away);
	void (*round_ended)(struct ibf_schedule *s);
	void (*rescanned)(struct ibf_schedule *s);
};

/* When one kind of pass runs. */
struct ibf_cycle {
	bool running;
	ktime_t began, ended, refreshed;
	unsigned int jitter;
	struct ibf_refresh refresh;
};

/**
 * struct ibf_progress - what the scheduler is in the middle of; each new observer starts afresh
 * @sweep: whole sweeps
 * @round: counter rounds
 * @discovering: the first sweep from this local port has not ended
 * @uncommitted: triggers have caused work outside a whole sweep
 * @flooded: Reports were dropped, so a whole sweep is owed
 * @hurried: the whole sweep has had a commit that did not wait for slow nodes
 * @urgent_began: when the urgent triggers now being followed began to be; else 0
 * @urgent_admitted: when some were last admitted
 * @exploring_since: since when their commit has waited for new nodes; else 0
 * @rechecked: when links on their way up were last read, or none was
 * @names_read: when factory descriptions last had their tick, or none waited for one
 * @trap_cost: MADs that Reports may cause
 * @rescan: how far the oldest waiting rescan has come
 * @rescan_ticket: the last ticket that it serves
 */
struct ibf_progress {
	struct ibf_cycle sweep, round;
	bool discovering, uncommitted, flooded, hurried;
	ktime_t urgent_began, urgent_admitted, exploring_since, rechecked, names_read;
	struct ibf_bucket trap_cost;
	enum {
		IBF_RESCAN_IDLE,
		IBF_RESCAN_SWEEPING,
		IBF_RESCAN_SWEPT,
		IBF_RESCAN_COUNTING,
		IBF_RESCAN_COUNTED,
		IBF_RESCAN_FOLLOWING,
		IBF_RESCAN_INSPECTING,
	} rescan;
	s64 rescan_ticket;
};

/**
 * struct ibf_schedule - all the worker's own, but for the atomics and the topology's view
 * @ops: see above
 * @config: the parameters
 * @topo: the graph
 * @sweep: see sweep.h
 * @round: see round.h
 * @inspection: see inspect.h
 * @dispatch: see dispatch.h
 * @progress: see above
 * @gets_reports: the SA has accepted the subscription, and withholds nothing; the owner sets it
 * @now: the time of this step
 * @wake_at: when the next step is due, if no answer comes before
 * @sweep_after: a whole sweep must begin after this time
 * @swept_from: when the last completed one began
 * @rescan_asked: the last ticket given to a rescan
 * @rescan_done: the last ticket served
 */
struct ibf_schedule {
	const struct ibf_schedule_ops *ops;
	const struct ibf_config *config;
	struct ibf_topology topo;
	struct ibf_sweep sweep;
	struct ibf_round round;
	struct ibf_inspection inspection;
	struct ibf_dispatch dispatch;
	struct ibf_progress progress;
	bool gets_reports;
	ktime_t now, wake_at;

	atomic64_t sweep_after, swept_from;
	atomic64_t rescan_asked, rescan_done;
};

void ibf_schedule_init(struct ibf_schedule *s, const struct ibf_schedule_ops *ops,
		       const struct ibf_config *config);
int ibf_schedule_start(struct ibf_schedule *s, struct ibf_transport *transport,
		       const struct ibf_node_info *local);
void ibf_schedule_stop(struct ibf_schedule *s);
void ibf_schedule_go_offline(struct ibf_schedule *s);
void ibf_schedule_commit(struct ibf_schedule *s, enum ibf_commit_kind kind);
void ibf_schedule_report(struct ibf_schedule *s, const struct ibf_sa_message *msg);
int ibf_schedule_retire(struct ibf_schedule *s, u64 guid, u8 port);
ktime_t ibf_schedule_run(struct ibf_schedule *s);

#endif
