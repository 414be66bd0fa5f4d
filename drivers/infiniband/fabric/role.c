// SPDX-License-Identifier: GPL-2.0
/*
 * Only one thing shows that two ports are in the same subnet: a sweep from one
 * of them reaches the other. All roles are worked out anew whenever a port or a
 * fabric changes.
 */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "fabric.h"
#include "local.h"
#include "params.h"
#include "role.h"
#include "wake.h"

/* Port events can be lost, and none tells of a link that only came up to Init. */
#define POLL_MS		2000
#define FIRST_RETRY_MS	1000
/* How long an observer may wait for the SM while a standby is active already. */
#define INACTIVE_MS	10000

/* Guards both lists, and all roles. It is held across probes and the teardown of agents. */
static DEFINE_MUTEX(role_lock);
static LIST_HEAD(fabrics);	/* by number */
static LIST_HEAD(locals);
static ktime_t polled_at;

static void update_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(update, update_work);

#define for_each_fabric(fabric)	list_for_each_entry(fabric, &fabrics, role.entry)
#define for_each_local(local)	list_for_each_entry(local, &locals, entry)

enum sight { UNKNOWN, REMEMBERED, REACHED };

static enum sight sight_of(struct ibf_fabric *fabric, const struct ibf_node_info *info)
{
	const struct ibf_view *view = fabric->export.view;
	const struct ibf_node_view *node;
	const struct ibf_port_view *port;
	enum sight sight = UNKNOWN;

	ibf_view_lock(view);
	node = ibf_view_find(view, info->guid);
	if (node)
		ibf_view_for_each_port(port, node)
			if (port->facts.guid == info->port_guid && sight != REACHED)
				sight = port->facts.reached ? REACHED : REMEMBERED;
	ibf_view_unlock(view);
	return sight;
}

/* The port for PMA and SA traffic. A multi-plane HCA has it on another device. */
static struct ibf_local *partner_of(struct ibf_local *local)
{
	struct ibf_local *other;

	if (local->has_gsi)
		return local;
	for_each_local(other)
		if (other->has_gsi && !other->has_smi && other->guid &&
		    other->guid == (local->info.port_guid ?: local->guid))
			return other;
	return NULL;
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
	u64 max_ms = (u64)ibf_config(&ibf_params, refresh_interval_s) * MSEC_PER_SEC;
	u64 wait_ms;

	if (error == -ENOMEM)
		local->failures = 0;
	wait_ms = (u64)FIRST_RETRY_MS << min(local->failures++, 20U);
	local->changed_at = ktime_get();
	local->retry_at = ktime_add_ms(local->changed_at, min(wait_ms, max_ms));
}

static void forgive(struct ibf_local *local)
{
	local->failures = 0;
	local->retry_at = 0;
}

/* Claims @local, and its partner if that is there; fills in their ports. */
static bool claim_ports(struct ibf_local *local, struct ibf_local **partner,
			struct ibf_local_port ports[IBF_LANES])
{
	if (!ibf_local_claim(local))
		return false;
	*partner = partner_of(local);
	if (*partner && !ibf_local_claim(*partner))
		*partner = NULL;
	ports[IBF_LANE_SMP] = local->port;
	ports[IBF_LANE_PMA] = *partner ? (*partner)->port : (struct ibf_local_port){};
	return true;
}

static void unclaim_ports(struct ibf_local *local, struct ibf_local *partner)
{
	ibf_local_unclaim(local);
	if (partner)
		ibf_local_unclaim(partner);
}

static void dismiss_observer(struct ibf_fabric *fabric)
{
	struct ibf_fabric_role *role = &fabric->role;

	if (!role->observer)
		return;
	ibf_local_keep_subscription(role->partner, ibf_fabric_detach(fabric));
	unclaim_ports(role->observer, role->partner);
	role->observer->role = IBF_ROLE_WAITING;
	role->observer = NULL;
	role->partner = NULL;
}

static bool uses(const struct ibf_fabric *fabric, const struct ibf_local *local)
{
	return fabric->role.observer == local || fabric->role.partner == local;
}

