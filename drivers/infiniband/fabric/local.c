// SPDX-License-Identifier: GPL-2.0
/*
 * The ib_client. Its callbacks run under ib_core's locks, so they only keep the
 * list of ports, and leave all talk with the fabric to the role worker.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

#include "local.h"
#include "params.h"

#define PROBE_STEP_MS	25
#define PROBE_STEPS	80

DEFINE_MUTEX(ibf_local_lock);	/* see local.h */
LIST_HEAD(ibf_locals);

struct hca {
	struct ib_event_handler handler;
	unsigned int nr_ports;
	struct ibf_local ports[];
};

static struct ib_client client;

/*
 * Returns whether the port's state changed. A failed query is no news: memory may
 * be short, and a device that has died is found out by the sweep that uses it.
 */
bool ibf_local_query(struct ibf_local *local)
{
	u8 old_state = local->state;
	struct ib_port_attr attr;
	union ib_gid gid;

	if (!rdma_query_gid(local->port.device, local->port.num, 0, &gid))
		local->guid = be64_to_cpu(gid.global.interface_id);
	if (!ib_query_port(local->port.device, local->port.num, &attr))
		local->state = attr.state;
	return local->state != old_state;
}

/* The port for PMA and SA traffic. A multi-plane HCA has it on another device. */
struct ibf_local *ibf_local_partner(struct ibf_local *local)
{
	struct ibf_local *other;

	lockdep_assert_held(&ibf_local_lock);

	if (local->has_gsi)
		return local;
	list_for_each_entry(other, &ibf_locals, entry)
		if (other->has_gsi && !other->has_smi && other->guid &&
		    other->guid == (local->info.port_guid ?: local->guid))
			return other;
	return NULL;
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
		ibf_wire_node_info(ibf_query_data(q), &probe->local->info);
	probe->ended = true;
}

/*
 * Asks the port for its own NodeInfo, once. A restricted VF claims to have QP0
 * and fails here quietly, where each SMP to the fabric would log an error.
 */
int ibf_local_probe(struct ibf_local *local)
{
	struct ibf_local_port ports[IBF_LANES] = { local->port };
	struct probe probe = { .local = local };
	struct ibf_query *q;
	struct ibf_mad *mad;
	unsigned int step;

	memset(&local->info, 0, sizeof(local->info));
	init_completion(&probe.kicked);
	mad = ibf_mad_open(ports, NULL, (struct ibf_kick){ probe_kick, &probe });
	if (IS_ERR(mad))
		return PTR_ERR(mad);

	q = ibf_mad_blank(mad, IBF_LANE_SMP, true);
	if (q) {
		q->attr = IBF_SMP_NODE_INFO;
		q->patience = IBF_WAIT_BRIEF;
		q->owner = &probe;
		q->complete = probe_complete;
		ibf_mad_submit(mad);
	}
	for (step = 0; q && !probe.ended && step < PROBE_STEPS; step++) {
		wait_for_completion_timeout(&probe.kicked, msecs_to_jiffies(PROBE_STEP_MS));
		ibf_mad_collect(mad);
		ibf_mad_retry(mad, IBF_LANE_SMP);
	}
	ibf_mad_close(mad);
	if (!q)
		return -ENOMEM;
	return local->info.guid ? 0 : -EIO;
}

/* Events can be lost or reordered, so they only say that it is time to look. */
static void handle_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct hca *hca = container_of(handler, struct hca, handler);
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

	for (local = hca->ports; local < hca->ports + hca->nr_ports; local++)
		if (event->event == IB_EVENT_DEVICE_FATAL ||
		    event->element.port_num == local->port.num)
			atomic_set(&local->had_event, 1);
	ibf_roles_kick();
}

/* Ports that are of no use are listed too, so that debugfs can say why. */
static int add_device(struct ib_device *device)
{
	unsigned int nr_ports = rdma_end_port(device) - rdma_start_port(device) + 1;
	struct hca *hca = kzalloc(struct_size(hca, ports, nr_ports), GFP_KERNEL);
	struct ibf_local *local;
	u32 num;

	if (!hca) {
		/* ib_core drops the error, and does not offer the device again. */
		ibdev_warn(device, KBUILD_MODNAME ": out of memory, not using this device\n");
		return -ENOMEM;
	}

	rdma_for_each_port(device, num) {
		/* Omni-Path has QP0, but another MAD format. An SMI device has no protocol. */
		bool ib_mads = rdma_cap_ib_mad(device, num) && !rdma_cap_opa_mad(device, num);

		local = &hca->ports[hca->nr_ports++];
		local->port = (struct ibf_local_port){ device, num };
		local->has_smi = ib_mads && rdma_cap_ib_smi(device, num);
		local->has_gsi = ib_mads && rdma_protocol_ib(device, num);
		atomic_set(&local->had_event, 1);
	}
	ib_set_client_data(device, &client, hca);
	INIT_IB_EVENT_HANDLER(&hca->handler, device, handle_event);
	ib_register_event_handler(&hca->handler);

	mutex_lock(&ibf_local_lock);
	for (local = hca->ports; local < hca->ports + nr_ports; local++) {
		list_add_tail(&local->entry, &ibf_locals);
		/* udev may rename the device before the role worker has seen this name. */
		local->selected = ibf_param_selects(device->name, local->port.num, 0);
	}
	mutex_unlock(&ibf_local_lock);
	ibf_roles_kick();
	return 0;
}

static void remove_device(struct ib_device *device, void *client_data)
{
	struct hca *hca = client_data;
	struct ibf_local *local;

	ib_unregister_event_handler(&hca->handler);

	mutex_lock(&ibf_local_lock);
	for (local = hca->ports; local < hca->ports + hca->nr_ports; local++) {
		ibf_roles_release(local);
		list_del(&local->entry);
	}
	mutex_unlock(&ibf_local_lock);

	kfree(hca);
	ibf_roles_kick();
}

static void rename_device(struct ib_device *device, void *client_data)
{
	mutex_lock(&ibf_local_lock);
	ibf_roles_publish();
	mutex_unlock(&ibf_local_lock);
	ibf_roles_kick();
}

static struct ib_client client = {
	.name	= KBUILD_MODNAME,
	.add	= add_device,
	.remove	= remove_device,
	.rename	= rename_device,
};

int ibf_locals_init(void)
{
	return ib_register_client(&client);
}

void ibf_locals_exit(void)
{
	ib_unregister_client(&client);
}
