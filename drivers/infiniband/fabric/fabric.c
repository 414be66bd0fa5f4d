// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "discover/publish.h"
#include "export/debugfs.h"
#include "export/deliver.h"
#include "export/sysfs.h"
#include "export/sysfs_node.h"
#include "fabric.h"
#include "io/engine.h"
#include "params.h"
#include "wake.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define REPORTS_PER_STEP	64

#define to_fabric(ptr, member)	container_of(ptr, struct ibf_fabric, member)

static ktime_t monotonic_time(struct ibf_schedule *s)
{
	return ktime_get();
}

static u64 time_of_day(struct ibf_schedule *s)
{
	return ibf_unix_ms();
}

static u32 random_number(struct ibf_schedule *s)
{
	return get_random_u32();
}

static bool is_dying(struct ibf_schedule *s)
{
	return READ_ONCE(to_fabric(s, schedule)->dying);
}

static void drop_dirs(struct ibf_schedule *s, const struct ibf_node_view *node)
{
	ibf_sysfs_drop_node(&to_fabric(s, schedule)->export, node);
}

/* A node whose files found no memory stays on the list, for the next call. */
static void sync_dirs(struct ibf_schedule *s)
{
	struct ibf_export *ex = &to_fabric(s, schedule)->export;
	struct list_head *unsynced = &s->topo.unsynced;
	struct ibf_node *node, *tmp;
	LIST_HEAD(failed);

	/* All directories first: a peer link needs its target. */
	list_for_each_entry_safe(node, tmp, unsynced, commit.unsynced) {
		if (is_dying(s) || ibf_sysfs_add_node(ex, &node->view)) {
			/* Even so, it must let go of peers that are about to be freed. */
			ibf_sysfs_update_node(ex, &node->view);
			list_move_tail(&node->commit.unsynced, &failed);
		}
		cond_resched();
	}
	list_for_each_entry_safe(node, tmp, unsynced, commit.unsynced)
		if (!is_dying(s) && !ibf_sysfs_update_node(ex, &node->view))
			list_del_init(&node->commit.unsynced);
	list_splice_tail(&failed, unsynced);
}

static void tell(struct ibf_export *ex, struct ibf_commit *commit, bool was_away)
{
	if (commit->kind == IBF_COMMIT_OFFLINE) {
		ibf_event_announce(ex, IB_FABRIC_EVENT_OFFLINE, 0);
		return;
	}
	if (was_away)
		ibf_event_announce(ex, IB_FABRIC_EVENT_READY, commit->news.nodes_lost);
	ibf_event_deliver(ex, &commit->news);
}

static void committed(struct ibf_schedule *s, struct ibf_commit *commit, bool was_away)
{
	struct ibf_export *ex = &to_fabric(s, schedule)->export;
	bool moved = ibf_commit_is_whole(commit) || commit->changed;
	struct ibf_event *event, *tmp;

	trace_ib_fabric_commit(ex->index, commit, ex->view);
	/* Then sysfs may have been left unfinished. */
	if (is_dying(s)) {
		list_for_each_entry_safe(event, tmp, &commit->news.events, entry)
			kfree(event);
		return;
	}

	if (moved)
		sysfs_notify(&ex->dev.kobj, NULL, "generation");
	tell(ex, commit, was_away);
	if (moved)
		ibf_wake_roles();
}

static void round_ended(struct ibf_schedule *s)
{
	sysfs_notify(&to_fabric(s, schedule)->export.dev.kobj, NULL, "counter_generation");
}

static void rescanned(struct ibf_schedule *s)
{
	wake_up_all(&to_fabric(s, schedule)->rescan_wait);
}

static const struct ibf_schedule_ops schedule_ops = {
	.now		= monotonic_time,
	.unix_ms	= time_of_day,
	.random		= random_number,
	.is_dying	= is_dying,
	.drop_dirs	= drop_dirs,
	.sync_dirs	= sync_dirs,
	.committed	= committed,
	.round_ended	= round_ended,
	.rescanned	= rescanned,
};

