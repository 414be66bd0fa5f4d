// SPDX-License-Identifier: GPL-2.0
/* The life of a fabric, and the order in which a commit becomes visible. */
#include <linux/debugfs.h>
#include <linux/slab.h>

#include "fabric.h"
#include "local.h"
#include "params.h"

/* By number. An entry holds no reference: it is erased before the last one can go. */
static DEFINE_XARRAY_ALLOC(fabrics);

/* The fabric with the lowest number not below @index, with a reference; or NULL. */
struct ibf_fabric *ibf_fabric_get_from(u32 index)
{
	unsigned long at = index;
	struct ibf_fabric *fabric;

	xa_lock(&fabrics);
	fabric = xa_find(&fabrics, &at, U32_MAX, XA_PRESENT);
	if (fabric)
		get_device(&fabric->dev);
	xa_unlock(&fabrics);
	return fabric;
}

void ibf_fabric_put(struct ibf_fabric *fabric)
{
	put_device(&fabric->dev);
}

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
	ibf_fabric_kick(container_of(to_delayed_work(work), struct ibf_fabric, timer));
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

static void step_work(struct work_struct *work)
{
	struct ibf_fabric *fabric = container_of(work, struct ibf_fabric, work);

	mutex_lock(&fabric->work_lock);
	if (fabric->mad && !fabric->blind) {
		set_timer(fabric, ibf_schedule_run(fabric));
		if (fabric->sweep.blind) {
			WRITE_ONCE(fabric->blind, true);
			ibf_roles_kick();
		}
	}
	mutex_unlock(&fabric->work_lock);
}

void ibf_fabric_summary(struct ibf_fabric *fabric, struct ibf_summary *summary)
{
	down_read(&fabric->topo.lock);
	*summary = fabric->summary;
	up_read(&fabric->topo.lock);
}

static void end_pass(struct ibf_pass *pass, const struct ibf_cycle *cycle)
{
	pass->ended_ms = ibf_unix_ms();
	pass->duration_us = ktime_us_delta(ktime_get(), cycle->began);
}

static enum ib_fabric_status status_of(const struct ibf_tally *tally)
{
	if (tally->truncated)
		return IB_FABRIC_STATUS_TRUNCATED;
	return tally->failures ? IB_FABRIC_STATUS_PARTIAL : IB_FABRIC_STATUS_OK;
}

/* Views first, then directories, then the summary with its generation, and events last. */
void ibf_fabric_commit(struct ibf_fabric *fabric, enum ibf_commit_kind kind)
{
	bool whole = kind == IBF_COMMIT_FIRST || kind == IBF_COMMIT_WHOLE;
	struct ibf_summary *summary = &fabric->summary;
	bool was_away = summary->status <= IB_FABRIC_STATUS_STARTING;
	struct ibf_topology *topo = &fabric->topo;
	struct ibf_commit commit = {
		.kind = kind,
		.now = ktime_get_real_seconds(),
		.retain_s = ibf_param(retain_s),
		.max_ports = ibf_param(max_ports),
	};

	lockdep_assert_held(&fabric->work_lock);

	ibf_view_commit(topo, &commit);
	ibf_sysfs_drop_forgotten(fabric);
	ibf_sysfs_sync(fabric);
	ibf_topology_reap(topo);

	down_write(&topo->lock);
	summary->status = kind == IBF_COMMIT_OFFLINE ? IB_FABRIC_STATUS_OFFLINE :
						       status_of(&topo->tally);
	summary->tally = topo->tally;
	summary->sweep.failures = topo->tally.failures;
	summary->sweep.timeouts = topo->tally.timeouts;
	summary->sweep.generation += whole || commit.changed;
	if (whole)
		end_pass(&summary->sweep, &fabric->schedule.sweep);
	up_write(&topo->lock);
	if (whole || commit.changed)
		sysfs_notify(&fabric->dev.kobj, NULL, "generation");

	if (kind == IBF_COMMIT_OFFLINE) {
		ibf_event_announce(fabric, IB_FABRIC_EVENT_OFFLINE, 0);
		return;
	}
	if (was_away)
		ibf_event_announce(fabric, IB_FABRIC_EVENT_READY, commit.nodes_lost);
	ibf_event_deliver(fabric, &commit);

	if (whole)
		atomic64_set(&fabric->swept_from, fabric->schedule.sweep.began);
	if (whole || commit.changed)
		ibf_roles_kick();
}

