// SPDX-License-Identifier: GPL-2.0
/*
 * The ib_client. Its callbacks run under ib_core's locks, where waiting would
 * stall the host's other devices. So they leave all talk with the fabric to the
 * role worker, and share no lock with it that is held for another device's sake.
 */
#include <linux/kref.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

#include "fabric.h"
#include "io/engine.h"
#include "local.h"
#include "params.h"
#include "wake.h"

#define PROBE_STEP_MS	25
#define PROBE_STEPS	80

/**
 * struct ibf_hca - a device, and after its removal what the role worker has yet to drop of it
 * @ref: one for the device, and one for each port
 * @lock: held while the device is touched without a claim; guards the next two
 * @gone: its removal has begun
 * @claims: fabrics that use a port
 * @handler: of its events
 * @nr_ports: how many of @ports there are
 * @ports: its ports
 */
struct ibf_hca {
	struct kref ref;
	struct mutex lock;	/* nests inside the role lock */
	bool gone;
	unsigned int claims;
	struct ib_event_handler handler;
	unsigned int nr_ports;
	struct ibf_local ports[];
};

#define for_each_port_of(local, hca) \
	for (local = (hca)->ports; local < (hca)->ports + (hca)->nr_ports; local++)

static struct ib_client client;
static void (*release_claims)(void);

static DEFINE_SPINLOCK(arrivals_lock);
static LIST_HEAD(arrivals);

/* Moves the ports of new devices to the end of @locals. */
void ibf_locals_adopt(struct list_head *locals)
{
	spin_lock(&arrivals_lock);
	list_splice_tail_init(&arrivals, locals);
	spin_unlock(&arrivals_lock);
}

static void hca_free(struct kref *ref)
{
	kfree(container_of(ref, struct ibf_hca, ref));
}

/* For an adopted port that is gone. */
void ibf_local_drop(struct ibf_local *local)
{
	list_del(&local->entry);
	kref_put(&local->hca->ref, hca_free);
}

bool ibf_local_is_gone(const struct ibf_local *local)
{
	return READ_ONCE(local->hca->gone);
}

/* If it returns true, the device stays until unlock_device(). */
static bool lock_device(struct ibf_local *local)
{
	mutex_lock(&local->hca->lock);
	if (!local->hca->gone)
		return true;
	mutex_unlock(&local->hca->lock);
	return false;
}

static void unlock_device(struct ibf_local *local)
{
	mutex_unlock(&local->hca->lock);
}

/* Keeps the device, unless it is gone. Its removal then asks for the claims to be released. */
bool ibf_local_claim(struct ibf_local *local)
{
	if (!lock_device(local))
		return false;
	local->hca->claims++;
	unlock_device(local);
	return true;
}

void ibf_local_unclaim(struct ibf_local *local)
{
	mutex_lock(&local->hca->lock);
	local->hca->claims--;
	mutex_unlock(&local->hca->lock);
}

/* Returns false if the device is gone. */
bool ibf_local_name(struct ibf_local *local, char name[IB_DEVICE_NAME_MAX])
{
	if (!lock_device(local))
		return false;
	strscpy(name, local->port.device->name, IB_DEVICE_NAME_MAX);
	unlock_device(local);
	return true;
}

/*
 * Returns whether the port's state changed. A failed query is no news: memory may
 * be short, and a device that has died is found out by the sweep that uses it.
 */
bool ibf_local_query(struct ibf_local *local)
{
	u8 old_state = local->state;
	struct ib_port_attr attr;
	union ib_gid gid;

	if (!lock_device(local))
		return false;
	if (!rdma_query_gid(local->port.device, local->port.num, 0, &gid))
		local->guid = be64_to_cpu(gid.global.interface_id);
	if (!ib_query_port(local->port.device, local->port.num, &attr))
		local->state = attr.state;
	unlock_device(local);
	return local->state != old_state;
}

static void kick_roles(void *unused)
{
	ibf_wake_roles();
}

/* For a claimed port. @sub may be NULL, and then @local too. */
void ibf_local_keep_subscription(struct ibf_local *local, struct ibf_subscription *sub)
{
	if (!sub)
		return;
	ibf_ud_set_kick(sub->ud, (struct ibf_kick){ kick_roles });
	mutex_lock(&local->hca->lock);
	list_add(&sub->entry, &local->subscriptions);
	mutex_unlock(&local->hca->lock);
}

/* For a claimed port. Returns NULL if it has none. */
struct ibf_subscription *ibf_local_take_subscription(struct ibf_local *local)
{
	struct ibf_subscription *sub;

	mutex_lock(&local->hca->lock);
	sub = list_first_entry_or_null(&local->subscriptions, struct ibf_subscription, entry);
	if (sub)
		list_del(&sub->entry);
	mutex_unlock(&local->hca->lock);
	return sub;
}

/* Takes the next step with each, and waits for no answer. */
void ibf_local_cancel_subscriptions(struct ibf_local *local)
{
	struct ibf_subscription *sub, *tmp;

	if (local->state != IB_PORT_ACTIVE || !lock_device(local))
		return;
	list_for_each_entry_safe(sub, tmp, &local->subscriptions, entry) {
		if (!ibf_subscription_cancel(sub))
			continue;
		list_del(&sub->entry);
		ibf_subscription_free(sub);
	}
	unlock_device(local);
}

/* The device or the module is going, so this is the last chance. */
static void end_subscriptions(struct ibf_local *local)
{
	struct ibf_subscription *sub;

	while ((sub = ibf_local_take_subscription(local))) {
		ibf_subscription_cancel_sync(sub);
		ibf_subscription_free(sub);
	}
}

struct probe {
	struct ibf_local *local;
	struct completion kicked;
	bool ended;
};