void ibf_fabric_kick(struct ibf_fabric *fabric)
{
	queue_work(fabric->wq, &fabric->work);
}

static void kick_owner(void *owner)
{
	ibf_fabric_kick(owner);
}

static void timer_work(struct work_struct *work)
{
	ibf_fabric_kick(to_fabric(to_delayed_work(work), timer));
}

static void set_timer(struct ibf_fabric *fabric, ktime_t at)
{
	s64 delay_ms;

	/* A timer that fires too early does no harm, and most steps would only move it on. */
	if (at == KTIME_MAX || (delayed_work_pending(&fabric->timer) && fabric->timer_at <= at))
		return;
	fabric->timer_at = at;

	/* The timer wheel may be late by an eighth, so a long wait is taken in parts. */
	delay_ms = max(ktime_ms_delta(at, ktime_get()), 0LL);
	mod_delayed_work(fabric->wq, &fabric->timer, msecs_to_jiffies(delay_ms - delay_ms / 8 + 1));
}

static void take_reports(struct ibf_fabric *fabric)
{
	struct ibf_sa_message msg;
	unsigned int n;

	for (n = 0; n < REPORTS_PER_STEP; n++) {
		if (!ibf_trap_receive(&fabric->trap, &msg))
			return;
		if (msg.kind == IBF_SA_REPORT)
			ibf_schedule_report(&fabric->schedule, &msg);
		cond_resched();
	}
	ibf_fabric_kick(fabric);
}

static void step(struct ibf_fabric *fabric)
{
	struct ibf_schedule *s = &fabric->schedule;
	ktime_t wake_at;

	ibf_engine_collect(fabric->engine);
	take_reports(fabric);
	s->topo.limited = ibf_is_limited_member(&fabric->trap.port);
	s->gets_reports = fabric->stats.traps == IB_FABRIC_TRAPS_ACTIVE;
	wake_at = ibf_schedule_run(s);
	if (s->sweep.blind) {
		WRITE_ONCE(fabric->blind, true);
		ibf_wake_roles();
	}
	if (s->sweep.blind || is_dying(s))
		return;

	if (atomic_xchg(&fabric->renew_traps, 0))
		ibf_trap_renew(&fabric->trap);
	set_timer(fabric, min3(wake_at, ibf_engine_deadline(fabric->engine),
			       ibf_trap_maintain(&fabric->trap, s->now)));
}

static void step_work(struct work_struct *work)
{
	struct ibf_fabric *fabric = to_fabric(work, work);

	mutex_lock(&fabric->work_lock);
	if (fabric->engine && !fabric->blind)
		step(fabric);
	mutex_unlock(&fabric->work_lock);
}

/* Has a whole sweep that began after @time ended? If not, one will. For one caller at a time. */
bool ibf_fabric_sweep_after(struct ibf_fabric *fabric, ktime_t time)
{
	if (ibf_fabric_swept_from(fabric) >= time)
		return true;
	if (atomic64_read(&fabric->schedule.sweep_after) < time) {
		atomic64_set(&fabric->schedule.sweep_after, time);
		ibf_fabric_kick(fabric);
	}
	return false;
}

s64 ibf_fabric_ask_rescan(struct ibf_fabric *fabric)
{
	s64 ticket = atomic64_inc_return(&fabric->schedule.rescan_asked);

	ibf_fabric_kick(fabric);
	return ticket;
}

static int rescan_result(struct ibf_fabric *fabric, s64 ticket, int outages)
{
	if (atomic64_read_acquire(&fabric->schedule.rescan_done) >= ticket)
		return 0;
	if (READ_ONCE(fabric->dying))
		return -ENODEV;
	return atomic_read(&fabric->outages) == outages ? -EINPROGRESS : -ENETDOWN;
}

static bool is_offline(const struct ibf_view *view)
{
	bool offline;

	ibf_view_lock(view);
	offline = view->summary.status == IB_FABRIC_STATUS_OFFLINE;
	ibf_view_unlock(view);
	return offline;
}

