// SPDX-License-Identifier: GPL-2.0
/*
 * Which local port observes which fabric. Only one thing shows that two ports
 * are in the same subnet: a sweep from one of them reaches the other. All roles
 * are worked out anew whenever a port or a fabric changes.
 */
#include "fabric.h"
#include "local.h"
#include "params.h"

/* Port events can be lost, and none tells of a link that only came up to Init. */
#define POLL_MS		2000
#define FIRST_RETRY_MS	1000
/* How long an observer may wait for the SM while a standby is active already. */
#define INACTIVE_MS	10000

static LIST_HEAD(fabrics);	/* by number */
static ktime_t polled_at;
static atomic_t key_changed;

static void update_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(update, update_work);

/* Parameters can be written before the module has started and while it goes. */
static DEFINE_SPINLOCK(running_lock);
static bool running;

#define for_each_fabric(fabric)	list_for_each_entry(fabric, &fabrics, role.entry)
#define for_each_local(local)	list_for_each_entry(local, &ibf_locals, entry)

void ibf_roles_kick(void)
{
	spin_lock(&running_lock);
	if (running)
		mod_delayed_work(system_long_wq, &update, 0);
	spin_unlock(&running_lock);
}

/* All that was silent may have been so only for want of the right key. */
void ibf_roles_new_key(void)
{
	spin_lock(&running_lock);
	atomic_set(&key_changed, running);
	spin_unlock(&running_lock);
	ibf_roles_kick();
}

enum sight { UNKNOWN, REMEMBERED, REACHED };

static enum sight sight_of(struct ibf_fabric *fabric, const struct ibf_node_info *info)
{
	enum sight sight = UNKNOWN;
	struct ibf_node *node;
	struct ibf_port *port;

	down_read(&fabric->topo.lock);
	node = ibf_topology_find(&fabric->topo, info->guid);
	if (node)
		ibf_for_each_port(port, node)
			if (port->view.listed && port->view.guid == info->port_guid)
				sight = max(sight, port->view.reached ? REACHED : REMEMBERED);
	up_read(&fabric->topo.lock);
	return sight;
}

static struct ibf_fabric *fabric_reaching(const struct ibf_node_info *info)
{
	struct ibf_fabric *fabric;

	for_each_fabric(fabric)
		if (fabric->role.observer && sight_of(fabric, info) == REACHED)
			return fabric;
	return NULL;
}

/* Each try with a wrong M_Key raises a trap, so tries grow rare. A lack of memory raises none. */
static void note_failure(struct ibf_local *local, int error)
{
	u64 wait_ms;

	if (error == -ENOMEM)
		local->failures = 0;
	wait_ms = (u64)FIRST_RETRY_MS << min(local->failures++, 20U);
	local->changed_at = ktime_get();
	local->retry_at = ktime_add_ms(local->changed_at,
				       min_t(u64, wait_ms,
					     ibf_param(refresh_interval_s) * MSEC_PER_SEC));
}

static void forgive(struct ibf_local *local)
{
	local->failures = 0;
	local->retry_at = 0;
}

static void dismiss_observer(struct ibf_fabric *fabric)
{
	ibf_fabric_detach(fabric);
	if (fabric->role.observer)
		fabric->role.observer->role = IBF_ROLE_WAITING;
	fabric->role.observer = NULL;
	fabric->role.partner = NULL;
}

/* The port's device is going. */
void ibf_roles_release(struct ibf_local *local)
{
	struct ibf_fabric *fabric;

	lockdep_assert_held(&ibf_local_lock);

	for_each_fabric(fabric)
		if (fabric->role.observer == local || fabric->role.partner == local)
			dismiss_observer(fabric);
}

/* An offline fabric keeps the name of its last observer. */
static void publish_observer(struct ibf_fabric *fabric, struct ibf_local *observer,
			     struct ibf_local *partner)
{
	struct ibf_local *lanes[IBF_LANES] = { observer, partner ?: observer };
	struct ibf_summary *summary = &fabric->summary;
	struct ibf_local *local;
	unsigned int lane;