/* Takes in the ports of new devices, and lets go of those that are gone. */
static void update_locals(void)
{
	struct ibf_local *local, *tmp;
	struct ibf_fabric *fabric;

	lockdep_assert_held(&role_lock);

	ibf_locals_adopt(&locals);
	list_for_each_entry_safe(local, tmp, &locals, entry) {
		if (!ibf_local_is_gone(local))
			continue;
		for_each_fabric(fabric)
			if (uses(fabric, local))
				dismiss_observer(fabric);
		ibf_local_drop(local);
	}
}

static void release_gone_ports(void)
{
	mutex_lock(&role_lock);
	update_locals();
	mutex_unlock(&role_lock);
}

static bool appoint(struct ibf_fabric *fabric, struct ibf_local *local)
{
	struct ibf_local_port ports[IBF_LANES];
	struct ibf_local *partner;
	int ret = -ENODEV;

	if (claim_ports(local, &partner, ports)) {
		struct ibf_subscription *sub;

		sub = partner ? ibf_local_take_subscription(partner) : NULL;
		ret = ibf_fabric_attach(fabric, ports, &local->info, sub);
		if (ret) {
			ibf_local_keep_subscription(partner, sub);
			unclaim_ports(local, partner);
		}
	}
	if (ret) {
		note_failure(local, ret);
		local->role = IBF_ROLE_FAILED;
		return false;
	}
	fabric->role.observer = local;
	fabric->role.partner = partner;
	local->role = IBF_ROLE_OBSERVER;
	local->fabric = fabric;
	return true;
}

static void take_event(struct ibf_local *local)
{
	struct ibf_fabric *fabric;

	local->changed_at = ktime_get();
	forgive(local);
	for_each_fabric(fabric) {
		if (uses(fabric, local))
			atomic_set(&fabric->renew_traps, 1);
		if (uses(fabric, local) || local->fabric == fabric)
			ibf_fabric_sweep_after(fabric, local->changed_at);
	}
}

static void refresh_local(struct ibf_local *local, bool poll, bool new_key)
{
	bool event = atomic_xchg(&local->had_event, 0);
	char name[IB_DEVICE_NAME_MAX];

	if (!local->has_smi && !local->has_gsi)
		return;
	/* A query is several firmware commands, and a host may have dozens of idle VFs. */
	if (local->guid && (local->role == IBF_ROLE_NOT_SELECTED || local->role == IBF_ROLE_MUTE))
		poll = false;
	if (event || poll)
		event |= ibf_local_query(local);
	if (event)
		take_event(local);
	/* All that was silent may have been so only for want of the right key. */
	if (new_key)
		forgive(local);
	if (!local->selected && ibf_local_name(local, name))
		local->selected = ibf_params_select(name, local->port.num, local->guid);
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
	struct ibf_local *partner = partner_of(local);
	enum ibf_role role = max_t(enum ibf_role, local->role, IBF_ROLE_WAITING);

	local->selected |= partner && partner->selected;
	if (!local->has_smi)
		role = local->has_gsi ? IBF_ROLE_NO_SMI : IBF_ROLE_NOT_INFINIBAND;
	else if (!local->selected)
		role = IBF_ROLE_NOT_SELECTED;
	else if (ibf_params_await_keys())
		role = IBF_ROLE_NO_KEYS;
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
	} else if (local && (fabric->role.partner != partner_of(local) ||
			     is_left_behind(fabric, local))) {
		dismiss_observer(fabric);
	} else if (local) {
		if (ibf_fabric_swept_from(fabric) >= local->changed_at)
			forgive(local);
		return;
	}

	while ((local = best_standby(fabric)))
		if (appoint(fabric, local))
			return;
	if (ibf_fabric_go_offline(fabric))
		fabric->role.offline_at = ktime_get();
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
			if (other->export.index < fabric->export.index) {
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
	return !ibf_fabric_swept_from(fabric);
}

/* An offline fabric is remembered like a lost node; the last one stays, to say "offline". */
static void retire_expired(struct list_head *retired)
{
	struct ibf_fabric *fabric, *tmp;

	list_for_each_entry_safe(fabric, tmp, &fabrics, role.entry)
		if (!fabric->role.observer && !list_is_singular(&fabrics) &&
		    (was_never_swept(fabric) ||
		     ktime_ms_delta(ktime_get(), fabric->role.offline_at) >
		     (s64)ibf_config(&ibf_params, retain_s) * MSEC_PER_SEC))
			retire(fabric, retired);
}

static struct ibf_fabric *add_fabric(void)
{
	struct ibf_fabric *fabric = ibf_fabric_create(), *next;