static int rescan(struct ibf_export *ex)
{
	struct ibf_fabric *fabric = to_fabric(ex, export);
	/* Read before the status, so that no outage can slip in between. */
	int outages = atomic_read_acquire(&fabric->outages);
	s64 ticket;

	if (is_offline(ex->view))
		return READ_ONCE(fabric->dying) ? -ENODEV : -ENETDOWN;

	ticket = ibf_fabric_ask_rescan(fabric);
	return wait_event_interruptible(fabric->rescan_wait,
					rescan_result(fabric, ticket, outages) != -EINPROGRESS) ?:
	       rescan_result(fabric, ticket, outages);
}

static int forget(struct ibf_export *ex, u64 guid, u8 port)
{
	struct ibf_fabric *fabric = to_fabric(ex, export);
	int ret = mutex_lock_killable(&fabric->work_lock);

	if (ret)
		return ret;
	ret = ibf_schedule_retire(&fabric->schedule, guid, port);
	/* A fabric that is detached may have lost its workqueue already. */
	if (!ret && fabric->engine)
		ibf_fabric_kick(fabric);
	mutex_unlock(&fabric->work_lock);
	return ret;
}

static void stage_observer(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
			   const struct ibf_node_info *local)
{
	struct ibf_topology *topo = &fabric->schedule.topo;
	struct ibf_observer observer;
	enum ibf_lane lane;

	memset(&observer, 0, sizeof(observer));
	observer.node_guid = local->guid;
	observer.port_guid = local->port_guid;
	for (lane = 0; lane < IBF_LANES; lane++) {
		const struct ibf_local_port *port = ports[lane].device ? &ports[lane] : ports;

		observer.lanes[lane].ibdev_index = port->device->index;
		observer.lanes[lane].port = port->num;
	}
	ibf_stage_observer(topo, &observer);

	/* Only now, so that no rename can fall between the reading of a name and its staging. */
	for (lane = 0; lane < IBF_LANES && ports[lane].device; lane++)
		ibf_rename_observer(topo, ports[lane].device->index, ports[lane].device->name);
}

/* It takes only the views' locks, and so never waits for a fabric. */
void ibf_fabrics_rename(struct ib_device *device)
{
	struct ibf_export *ex;
	u32 index = 0;

	while ((ex = ibf_export_get_from(index))) {
		ibf_rename_observer(&to_fabric(ex, export)->schedule.topo, device->index,
				    device->name);
		index = ex->index + 1;
		ibf_export_put(ex);
	}
}

/* A new fabric shows this port as its observer, and stays offline. */
void ibf_fabric_name_port(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
			  const struct ibf_node_info *local)
{
	mutex_lock(&fabric->work_lock);
	stage_observer(fabric, ports, local);
	ibf_schedule_go_offline(&fabric->schedule);
	mutex_unlock(&fabric->work_lock);
}

/* If it succeeds, it takes over @sub, which may be NULL. */
int ibf_fabric_attach(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
		      const struct ibf_node_info *local, struct ibf_subscription *sub)
{
	struct ibf_kick kick = { kick_owner, fabric };
	struct ibf_transport *engine = ibf_engine_open(ports, &ibf_params, &fabric->stats, kick);
	int ret;

	if (IS_ERR(engine))
		return PTR_ERR(engine);

	mutex_lock(&fabric->work_lock);
	stage_observer(fabric, ports, local);
	ret = ibf_schedule_start(&fabric->schedule, engine, local);
	if (ret) {
		ibf_engine_close(engine);
	} else {
		fabric->engine = engine;
		ibf_trap_start(&fabric->trap, &ports[IBF_LANE_PMA], kick, sub);
		ibf_fabric_kick(fabric);
	}
	mutex_unlock(&fabric->work_lock);
	return ret;
}

/* On return the fabric holds nothing of any device. Returns what ibf_trap_stop() does. */
struct ibf_subscription *ibf_fabric_detach(struct ibf_fabric *fabric)
{
	struct ibf_subscription *left = NULL;
	const struct ibf_port_view *peer;

