// SPDX-License-Identifier: GPL-2.0
/* Virtual devices and their ports. The module lives as long as its guest. */
#include <linux/module.h>
#include <rdma/ib_smi.h>

#include "vhca.h"

#define ORDERS 64

DEFINE_SPINLOCK(vhca_lock);
struct vhca_port vhca_ports[VHCA_PORTS];

static struct vhca_record orders[ORDERS];
static unsigned int orders_head, orders_tail;

static unsigned int failing_queries;
module_param(failing_queries, uint, 0644);
MODULE_PARM_DESC(failing_queries, "This many of the next port queries fail");

static struct vhca_port_state vhca_state(struct ib_device *ib, u32 port_num)
{
	struct vhca_port_state state;
	unsigned long flags;

	spin_lock_irqsave(&vhca_lock, flags);
	state = vhca_ports[vhca_port_id(ib, port_num)].state;
	spin_unlock_irqrestore(&vhca_lock, flags);
	return state;
}

static int vhca_query_device(struct ib_device *ib, struct ib_device_attr *attr,
			     struct ib_udata *udata)
{
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->sys_image_guid = ib->node_guid;
	attr->max_qp = 1024;
	attr->max_qp_wr = 8192;
	attr->max_send_sge = 2;
	attr->max_recv_sge = 1;
	attr->max_cq = 1024;
	attr->max_cqe = 65536;
	attr->max_pd = 1024;
	attr->max_ah = INT_MAX;
	attr->max_pkeys = VHCA_PKEYS;
	return 0;
}

static int vhca_query_port(struct ib_device *ib, vhca_port_t port_num, struct ib_port_attr *attr)
{
	struct vhca_port_state state = vhca_state(ib, port_num);
	unsigned int failing = READ_ONCE(failing_queries);

	if (failing) {
		cmpxchg(&failing_queries, failing, failing - 1);
		return -ENOMEM;
	}
	attr->state = state.state;
	attr->phys_state = state.phys_state;
	attr->lid = state.lid;
	attr->sm_lid = state.sm_lid;
	attr->lmc = state.lmc;
	attr->port_cap_flags = state.cap_mask;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_4096;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_EDR;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = VHCA_PKEYS;
	attr->subnet_timeout = 18;
	return 0;
}

static int vhca_query_gid(struct ib_device *ib, vhca_port_t port_num, int index, union ib_gid *gid)
{
	struct vhca_port_state state = vhca_state(ib, port_num);

	gid->global.subnet_prefix = cpu_to_be64(state.prefix);
	gid->global.interface_id = cpu_to_be64(state.guid);
	return 0;
}

static int vhca_query_pkey(struct ib_device *ib, vhca_port_t port_num, u16 index, u16 *pkey)
{
	if (index >= VHCA_PKEYS)
		return -EINVAL;
	*pkey = vhca_state(ib, port_num).pkeys[index];
	return 0;
}

static int vhca_modify_port(struct ib_device *ib, vhca_port_t port_num, int mask,
			    struct ib_port_modify *change)
{
	struct vhca_record rec = { .type = VHCA_IS_SM, .port = vhca_port_id(ib, port_num) };

	if (!((change->set_port_cap_mask | change->clr_port_cap_mask) & IB_PORT_SM))
		return 0;
	rec.qpn = !!(change->set_port_cap_mask & IB_PORT_SM);
	spin_lock_irq(&vhca_lock);
	vhca_ports[rec.port].is_sm = rec.qpn;
	vhca_send_locked(&rec);
	spin_unlock_irq(&vhca_lock);
	return 0;
}

