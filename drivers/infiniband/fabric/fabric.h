/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One subnet: its graph, the worker that keeps it true, and its device.
 *
 * Lock order: ibf_local_lock, work_lock, then topo.lock or events.lock.
 * Readers take only the last two, which are never held across a wait.
 */
#ifndef IBF_FABRIC_H
#define IBF_FABRIC_H

#include <linux/device.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

#include "allowance.h"
#include "counters.h"
#include "diff.h"
#include "stats.h"
#include "trap.h"

struct ibf_local;

/* The last sweep, or the last counter round. */
struct ibf_pass {
	u64 generation;
	u64 ended_ms;		/* Unix time */
	u64 duration_us;
	u32 failures, timeouts;
};

/* What readers see of the fabric as a whole. It changes after sysfs has. */
struct ibf_summary {
	enum ib_fabric_status status;
	struct ibf_tally tally;
	struct ibf_pass sweep, round;
	struct {
		char ibdev[IB_DEVICE_NAME_MAX];
		u32 port;
	} lanes[IBF_LANES];
	u64 node_guid, port_guid;
	u32 standby_ports;
};

/* When one kind of pass runs. */
struct ibf_cycle {
	bool running;
	ktime_t began, ended, refreshed;
	unsigned int jitter;
	struct ibf_refresh refresh;
};

/**
 * struct ibf_schedule - what the worker is in the middle of
 * @sweep: whole sweeps
 * @round: counter rounds
 * @discovering: the first sweep from this local port has not ended
 * @uncommitted: hints have caused work outside a whole sweep
 * @flooded: Reports were dropped, so a whole sweep is owed
 * @urgent_began: when the urgent hints now being followed began to be; else 0
 * @urgent_admitted: when some were last admitted
 * @exploring_since: since when their commit has waited for new nodes; else 0
 * @rechecked: when links on their way up were last read, or none was
 * @trap_cost: MADs that Reports may cause
 * @rescan: how far the oldest waiting rescan has come
 * @rescan_ticket: the last ticket that it serves
 * @turn: the source that each lane last asked
 * @now: the time of this step
 * @wake_at: when the next step is due, if no answer comes before
 */
struct ibf_schedule {
	struct ibf_cycle sweep, round;
	bool discovering, uncommitted, flooded;
	ktime_t urgent_began, urgent_admitted, exploring_since, rechecked;
	struct ibf_allowance trap_cost;
	enum {
		IBF_RESCAN_IDLE,
		IBF_RESCAN_SWEEPING,
		IBF_RESCAN_SWEPT,
		IBF_RESCAN_COUNTING,
		IBF_RESCAN_COUNTED,
	} rescan;
	s64 rescan_ticket;
	unsigned int turn[IBF_LANES];
	ktime_t now, wake_at;
};

/**
 * struct ibf_events - recent events, and the limit on uevents
 * @lock: guards @ring, @first and @last against the worker, their one writer
 * @ring: events by sequence number
 * @first: no event before this one is kept
 * @last: the newest
 * @allowance: of event_burst
 * @dropped: events that no uevent has told of yet
 * @env: room to build a uevent
 */
struct ibf_events {
	struct mutex lock;	/* nests inside work_lock */
	struct xarray ring;
	u64 first, last;
	struct ibf_allowance allowance;
	u32 dropped;
	struct kobj_uevent_env env;
};

/**
 * struct ibf_fabric - one subnet
 * @dev: its last reference frees the fabric
 * @index: the N of fabricN
 * @started_ms: Unix time of its creation
 * @work_lock: its holder is "the worker". Mostly @work; role.c, to change the port.
 * @wq: runs @work
 * @work: takes one step
 * @timer: kicks @work
 * @timer_at: what @timer is set for
 * @mad: NULL while no local port observes
 * @trap: the subscription
 * @topo: the graph
 * @sweep: see sweep.h
 * @round: see counters.h
 * @schedule: see above
 * @summary: under topo.lock
 * @stats: MAD statistics
 * @events: see above
 * @nodes_dir: nodes/ in sysfs
 * @debugfs: its directory there
 * @sweep_after: a whole sweep must begin after this time
 * @swept_from: when the last completed one began
 * @renew_traps: a local port event has come
 * @blind: the observing port is of no use, and the worker waits for another
 * @dying: the fabric is being removed
 * @rescan_asked: the last ticket given to a rescan
 * @rescan_done: the last ticket served
 * @outages: times that the fabric went offline
 * @rescan_wait: woken when one of the last two, or @dying, changes
 * @role: role.c's own, under ibf_local_lock
 */