void ibf_fabric_end_round(struct ibf_fabric *fabric)
{
	struct ibf_pass *pass = &fabric->summary.round;

	lockdep_assert_held(&fabric->work_lock);

	ibf_sysfs_sync(fabric);
	down_write(&fabric->topo.lock);
	pass->generation++;
	pass->failures = fabric->round.failures;
	pass->timeouts = fabric->round.timeouts;
	end_pass(pass, &fabric->schedule.round);
	up_write(&fabric->topo.lock);
	sysfs_notify(&fabric->dev.kobj, NULL, "counter_generation");
}

/* Has a whole sweep that began after @time ended? If not, one will. */
bool ibf_fabric_sweep_after(struct ibf_fabric *fabric, ktime_t time)
{
	lockdep_assert_held(&ibf_local_lock);

	if (atomic64_read(&fabric->swept_from) >= time)
		return true;
	if (atomic64_read(&fabric->sweep_after) < time) {
		atomic64_set(&fabric->sweep_after, time);
		ibf_fabric_kick(fabric);
	}
	return false;
}

s64 ibf_fabric_ask_rescan(struct ibf_fabric *fabric)
{
	s64 ticket = atomic64_inc_return(&fabric->rescan_asked);

	ibf_fabric_kick(fabric);
	return ticket;
}

static int rescan_result(struct ibf_fabric *fabric, s64 ticket, int outages)
{
	if (atomic64_read_acquire(&fabric->rescan_done) >= ticket)
		return 0;
	if (READ_ONCE(fabric->dying))
		return -ENODEV;
	return atomic_read(&fabric->outages) == outages ? -EINPROGRESS : -ENETDOWN;
}

int ibf_fabric_rescan(struct ibf_fabric *fabric)
{
	/* Read before the status, so that no outage can slip in between. */
	int outages = atomic_read_acquire(&fabric->outages);
	struct ibf_summary summary;
	s64 ticket;

	ibf_fabric_summary(fabric, &summary);
	if (summary.status == IB_FABRIC_STATUS_OFFLINE)
		return READ_ONCE(fabric->dying) ? -ENODEV : -ENETDOWN;

	ticket = ibf_fabric_ask_rescan(fabric);
	return wait_event_interruptible(fabric->rescan_wait,
					rescan_result(fabric, ticket, outages) != -EINPROGRESS) ?:
	       rescan_result(fabric, ticket, outages);
}

static void set_status(struct ibf_fabric *fabric, enum ib_fabric_status status)
{
	down_write(&fabric->topo.lock);
	fabric->summary.status = status;
	up_write(&fabric->topo.lock);
}

/* Readers keep the old picture until the first sweep from the new port has ended. */
int ibf_fabric_attach(struct ibf_fabric *fabric, const struct ibf_local_port ports[IBF_LANES],
		      const struct ibf_node_info *local)
{
	struct ibf_kick kick = { kick_owner, fabric };
	struct ibf_mad *mad = ibf_mad_open(ports, &fabric->stats, kick);
	int ret;

	if (IS_ERR(mad))
		return PTR_ERR(mad);

	mutex_lock(&fabric->work_lock);
	ret = ibf_sweep_start(&fabric->sweep, local);
	if (ret) {
		ibf_mad_close(mad);
	} else {
		fabric->mad = mad;
		if (!fabric->summary.sweep.generation)
			set_status(fabric, IB_FABRIC_STATUS_STARTING);
		ibf_trap_start(&fabric->trap, &ports[IBF_LANE_PMA], kick);
		ibf_schedule_start(fabric);
		ibf_fabric_kick(fabric);
	}
	mutex_unlock(&fabric->work_lock);
	return ret;
}

/* On return the fabric holds nothing of any device. */
void ibf_fabric_detach(struct ibf_fabric *fabric)
{
	struct ibf_port *peer;

	mutex_lock(&fabric->work_lock);
	if (fabric->mad) {
		peer = fabric->topo.root->view.peer;
		if (peer)
			fabric->role.anchor = (struct ibf_node_info){
				.guid = peer->node->info.guid, .port_guid = peer->view.guid };

		/* Both sources let go first, so that the last completions teach them nothing. */
		ibf_sweep_stop(&fabric->sweep);
		ibf_round_stop(&fabric->round);
		ibf_mad_close(fabric->mad);
		fabric->mad = NULL;
		ibf_trap_stop(&fabric->trap);
		WRITE_ONCE(fabric->blind, false);
	}
	mutex_unlock(&fabric->work_lock);
}