	down_write(&fabric->topo.lock);
	summary->standby_ports = 0;
	for_each_local(local)
		summary->standby_ports += local->fabric == fabric &&
					  local->role == IBF_ROLE_STANDBY;
	for (lane = 0; observer && lane < IBF_LANES; lane++) {
		strscpy(summary->lanes[lane].ibdev, lanes[lane]->port.device->name,
			sizeof(summary->lanes[lane].ibdev));
		summary->lanes[lane].port = lanes[lane]->port.num;
		summary->node_guid = observer->info.guid;
		summary->port_guid = observer->info.port_guid;
	}
	up_write(&fabric->topo.lock);
}

void ibf_roles_publish(void)
{
	struct ibf_fabric *fabric;

	lockdep_assert_held(&ibf_local_lock);

	for_each_fabric(fabric)
		publish_observer(fabric, fabric->role.observer, fabric->role.partner);
}

static bool appoint(struct ibf_fabric *fabric, struct ibf_local *local)
{
	struct ibf_local_port ports[IBF_LANES] = { local->port };
	struct ibf_local *partner = ibf_local_partner(local);
	int ret;

	if (partner)
		ports[IBF_LANE_PMA] = partner->port;
	ret = ibf_fabric_attach(fabric, ports, &local->info);
	if (ret) {
		note_failure(local, ret);
		local->role = IBF_ROLE_FAILED;
		return false;
	}
	fabric->role.observer = local;
	fabric->role.partner = partner;
	local->role = IBF_ROLE_OBSERVER;
	local->fabric = fabric;
	publish_observer(fabric, local, partner);
	return true;
}

static void take_event(struct ibf_local *local)
{
	struct ibf_fabric *fabric;

	local->changed_at = ktime_get();
	forgive(local);
	for_each_fabric(fabric) {
		bool in_use = fabric->role.observer == local || fabric->role.partner == local;

		if (in_use)
			atomic_set(&fabric->renew_traps, 1);
		if (in_use || local->fabric == fabric)
			ibf_fabric_sweep_after(fabric, local->changed_at);
	}
}

static void refresh_local(struct ibf_local *local, bool poll, bool new_key)
{
	bool event = atomic_xchg(&local->had_event, 0);

	if (!local->has_smi && !local->has_gsi)
		return;
	/* A query is several firmware commands, and a host may have dozens of idle VFs. */
	if (local->guid && (local->role == IBF_ROLE_NOT_SELECTED || local->role == IBF_ROLE_MUTE))
		poll = false;
	if (event || poll)
		event |= ibf_local_query(local);
	if (event)
		take_event(local);
	if (new_key)
		forgive(local);
	local->selected |= ibf_param_selects(local->port.device->name, local->port.num,
					     local->guid);
}

static bool identify(struct ibf_local *local)
{
	int ret;

	if (local->info.guid)
		return true;
	if (ktime_before(ktime_get(), local->retry_at))
		return false;
	ret = ibf_local_probe(local);
	if (ret)
		note_failure(local, ret);
	return !ret;
}

/* Gives every port that cannot observe its role, and leaves the others WAITING or better. */
static void screen_local(struct ibf_local *local)
{
	struct ibf_local *partner = ibf_local_partner(local);
	enum ibf_role role = max(local->role, IBF_ROLE_WAITING);

	local->selected |= partner && partner->selected;
	if (!local->has_smi)
		role = local->has_gsi ? IBF_ROLE_NO_SMI : IBF_ROLE_NOT_INFINIBAND;
	else if (!local->selected)
		role = IBF_ROLE_NOT_SELECTED;
	else if (!identify(local))
		role = IBF_ROLE_MUTE;
	else if (local->state <= IB_PORT_DOWN)
		role = IBF_ROLE_DOWN;
	local->role = role;
}

static struct ibf_local *best_standby(struct ibf_fabric *fabric)
{
	struct ibf_local *local, *best = NULL;

	for_each_local(local)
		if (local->role >= IBF_ROLE_WAITING && local->role != IBF_ROLE_OBSERVER &&
		    !local->failures && (!best || local->state > best->state) &&
		    sight_of(fabric, &local->info) == REACHED)
			best = local;
	return best;
}