	if (!fabric)
		return NULL;
	for_each_fabric(next)
		if (next->export.index > fabric->export.index)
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
		if (ibf_fabric_swept_from(fabric) >= local->changed_at)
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
	struct ibf_local_port ports[IBF_LANES];
	struct ibf_local *local, *partner;
	struct ibf_fabric *fabric;

	for_each_local(local) {
		if (local->role != IBF_ROLE_DOWN || !list_empty(&fabrics) ||
		    !claim_ports(local, &partner, ports))
			continue;
		fabric = add_fabric();
		if (fabric)
			ibf_fabric_name_port(fabric, ports, &local->info);
		unclaim_ports(local, partner);
	}
}

static void count_standbys(struct ibf_fabric *fabric)
{
	struct ibf_local *local;
	u32 count = 0;

	for_each_local(local)
		count += local->fabric == fabric && local->role == IBF_ROLE_STANDBY;
	WRITE_ONCE(fabric->export.standby_ports, count);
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
	bool new_key = ibf_params_take_new_key();
	struct ibf_fabric *fabric;
	struct ibf_local *local;
	LIST_HEAD(retired);

	mutex_lock(&role_lock);
	update_locals();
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
	for_each_local(local)
		ibf_local_cancel_subscriptions(local);
	retire_expired(&retired);
	add_placeholder();
	for_each_fabric(fabric)
		count_standbys(fabric);
	mutex_unlock(&role_lock);

	destroy_all(&retired);
	queue_delayed_work(system_long_wq, &update, msecs_to_jiffies(FIRST_RETRY_MS));
}

static int local_ports_show(struct seq_file *m, void *v)
{
	static const char * const roles[] = {
		[IBF_ROLE_NOT_INFINIBAND] = "unused: cannot send InfiniBand SMPs",
		[IBF_ROLE_NO_SMI]	= "no QP0: of use only beside an SMI device",
		[IBF_ROLE_NOT_SELECTED]	= "unused: not in the ports parameter",
		[IBF_ROLE_NO_KEYS]	= "waiting: for 'ibfabric keys load' (await_keys)",
		[IBF_ROLE_MUTE]		= "unused: refuses SMPs (restricted VF, firewall, m_key)",
		[IBF_ROLE_DOWN]		= "unused: link down",
		[IBF_ROLE_FAILED]	= "failed: it, or its switch, stopped answering",
		[IBF_ROLE_WAITING]	= "waiting: for a sweep that may reach it",
		[IBF_ROLE_STANDBY]	= "standby",
		[IBF_ROLE_OBSERVER]	= "observer",
	};
	char name[IB_DEVICE_NAME_MAX];
	struct ibf_local *local;

	if (mutex_lock_interruptible(&role_lock))
		return -ERESTARTSYS;
	for_each_local(local) {
		if (!ibf_local_name(local, name))
			continue;
		seq_printf(m, "%s:%u 0x%016llx %s", name, local->port.num, local->guid,
			   roles[local->role]);
		if (local->role >= IBF_ROLE_STANDBY && local->fabric)
			seq_printf(m, " %s", dev_name(&local->fabric->export.dev));
		seq_putc(m, '\n');
	}
	mutex_unlock(&role_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(local_ports);

const struct file_operations *const ibf_roles_fops = &local_ports_fops;

int ibf_roles_init(void)
{
	int ret = ibf_locals_init(release_gone_ports);

	if (ret)
		release_gone_ports();
	return ret;
}

/* On return the first fabric is in sysfs. */
void ibf_roles_start(void)
{
	/* A key given at load is not a new one. */
	ibf_params_take_new_key();
	ibf_wake_set(&update);
	ibf_wake_roles();
	flush_delayed_work(&update);
}

/* The fabrics go before the devices, so that unloading causes no failover and no event. */
void ibf_roles_exit(void)
{
	struct ibf_fabric *fabric, *tmp;
	LIST_HEAD(retired);

	ibf_wake_set(NULL);
	cancel_delayed_work_sync(&update);

	mutex_lock(&role_lock);
	list_for_each_entry_safe(fabric, tmp, &fabrics, role.entry)
		retire(fabric, &retired);
	mutex_unlock(&role_lock);
	destroy_all(&retired);

	ibf_locals_exit();
	release_gone_ports();
}