/* For a detached fabric that no other port can take over. */
void ibf_fabric_go_offline(struct ibf_fabric *fabric)
{
	mutex_lock(&fabric->work_lock);
	if (fabric->summary.status != IB_FABRIC_STATUS_OFFLINE) {
		if (fabric->summary.sweep.generation)
			ibf_fabric_commit(fabric, IBF_COMMIT_OFFLINE);
		else
			set_status(fabric, IB_FABRIC_STATUS_OFFLINE);
		fabric->role.offline_at = ktime_get();
		atomic_inc_return(&fabric->outages);
		wake_up_all(&fabric->rescan_wait);
	}
	mutex_unlock(&fabric->work_lock);
}

static void fabric_release(struct device *dev)
{
	struct ibf_fabric *fabric = to_fabric(dev);

	ibf_events_destroy(&fabric->events);
	ibf_topology_destroy(&fabric->topo);
	kvfree(fabric);
}

static struct ibf_fabric *fabric_alloc(void)
{
	struct ibf_fabric *fabric = kvzalloc(sizeof(*fabric), GFP_KERNEL);

	if (!fabric)
		return NULL;
	fabric->started_ms = ibf_unix_ms();
	mutex_init(&fabric->work_lock);
	INIT_WORK(&fabric->work, step_work);
	INIT_DELAYED_WORK(&fabric->timer, timer_work);
	init_waitqueue_head(&fabric->rescan_wait);
	spin_lock_init(&fabric->stats.lock);
	ibf_topology_init(&fabric->topo);
	ibf_sweep_init(&fabric->sweep, &fabric->topo);
	ibf_round_init(&fabric->round, &fabric->sweep);
	ibf_events_init(&fabric->events);
	ibf_trap_stop(&fabric->trap);

	device_initialize(&fabric->dev);
	fabric->dev.class = &ibf_class;
	fabric->dev.release = fabric_release;
	device_set_pm_not_required(&fabric->dev);
	return fabric;
}

/* The new fabric is offline, and has the lowest free number. */
struct ibf_fabric *ibf_fabric_create(void)
{
	struct ibf_fabric *fabric = fabric_alloc();

	if (!fabric)
		return NULL;
	if (xa_alloc(&fabrics, &fabric->index, NULL, xa_limit_31b, GFP_KERNEL))
		goto err_put;
	fabric->wq = alloc_ordered_workqueue("ib_fabric%u", 0, fabric->index);
	if (!fabric->wq)
		goto err_erase;
	if (dev_set_name(&fabric->dev, "fabric%u", fabric->index) || device_add(&fabric->dev))
		goto err_wq;
	fabric->nodes_dir = kobject_create_and_add("nodes", &fabric->dev.kobj);
	if (!fabric->nodes_dir)
		goto err_del;

	ibf_debugfs_add(fabric);
	/* The entry is reserved, so this cannot fail. */
	xa_store(&fabrics, fabric->index, fabric, GFP_KERNEL);
	return fabric;

err_del:
	device_del(&fabric->dev);
err_wq:
	destroy_workqueue(fabric->wq);
err_erase:
	xa_erase(&fabrics, fabric->index);
err_put:
	ibf_fabric_put(fabric);
	return NULL;
}

/* Waits for readers of its files, so the caller must not hold ibf_local_lock. */
void ibf_fabric_destroy(struct ibf_fabric *fabric)
{
	/* A waiting rescan holds its file open, and a long sysfs update holds the worker. */
	WRITE_ONCE(fabric->dying, true);
	wake_up_all(&fabric->rescan_wait);
	ibf_fabric_detach(fabric);

	debugfs_remove(fabric->debugfs);
	ibf_sysfs_drop_all(fabric);
	kobject_put(fabric->nodes_dir);
	device_del(&fabric->dev);

	/* Nobody is left to kick the worker, and without a port it sets no timer. */
	cancel_delayed_work_sync(&fabric->timer);
	destroy_workqueue(fabric->wq);
	xa_erase(&fabrics, fabric->index);
	ibf_fabric_put(fabric);
}