/* Until it is ACTIVE, a port can read no counters. */
static bool is_left_behind(struct ibf_fabric *fabric, struct ibf_local *observer)
{
	struct ibf_local *standby;

	if (observer->state == IB_PORT_ACTIVE ||
	    ktime_ms_delta(ktime_get(), observer->changed_at) < INACTIVE_MS)
		return false;
	standby = best_standby(fabric);
	return standby && standby->state == IB_PORT_ACTIVE;
}

static void keep_observed(struct ibf_fabric *fabric)
{
	struct ibf_local *local = fabric->role.observer;

	if (local && READ_ONCE(fabric->blind)) {
		dismiss_observer(fabric);
		note_failure(local, -EIO);
		local->role = IBF_ROLE_FAILED;
	} else if (local && local->role != IBF_ROLE_OBSERVER) {
		enum ibf_role role = local->role;

		dismiss_observer(fabric);
		local->role = role;
	} else if (local && (fabric->role.partner != ibf_local_partner(local) ||
			     is_left_behind(fabric, local))) {
		dismiss_observer(fabric);
	} else if (local) {
		if (atomic64_read(&fabric->swept_from) >= local->changed_at)
			forgive(local);
		return;
	}

	while ((local = best_standby(fabric)))
		if (appoint(fabric, local))
			return;
	ibf_fabric_go_offline(fabric);
}

static void retire(struct ibf_fabric *fabric, struct list_head *retired)
{
	struct ibf_local *local;

	WRITE_ONCE(fabric->dying, true);
	dismiss_observer(fabric);
	for_each_local(local)
		if (local->fabric == fabric)
			local->fabric = NULL;
	list_move_tail(&fabric->role.entry, retired);
}

/* Finds two fabrics that are one, and retires the higher. Returns whether it did. */
static bool merge_two(struct list_head *retired)
{
	struct ibf_fabric *fabric, *other;

	for_each_fabric(fabric) {
		struct ibf_local *observer = fabric->role.observer;
		bool met = false;

		for_each_fabric(other) {
			if (other == fabric || !other->role.observer ||
			    sight_of(other, observer ? &observer->info :
					    &fabric->role.anchor) != REACHED)
				continue;
			if (other->index < fabric->index) {
				retire(fabric, retired);
				return true;
			}
			if (!observer) {
				observer = other->role.observer;
				retire(other, retired);
				appoint(fabric, observer);
				return true;
			}
			met = true;
		}

		/* The higher one saw it first. The lower, which stays, must see it too. */
		fabric->role.met_at = met ? fabric->role.met_at ?: ktime_get() : 0;
		if (met)
			ibf_fabric_sweep_after(fabric, fabric->role.met_at);
	}
	return false;
}

static bool was_never_swept(struct ibf_fabric *fabric)
{
	return !atomic64_read(&fabric->swept_from);
}

/* An offline fabric is remembered like a lost node; the last one stays, to say "offline". */
static void retire_expired(struct list_head *retired)
{
	struct ibf_fabric *fabric, *tmp;

	list_for_each_entry_safe(fabric, tmp, &fabrics, role.entry)
		if (!fabric->role.observer && !list_is_singular(&fabrics) &&
		    (was_never_swept(fabric) ||
		     ktime_ms_delta(ktime_get(), fabric->role.offline_at) >
		     (s64)ibf_param(retain_s) * MSEC_PER_SEC))
			retire(fabric, retired);
}

static struct ibf_fabric *add_fabric(void)
{
	struct ibf_fabric *fabric = ibf_fabric_create(), *next;

	if (!fabric)
		return NULL;
	for_each_fabric(next)
		if (next->index > fabric->index)
			break;
	list_add_tail(&fabric->role.entry, &next->role.entry);
	return fabric;
}

static struct ibf_fabric *offline_fabric_for(struct ibf_local *local)
{
	struct ibf_fabric *fabric, *unused = NULL;

	for_each_fabric(fabric) {
		if (fabric->role.observer)
			continue;
		if (sight_of(fabric, &local->info) != UNKNOWN)
			return fabric;
		if (!unused && was_never_swept(fabric))
			unused = fabric;
	}
	return unused;
}