struct ibf_fabric {
	struct device dev;
	u32 index;
	u64 started_ms;

	struct mutex work_lock;	/* nests inside ibf_local_lock */
	struct workqueue_struct *wq;
	struct work_struct work;
	struct delayed_work timer;
	ktime_t timer_at;
	struct ibf_mad *mad;
	struct ibf_trap trap;
	struct ibf_topology topo;
	struct ibf_sweep sweep;
	struct ibf_round round;
	struct ibf_schedule schedule;

	struct ibf_summary summary;
	struct ibf_stats stats;
	struct ibf_events events;
	struct kobject *nodes_dir;
	struct dentry *debugfs;

	atomic64_t sweep_after, swept_from;
	atomic_t renew_traps;
	bool blind, dying;
	atomic64_t rescan_asked, rescan_done;
	atomic_t outages;
	wait_queue_head_t rescan_wait;

	struct {
		struct list_head entry;
		struct ibf_local *observer, *partner;
		struct ibf_node_info anchor;	/* the port that the last observer was cabled to */
		ktime_t offline_at, met_at;
	} role;
};

static inline struct ibf_fabric *to_fabric(struct device *dev)
{
	return container_of(dev, struct ibf_fabric, dev);
}

static inline u64 ibf_unix_ms(void)
{
	return ktime_to_ms(ktime_get_real());
}

/* fabric.c */
struct ibf_fabric *ibf_fabric_create(void);
void ibf_fabric_destroy(struct ibf_fabric *fabric);
struct ibf_fabric *ibf_fabric_get_from(u32 index);
void ibf_fabric_put(struct ibf_fabric *fabric);
void ibf_fabric_kick(struct ibf_fabric *fabric);
int ibf_fabric_attach(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
		      const struct ibf_node_info *local);
void ibf_fabric_detach(struct ibf_fabric *fabric);
void ibf_fabric_go_offline(struct ibf_fabric *fabric);
void ibf_fabric_commit(struct ibf_fabric *fabric, enum ibf_commit_kind kind);
void ibf_fabric_end_round(struct ibf_fabric *fabric);
void ibf_fabric_summary(struct ibf_fabric *fabric, struct ibf_summary *summary);
bool ibf_fabric_sweep_after(struct ibf_fabric *fabric, ktime_t time);
s64 ibf_fabric_ask_rescan(struct ibf_fabric *fabric);
int ibf_fabric_rescan(struct ibf_fabric *fabric);

/* schedule.c */
void ibf_schedule_start(struct ibf_fabric *fabric);
ktime_t ibf_schedule_run(struct ibf_fabric *fabric);

/* sysfs.c */
extern struct class ibf_class;
void ibf_sysfs_sync(struct ibf_fabric *fabric);
void ibf_sysfs_drop_forgotten(struct ibf_fabric *fabric);
void ibf_sysfs_drop_all(struct ibf_fabric *fabric);

/* event.c */
void ibf_events_init(struct ibf_events *events);
void ibf_events_destroy(struct ibf_events *events);
void ibf_event_announce(struct ibf_fabric *fabric, enum ib_fabric_event_type type, u32 nodes_lost);
void ibf_event_deliver(struct ibf_fabric *fabric, struct ibf_commit *commit);

/* netlink.c */
int ibf_netlink_init(void);
void ibf_netlink_exit(void);
void ibf_netlink_notify(struct ibf_fabric *fabric, const struct ibf_event *event);

/* debugfs.c */
void ibf_debugfs_init(void);
void ibf_debugfs_exit(void);
void ibf_debugfs_add(struct ibf_fabric *fabric);

#endif