static int vhca_get_port_immutable(struct ib_device *ib, vhca_port_t port_num,
				   struct ib_port_immutable *immutable)
{
	static const u32 caps[] = {
		[VHCA_IB] = RDMA_CORE_PORT_IBA_IB,
		[VHCA_ROCE] = RDMA_CORE_PORT_IBA_ROCE,
		[VHCA_IWARP] = RDMA_CORE_PORT_IWARP,
		[VHCA_OPA] = RDMA_CORE_PORT_INTEL_OPA,
		[VHCA_VF] = RDMA_CORE_PORT_IBA_IB,
#ifdef VHCA_HAS_SMI_DEVICES
		[VHCA_SMI_ONLY] = RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI,
#else
		/* Here an address handle has no LID unless the port claims the protocol. */
		[VHCA_SMI_ONLY] = RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI |
				  RDMA_CORE_CAP_PROT_IB,
#endif
		[VHCA_GSI_ONLY] = RDMA_CORE_PORT_IBA_IB & ~RDMA_CORE_CAP_IB_SMI,
	};
	enum vhca_kind kind = to_vhca(ib)->kind;

	immutable->core_cap_flags = caps[kind];
	immutable->gid_tbl_len = kind == VHCA_ROCE ? 8 : 1;
	if (kind == VHCA_IWARP)
		return 0;
	immutable->pkey_tbl_len = VHCA_PKEYS;
	immutable->max_mad_size = kind == VHCA_OPA ? OPA_MGMT_MAD_SIZE : IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer vhca_get_link_layer(struct ib_device *ib, vhca_port_t port_num)
{
	enum vhca_kind kind = to_vhca(ib)->kind;

	return kind == VHCA_ROCE || kind == VHCA_IWARP ? IB_LINK_LAYER_ETHERNET :
							 IB_LINK_LAYER_INFINIBAND;
}

static int vhca_process_mad(struct ib_device *ib, int flags, vhca_port_t port_num,
			    const struct ib_wc *wc, const struct ib_grh *grh,
			    const struct ib_mad *in, struct ib_mad *out, size_t *out_size,
			    u16 *out_pkey_index)
{
	u8 id = vhca_port_id(ib, port_num);

	/* What came off the wire has a GRH buffer, and is for an agent. */
	if (grh)
		return IB_MAD_RESULT_SUCCESS;
	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE ||
	    READ_ONCE(vhca_ports[id].gone))
		return IB_MAD_RESULT_FAILURE;
	might_sleep();
	if (to_vhca(ib)->kind == VHCA_VF) {
		vhca_send(&(struct vhca_record){ .type = VHCA_REFUSED, .port = id });
		return IB_MAD_RESULT_FAILURE;
	}
	if (in->mad_hdr.method & IB_MGMT_METHOD_RESP ||
	    (in->mad_hdr.attr_id == IB_SMP_ATTR_SM_INFO && READ_ONCE(vhca_ports[id].is_sm)))
		return IB_MAD_RESULT_SUCCESS;
	if (vhca_ask(id, in, out))
		return IB_MAD_RESULT_FAILURE;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static const struct ib_device_ops vhca_device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,
	.get_link_layer = vhca_get_link_layer,
	.get_port_immutable = vhca_get_port_immutable,
	.modify_port = vhca_modify_port,
	.process_mad = vhca_process_mad,
	.query_device = vhca_query_device,
	.query_gid = vhca_query_gid,
	.query_pkey = vhca_query_pkey,
	.query_port = vhca_query_port,
};

static void vhca_raise(struct vhca_port *port, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &port->device->ib,
		.element.port_num = port - vhca_ports - port->device->first_port + 1,
		.event = type,
	};

	ib_dispatch_event(&event);
}

void vhca_update_port(const struct vhca_record *rec)
{
	struct vhca_port *port = &vhca_ports[rec->port];
	const struct vhca_port_state *new = &rec->state;
	struct vhca_port_state old = port->state;

	port->state = *new;
	if (!port->device)
		return;
	if (new->lid != old.lid || new->lmc != old.lmc)
		vhca_raise(port, IB_EVENT_LID_CHANGE);
	if (new->prefix != old.prefix)
		vhca_raise(port, IB_EVENT_GID_CHANGE);
	if (memcmp(new->pkeys, old.pkeys, sizeof(old.pkeys)))
		vhca_raise(port, IB_EVENT_PKEY_CHANGE);
	/* Like mlx5: never SM_CHANGE, and PORT_ERR for every state but Active. */
	if (new->reregister || new->sm_lid != old.sm_lid)
		vhca_raise(port, IB_EVENT_CLIENT_REREGISTER);
	if (new->state != old.state)
		vhca_raise(port, new->state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
								IB_EVENT_PORT_ERR);
}