static void place_local(struct ibf_local *local)
{
	struct ibf_fabric *fabric = fabric_reaching(&local->info);
	bool all_swept = true;

	if (fabric) {
		local->role = IBF_ROLE_STANDBY;
		local->fabric = fabric;
		if (atomic64_read(&fabric->swept_from) >= local->changed_at)
			forgive(local);
		return;
	}

	/* A split must outlast one more sweep before it is given a fabric of its own. */
	if (local->role == IBF_ROLE_STANDBY)
		local->changed_at = ktime_get();
	local->role = local->failures ? IBF_ROLE_FAILED : IBF_ROLE_WAITING;
	if (ktime_before(ktime_get(), local->retry_at))
		return;
	for_each_fabric(fabric)
		if (fabric->role.observer)
			all_swept &= ibf_fabric_sweep_after(fabric, local->changed_at);
	if (!all_swept)
		return;

	fabric = offline_fabric_for(local);
	/* A port that failed its fabric would only show a second one with nothing in it. */
	if (!fabric && !(local->failures && local->fabric))
		fabric = add_fabric();
	if (fabric)
		appoint(fabric, local);
}

/* With all ports down, there is still a fabric0 for scripts to find "offline" in. */
static void add_placeholder(void)
{
	struct ibf_fabric *fabric;
	struct ibf_local *local;

	for_each_local(local) {
		if (local->role != IBF_ROLE_DOWN || !list_empty(&fabrics))
			continue;
		fabric = add_fabric();
		if (fabric)
			publish_observer(fabric, local, ibf_local_partner(local));
	}
}

static void destroy_all(struct list_head *retired)
{
	struct ibf_fabric *fabric, *tmp;

	list_for_each_entry_safe(fabric, tmp, retired, role.entry)
		ibf_fabric_destroy(fabric);
}

static void update_work(struct work_struct *work)
{
	bool poll = ktime_ms_delta(ktime_get(), polled_at) >= POLL_MS;
	bool new_key = atomic_xchg(&key_changed, 0);
	struct ibf_fabric *fabric;
	struct ibf_local *local;
	LIST_HEAD(retired);

	mutex_lock(&ibf_local_lock);
	for_each_fabric(fabric) {
		poll |= READ_ONCE(fabric->blind);
		if (new_key)
			ibf_fabric_ask_rescan(fabric);
		/* A parameter may have changed. */
		ibf_fabric_kick(fabric);
	}
	if (poll)
		polled_at = ktime_get();

	for_each_local(local)
		refresh_local(local, poll, new_key);
	for_each_local(local)
		screen_local(local);
	for_each_fabric(fabric)
		keep_observed(fabric);
	while (merge_two(&retired))
		;
	for_each_local(local)
		if (local->role >= IBF_ROLE_FAILED && local->role != IBF_ROLE_OBSERVER)
			place_local(local);
	retire_expired(&retired);
	add_placeholder();
	ibf_roles_publish();
	mutex_unlock(&ibf_local_lock);

	destroy_all(&retired);
	queue_delayed_work(system_long_wq, &update, msecs_to_jiffies(FIRST_RETRY_MS));
}

static void set_running(bool value)
{
	spin_lock(&running_lock);
	running = value;
	spin_unlock(&running_lock);
}

/* By now the ports are all listed, and on return the first fabric is in sysfs. */
void ibf_roles_start(void)
{
	set_running(true);
	ibf_roles_kick();
	flush_delayed_work(&update);
}

/* Before the devices go, so that unloading causes no failover and no event. */
void ibf_roles_stop(void)
{
	struct ibf_fabric *fabric, *tmp;
	LIST_HEAD(retired);

	set_running(false);
	cancel_delayed_work_sync(&update);

	mutex_lock(&ibf_local_lock);
	list_for_each_entry_safe(fabric, tmp, &fabrics, role.entry)
		retire(fabric, &retired);
	mutex_unlock(&ibf_local_lock);
	destroy_all(&retired);
}