static void probe_kick(void *owner)
{
	struct probe *probe = owner;

	complete(&probe->kicked);
}

static void probe_complete(struct ibf_query *q)
{
	struct probe *probe = q->owner;

	if (q->result == IBF_OK)
		ibf_smp_node_info(ibf_query_data(q), &probe->local->info);
	probe->ended = true;
}

static int ask_node_info(struct ibf_local *local)
{
	struct ibf_local_port ports[IBF_LANES] = { local->port };
	struct probe probe = { .local = local };
	struct ibf_transport *t;
	struct ibf_query *q;
	unsigned int step;

	init_completion(&probe.kicked);
	t = ibf_engine_open(ports, &ibf_params, NULL, (struct ibf_kick){ probe_kick, &probe });
	if (IS_ERR(t))
		return PTR_ERR(t);

	q = t->blank(t, IBF_LANE_SMP, true);
	if (q) {
		q->attr = IBF_SMP(NODE_INFO);
		q->patience = IBF_WAIT_BRIEF;
		q->from_guid = local->guid ?: be64_to_cpu(local->port.device->node_guid);
		q->owner = &probe;
		q->complete = probe_complete;
		t->submit(t);
	}
	for (step = 0; q && !probe.ended && step < PROBE_STEPS; step++) {
		wait_for_completion_timeout(&probe.kicked, msecs_to_jiffies(PROBE_STEP_MS));
		ibf_engine_collect(t);
		t->retry(t, IBF_LANE_SMP);
	}
	ibf_engine_close(t);
	if (!q)
		return -ENOMEM;
	return local->info.guid ? 0 : -EIO;
}

/*
 * Asks the port for its own NodeInfo, once. A restricted VF claims to have QP0
 * and fails here quietly, where each SMP to the fabric would log an error.
 */
int ibf_local_probe(struct ibf_local *local)
{
	int ret;

	memset(&local->info, 0, sizeof(local->info));
	if (!lock_device(local))
		return -ENODEV;
	ret = ask_node_info(local);
	unlock_device(local);
	return ret;
}

/* Events can be lost or reordered, so they only say that it is time to look. */
static void handle_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct ibf_hca *hca = container_of(handler, struct ibf_hca, handler);
	struct ibf_local *local;

	switch (event->event) {
	case IB_EVENT_DEVICE_FATAL:
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_PORT_ERR:
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_PKEY_CHANGE:
	case IB_EVENT_SM_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
		break;
	default:
		return;
	}

	for_each_port_of(local, hca)
		if (event->event == IB_EVENT_DEVICE_FATAL ||
		    event->element.port_num == local->port.num)
			atomic_set(&local->had_event, 1);
	ibf_wake_roles();
}

/* Ports that are of no use are listed too, so that debugfs can say why. */
static int add_device(struct ib_device *device)
{
	unsigned int nr_ports = rdma_end_port(device) - rdma_start_port(device) + 1;
	struct ibf_hca *hca = kzalloc(struct_size(hca, ports, nr_ports), GFP_KERNEL);
	struct ibf_local *local;
	u32 num;

	if (!hca) {
		/* ib_core drops the error, and does not offer the device again. */
		ibdev_warn(device, KBUILD_MODNAME ": out of memory, not using this device\n");
		return -ENOMEM;
	}

	kref_init(&hca->ref);
	mutex_init(&hca->lock);
	rdma_for_each_port(device, num) {
		/* Omni-Path has QP0, but another MAD format. An SMI device has no protocol. */
		bool ib_mads = rdma_cap_ib_mad(device, num) && !rdma_cap_opa_mad(device, num);

		local = &hca->ports[hca->nr_ports++];
		kref_get(&hca->ref);
		local->hca = hca;
		INIT_LIST_HEAD(&local->subscriptions);
		local->port = (struct ibf_local_port){ device, num };
		local->has_smi = ib_mads && rdma_cap_ib_smi(device, num);
		local->has_gsi = ib_mads && rdma_protocol_ib(device, num);
		atomic_set(&local->had_event, 1);
		/* udev may rename the device before the role worker has seen this name. */
		local->selected = ibf_params_select(device->name, num, 0);
	}
	ib_set_client_data(device, &client, hca);
	INIT_IB_EVENT_HANDLER(&hca->handler, device, handle_event);
	ib_register_event_handler(&hca->handler);

	spin_lock(&arrivals_lock);
	for_each_port_of(local, hca)
		list_add_tail(&local->entry, &arrivals);
	spin_unlock(&arrivals_lock);
	ibf_wake_roles();
	return 0;
}

/* Only a device that a fabric uses has to wait for it, until its agents are gone. */
static void remove_device(struct ib_device *device, void *client_data)
{
	struct ibf_hca *hca = client_data;
	struct ibf_local *local;
	bool claimed;

	ib_unregister_event_handler(&hca->handler);

	mutex_lock(&hca->lock);
	WRITE_ONCE(hca->gone, true);
	claimed = hca->claims;
	mutex_unlock(&hca->lock);
	if (claimed)
		release_claims();
	for_each_port_of(local, hca)
		end_subscriptions(local);

	kref_put(&hca->ref, hca_free);
	ibf_wake_roles();
}

static void rename_device(struct ib_device *device, void *client_data)
{
	ibf_fabrics_rename(device);
	ibf_wake_roles();
}

static struct ib_client client = {
	.name	= KBUILD_MODNAME,
	.add	= add_device,
	.remove	= remove_device,
	.rename	= rename_device,
};

/* @release must end every claim on a port that is gone. */
int ibf_locals_init(void (*release)(void))
{
	release_claims = release;
	return ib_register_client(&client);
}

void ibf_locals_exit(void)
{
	ib_unregister_client(&client);
}
