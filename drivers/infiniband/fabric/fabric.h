/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One subnet: it joins a scheduler to a local port, a worker and the exporters.
 *
 * Lock order: the role lock, work_lock, then the view's lock or the ring's.
 * Readers take only the last two, which are never held across a wait.
 */
#ifndef IBF_FABRIC_H
#define IBF_FABRIC_H

#include <linux/workqueue.h>

#include "discover/schedule.h"
#include "export/export.h"
#include "io/trap.h"

struct ibf_local;

/**
 * struct ibf_fabric_role - role.c's own, under its lock
 * @entry: in its list of fabrics
 * @observer: the local port in use
 * @partner: and the one for PMA and SA traffic, which may be the same
 * @anchor: the port that the last observer was cabled to
 * @offline_at: when it last went offline
 * @met_at: since when a fabric with a higher number has reached its observer; else 0
 */
struct ibf_fabric_role {
	struct list_head entry;
	struct ibf_local *observer, *partner;
	struct ibf_node_info anchor;
	ktime_t offline_at, met_at;
};

/**
 * struct ibf_fabric - one subnet
 * @export: its device, whose last reference frees the fabric
 * @stats: MAD statistics
 * @work_lock: its holder is "the worker". Mostly @work; role.c, to change the port;
 *	netlink, to retire a node.
 * @wq: runs @work
 * @work: takes one step
 * @timer: kicks @work
 * @timer_at: what @timer is set for
 * @engine: NULL while no local port observes
 * @trap: the subscription
 * @schedule: with the graph and its view
 * @renew_traps: a local port event has come
 * @blind: the observing port is of no use, and the worker waits for another
 * @dying: the fabric is being removed
 * @outages: times that the fabric went offline
 * @rescan_wait: woken when a rescan has ended, or @outages or @dying changes
 * @role: see above
 */
struct ibf_fabric {
	struct ibf_export export;
	struct ibf_stats stats;

	struct mutex work_lock;	/* nests inside the role lock */
	struct workqueue_struct *wq;
	struct work_struct work;
	struct delayed_work timer;
	ktime_t timer_at;
	struct ibf_transport *engine;
	struct ibf_trap trap;
	struct ibf_schedule schedule;

	atomic_t renew_traps;
	bool blind, dying;
	atomic_t outages;
	wait_queue_head_t rescan_wait;

	struct ibf_fabric_role role;
};

/* When the last completed whole sweep began; 0 if there was none. */
static inline ktime_t ibf_fabric_swept_from(struct ibf_fabric *fabric)
{
	return atomic64_read(&fabric->schedule.swept_from);
}

struct ibf_fabric *ibf_fabric_create(void);
void ibf_fabric_destroy(struct ibf_fabric *fabric);
void ibf_fabric_kick(struct ibf_fabric *fabric);
int ibf_fabric_attach(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
		      const struct ibf_node_info *local, struct ibf_subscription *sub);
void ibf_fabric_name_port(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
			  const struct ibf_node_info *local);
struct ibf_subscription *ibf_fabric_detach(struct ibf_fabric *fabric);
bool ibf_fabric_go_offline(struct ibf_fabric *fabric);
bool ibf_fabric_sweep_after(struct ibf_fabric *fabric, ktime_t time);
s64 ibf_fabric_ask_rescan(struct ibf_fabric *fabric);
void ibf_fabrics_rename(struct ib_device *device);

#endif