	mutex_lock(&fabric->work_lock);
	if (fabric->engine) {
		peer = fabric->schedule.topo.root->view.facts.peer;
		if (peer) {
			fabric->role.anchor.guid = peer->node->facts.info.guid;
			fabric->role.anchor.port_guid = peer->facts.guid;
		}

		ibf_schedule_stop(&fabric->schedule);
		ibf_engine_close(fabric->engine);
		fabric->engine = NULL;
		left = ibf_trap_stop(&fabric->trap);
		WRITE_ONCE(fabric->blind, false);
	}
	mutex_unlock(&fabric->work_lock);
	return left;
}

/* For a detached fabric that no other port can take over. Returns false if it was offline. */
bool ibf_fabric_go_offline(struct ibf_fabric *fabric)
{
	if (is_offline(fabric->export.view))
		return false;
	mutex_lock(&fabric->work_lock);
	ibf_schedule_go_offline(&fabric->schedule);
	mutex_unlock(&fabric->work_lock);
	atomic_inc_return(&fabric->outages);
	wake_up_all(&fabric->rescan_wait);
	return true;
}

static void fabric_release(struct device *dev)
{
	struct ibf_fabric *fabric = to_fabric(dev, export.dev);

	ibf_ring_destroy(&fabric->export.ring);
	ibf_topology_destroy(&fabric->schedule.topo);
	kvfree(fabric);
}

static struct ibf_fabric *fabric_alloc(void)
{
	struct ibf_fabric *fabric = kvzalloc(sizeof(*fabric), GFP_KERNEL);
	struct ibf_export *ex;

	if (!fabric)
		return NULL;
	mutex_init(&fabric->work_lock);
	INIT_WORK(&fabric->work, step_work);
	INIT_DELAYED_WORK(&fabric->timer, timer_work);
	init_waitqueue_head(&fabric->rescan_wait);
	spin_lock_init(&fabric->stats.lock);
	ibf_schedule_init(&fabric->schedule, &schedule_ops, &ibf_params);
	ibf_trap_init(&fabric->trap, &ibf_params, &fabric->stats);

	ex = &fabric->export;
	ibf_export_init(ex);
	ex->dev.release = fabric_release;
	ex->view = &fabric->schedule.topo.view;
	ex->config = &ibf_params;
	ex->stats = &fabric->stats;
	ex->rescan = rescan;
	ex->forget = forget;
	return fabric;
}

/* The new fabric is offline, and has the lowest free number. */
struct ibf_fabric *ibf_fabric_create(void)
{
	struct ibf_fabric *fabric = fabric_alloc();
	struct ibf_export *ex;

	if (!fabric)
		return NULL;
	ex = &fabric->export;
	if (ibf_export_take_index(ex))
		goto err_put;
	fabric->wq = alloc_ordered_workqueue("ib_fabric%u", 0, ex->index);
	if (!fabric->wq)
		goto err_index;
	if (ibf_sysfs_add(ex))
		goto err_wq;

	ibf_debugfs_add(ex);
	ibf_export_list(ex);
	return fabric;

err_wq:
	destroy_workqueue(fabric->wq);
err_index:
	ibf_export_free_index(ex);
err_put:
	ibf_export_put(ex);
	return NULL;
}

/* It is detached. This waits for readers of its files, so the role lock must not be held. */
void ibf_fabric_destroy(struct ibf_fabric *fabric)
{
	struct ibf_export *ex = &fabric->export;

	/* A waiting rescan holds its file open, and a long sysfs update holds the worker. */
	WRITE_ONCE(fabric->dying, true);
	wake_up_all(&fabric->rescan_wait);

	debugfs_remove(ex->debugfs);
	ibf_sysfs_del(ex);

	/* Nobody is left to kick the worker, and without a port it sets no timer. */
	cancel_delayed_work_sync(&fabric->timer);
	destroy_workqueue(fabric->wq);
	ibf_export_free_index(ex);
	ibf_export_put(ex);
}