static void vhca_set_ports(struct vhca_device *dev, struct vhca_device *owner, bool gone)
{
	u32 i;

	spin_lock_irq(&vhca_lock);
	for (i = 0; i < dev->ib.phys_port_cnt; i++) {
		vhca_ports[dev->first_port + i].device = owner;
		vhca_ports[dev->first_port + i].gone = gone;
	}
	spin_unlock_irq(&vhca_lock);
}

static int vhca_add(u8 first_port, const struct vhca_order *order)
{
	struct vhca_device *dev = ib_alloc_device(vhca_device, ib);
	int err = 0;
	u32 i;

	if (!dev)
		return -ENOMEM;
	dev->kind = order->kind;
	dev->first_port = first_port;
	dev->ib.node_type = dev->kind == VHCA_IWARP ? RDMA_NODE_RNIC : RDMA_NODE_IB_CA;
	dev->ib.node_guid = cpu_to_be64(order->guid);
	dev->ib.phys_port_cnt = order->ports;
	dev->ib.num_comp_vectors = 1;
#ifdef VHCA_HAS_SMI_DEVICES
	if (dev->kind == VHCA_SMI_ONLY)
		dev->ib.type = RDMA_DEVICE_TYPE_SMI;
#endif
	strscpy(dev->ib.node_desc, "virtual HCA", sizeof(dev->ib.node_desc));
	ib_set_device_ops(&dev->ib, &vhca_device_ops);
	ib_set_device_ops(&dev->ib, &vhca_verbs);
	vhca_set_ports(dev, NULL, false);

	for (i = 1; dev->kind == VHCA_IWARP && i <= order->ports && !err; i++)
		err = ib_device_set_netdev(&dev->ib, vhca_netdev, i);
	if (!err)
		err = ib_register_device(&dev->ib, order->name, NULL);
	if (err) {
		ib_dealloc_device(&dev->ib);
		return err;
	}
	vhca_set_ports(dev, dev, false);
	return 0;
}

/* A surprise: the ports fall silent before any client hears of it. */
static int vhca_remove(u8 first_port)
{
	struct vhca_device *dev = vhca_ports[first_port].device;

	if (!dev)
		return -ENODEV;
	vhca_raise(&vhca_ports[first_port], IB_EVENT_DEVICE_FATAL);
	vhca_set_ports(dev, NULL, true);
	ib_unregister_device(&dev->ib);
	ib_dealloc_device(&dev->ib);
	return 0;
}

static void vhca_run_orders(struct work_struct *work)
{
	struct vhca_record rec;

	spin_lock_irq(&vhca_lock);
	while (orders_tail != orders_head) {
		rec = orders[orders_tail++ % ORDERS];
		spin_unlock_irq(&vhca_lock);
		rec.remote_qpn = rec.type == VHCA_ADD ? -vhca_add(rec.port, &rec.order) :
							-vhca_remove(rec.port);
		rec.type = VHCA_DONE;
		spin_lock_irq(&vhca_lock);
		vhca_send_locked(&rec);
	}
	spin_unlock_irq(&vhca_lock);
}

static DECLARE_WORK(order_work, vhca_run_orders);

void vhca_queue_order(const struct vhca_record *rec)
{
	if (WARN_ON(orders_head - orders_tail == ORDERS))
		return;
	orders[orders_head++ % ORDERS] = *rec;
	queue_work(system_unbound_wq, &order_work);
}

static int __init vhca_init(void)
{
	int i;

	for (i = 0; i < VHCA_PORTS; i++)
		INIT_LIST_HEAD(&vhca_ports[i].qps);
	return vhca_link_init();
}
module_init(vhca_init);

MODULE_DESCRIPTION("Virtual InfiniBand HCA for the ib_fabric test bench");
MODULE_LICENSE("GPL");
