// SPDX-License-Identifier: GPL-2.0
/* As much of the verbs as MAD traffic needs: datagram QPs, CQs and address handles. */
#include <linux/moduleparam.h>

#include "vhca.h"

#define QKEY_FROM_QP	BIT(31)
#define TICKETS		1024

struct vhca_pd {
	struct ib_pd ib;
};

struct vhca_ah {
	struct ib_ah ib;
	struct rdma_ah_attr attr;
};

struct vhca_cq {
	struct ib_cq ib;
	struct ib_wc *ring;
	unsigned int size, first, count;
	bool armed;
};

struct vhca_recv {
	u64 wr_id;
	struct ib_sge sge;
};

struct vhca_qp {
	struct ib_qp ib;
	struct list_head entry;
	struct vhca_recv *ring;
	unsigned int size, first, count;
	enum ib_qp_state state;
	u32 qkey;
	u16 pkey_index;
	u8 port_num;
	bool signal_all;
};

/* A send that waits for credits */
struct vhca_held {
	struct list_head entry;
	struct ib_wc wc;
};

static LIST_HEAD(held_sends);
static bool no_credits;

/*
 * The MAD layer starts a query's timeout when its send completes. That waits here until the
 * bridge has the answer or has decided to lose it, so a slow host never looks like a silent node.
 * Ticket 0 is none.
 */
static struct {
	struct ib_qp *qp;
	u64 wr_id;
} tickets[TICKETS];

#define to_ah(p) container_of(p, struct vhca_ah, ib)
#define to_cq(p) container_of(p, struct vhca_cq, ib)
#define to_qp(p) container_of(p, struct vhca_qp, ib)

/* The device is registered without DMA, so addresses are kernel pointers. */
static void *sge_ptr(const struct ib_sge *sge)
{
	return (void *)(uintptr_t)sge->addr;
}

static int vhca_pd_nop(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static struct ib_mr *vhca_get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *vhca_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 addr,
				      int access,
#ifdef VHCA_MR_TAKES_DMAH
				      struct ib_dmah *dmah,
#endif
				      struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int vhca_dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

static int vhca_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	to_ah(ah)->attr = *init->ah_attr;
	to_ah(ah)->attr.grh.sgid_attr = NULL;
	return 0;
}

static int vhca_query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = to_ah(ah)->attr;
	return 0;
}

static int vhca_destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

static int vhca_create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr,
			  struct vhca_cq_user *user)
{
	struct vhca_cq *cq = to_cq(ib);

	cq->size = attr->cqe;
	ib->cqe = attr->cqe;
	cq->ring = kvcalloc(cq->size, sizeof(*cq->ring), GFP_KERNEL);
	return cq->ring ? 0 : -ENOMEM;
}

static int vhca_destroy_cq(struct ib_cq *ib, struct ib_udata *udata)
{
	kvfree(to_cq(ib)->ring);
	return 0;
}

static void vhca_complete(struct ib_cq *ib, const struct ib_wc *wc)
{
	struct vhca_cq *cq = to_cq(ib);

	if (WARN_ONCE(cq->count == cq->size, "CQ overrun\n"))
		return;
	cq->ring[(cq->first + cq->count++) % cq->size] = *wc;
	if (cq->armed) {
		cq->armed = false;
		ib->comp_handler(ib, ib->cq_context);
	}
}

static u16 vhca_free_ticket(void)
{
	static u16 last;
	int tries;

	for (tries = 0; tries < TICKETS; tries++) {
		last = (last + 1) % TICKETS;
		if (last && !tickets[last].qp)
			return last;
	}
	return 0;
}

void vhca_redeem(u16 ticket, enum ib_wc_status status)
{
	struct ib_wc wc = { .status = status, .opcode = IB_WC_SEND };

	if (ticket >= TICKETS || !tickets[ticket].qp)
		return;
	wc.qp = tickets[ticket].qp;
	wc.wr_id = tickets[ticket].wr_id;
	tickets[ticket].qp = NULL;
	vhca_complete(wc.qp->send_cq, &wc);
}

/* Completes the held sends of one QP, or of all. */
static void vhca_release(const struct ib_qp *qp, enum ib_wc_status status)
{
	struct vhca_held *held, *tmp;

	list_for_each_entry_safe(held, tmp, &held_sends, entry) {
		if (qp && held->wc.qp != qp)
			continue;
		held->wc.status = status;
		vhca_complete(held->wc.qp->send_cq, &held->wc);
		list_del(&held->entry);
		kfree(held);
	}
}

static void vhca_flush_sends(const struct ib_qp *qp)
{
	u16 ticket;

	vhca_release(qp, IB_WC_WR_FLUSH_ERR);
	for (ticket = 1; ticket < TICKETS; ticket++)
		if (tickets[ticket].qp == qp)
			vhca_redeem(ticket, IB_WC_WR_FLUSH_ERR);
}

static int vhca_hold(const struct ib_wc *wc)
{
	struct vhca_held *held = kmalloc(sizeof(*held), GFP_ATOMIC);

	if (!held)
		return -ENOMEM;
	held->wc = *wc;
	list_add_tail(&held->entry, &held_sends);
	return 0;
}

static int vhca_set_no_credits(const char *text, const struct kernel_param *kp)
{
	int err;

	spin_lock_irq(&vhca_lock);
	err = param_set_bool(text, kp);
	if (!no_credits)
		vhca_release(NULL, IB_WC_SUCCESS);
	spin_unlock_irq(&vhca_lock);
	return err;
}

module_param_call(no_credits, vhca_set_no_credits, param_get_bool, &no_credits, 0644);
MODULE_PARM_DESC(no_credits, "Only SMPs are sent; other sends complete, lost, when this ends");

static void vhca_purge_cq(struct vhca_cq *cq, const struct ib_qp *qp)
{
	unsigned int i, kept = 0;

	for (i = 0; i < cq->count; i++) {
		const struct ib_wc *wc = &cq->ring[(cq->first + i) % cq->size];

		if (wc->qp != qp)
			cq->ring[(cq->first + kept++) % cq->size] = *wc;
	}
	cq->count = kept;
}

static int vhca_poll_cq(struct ib_cq *ib, int max, struct ib_wc *wc)
{
	struct vhca_cq *cq = to_cq(ib);
	unsigned long flags;
	int n;

	spin_lock_irqsave(&vhca_lock, flags);
	for (n = 0; n < max && cq->count; n++, cq->count--) {
		wc[n] = cq->ring[cq->first];
		cq->first = (cq->first + 1) % cq->size;
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return n;
}

static int vhca_req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags notify)
{
	struct vhca_cq *cq = to_cq(ib);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&vhca_lock, flags);
	cq->armed = true;
	missed = cq->count && (notify & IB_CQ_REPORT_MISSED_EVENTS);
	spin_unlock_irqrestore(&vhca_lock, flags);
	return missed;
}

static void vhca_bind(struct vhca_qp *qp, u32 port_num)
{
	qp->port_num = port_num;
	list_move_tail(&qp->entry, &vhca_ports[vhca_port_id(qp->ib.device, port_num)].qps);
}

static int vhca_create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	static atomic_t last_qpn = ATOMIC_INIT(0x100);
	struct vhca_qp *qp = to_qp(ib);

	if (init->qp_type == IB_QPT_UD)
		ib->qp_num = atomic_inc_return(&last_qpn);
	else if (init->qp_type == IB_QPT_SMI || init->qp_type == IB_QPT_GSI)
		ib->qp_num = init->qp_type == IB_QPT_GSI;
	else
		return -EOPNOTSUPP;

	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->size = init->cap.max_recv_wr;
	qp->ring = kvcalloc(qp->size, sizeof(*qp->ring), GFP_KERNEL);
	if (!qp->ring)
		return -ENOMEM;
	INIT_LIST_HEAD(&qp->entry);
	if (init->qp_type != IB_QPT_UD) {
		spin_lock_irq(&vhca_lock);
		vhca_bind(qp, init->port_num);
		spin_unlock_irq(&vhca_lock);
	}
	return 0;
}

static struct vhca_recv vhca_take_recv(struct vhca_qp *qp)
{
	struct vhca_recv recv = qp->ring[qp->first];

	qp->first = (qp->first + 1) % qp->size;
	qp->count--;
	return recv;
}

static void vhca_flush_recv(struct vhca_qp *qp, u64 wr_id)
{
	struct ib_wc wc = {
		.wr_id = wr_id, .qp = &qp->ib, .status = IB_WC_WR_FLUSH_ERR, .opcode = IB_WC_RECV,
	};

	vhca_complete(qp->ib.recv_cq, &wc);
}

static int vhca_modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	struct vhca_qp *qp = to_qp(ib);
	enum ib_qp_state next = mask & IB_QP_STATE ? attr->qp_state : qp->state;

	if (!ib_modify_qp_is_ok(qp->state, next, ib->qp_type, mask) ||
	    (mask & IB_QP_PKEY_INDEX && attr->pkey_index >= VHCA_PKEYS))
		return -EINVAL;

	spin_lock_irq(&vhca_lock);
	if (mask & IB_QP_PORT)
		vhca_bind(qp, attr->port_num);
	if (mask & IB_QP_QKEY)
		qp->qkey = attr->qkey;
	if (mask & IB_QP_PKEY_INDEX)
		qp->pkey_index = attr->pkey_index;
	qp->state = next;
	if (next == IB_QPS_ERR)
		vhca_flush_sends(ib);
	while (next == IB_QPS_ERR && qp->count)
		vhca_flush_recv(qp, vhca_take_recv(qp).wr_id);
	if (next == IB_QPS_RESET)
		qp->count = 0;
	spin_unlock_irq(&vhca_lock);
	return 0;
}

static int vhca_destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	struct vhca_qp *qp = to_qp(ib);

	spin_lock_irq(&vhca_lock);
	list_del(&qp->entry);
	vhca_flush_sends(ib);
	vhca_purge_cq(to_cq(ib->send_cq), ib);
	vhca_purge_cq(to_cq(ib->recv_cq), ib);
	spin_unlock_irq(&vhca_lock);
	kvfree(qp->ring);
	return 0;
}

#ifndef VHCA_CORE_ALLOCATES_QP
static struct ib_qp *vhca_alloc_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				   struct ib_udata *udata)
{
	struct vhca_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->ib.device = pd->device;
	err = vhca_create_qp(&qp->ib, init, udata);
	if (err) {
		kfree(qp);
		return ERR_PTR(err);
	}
	return &qp->ib;
}

static int vhca_free_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	vhca_destroy_qp(ib, udata);
	kfree(to_qp(ib));
	return 0;
}
#endif

static bool vhca_is_query(const struct vhca_record *rec)
{
	u8 method = rec->mad[offsetof(struct ib_mad_hdr, method)];

	return rec->qpn <= 1 && (method == IB_MGMT_METHOD_GET || method == IB_MGMT_METHOD_SET);
}

/* Sets @later if the send has a ticket. */
static int vhca_send_one(struct vhca_qp *qp, const struct ib_send_wr *wr, bool *later)
{
	struct vhca_record rec = { .type = VHCA_MAD, .qpn = qp->ib.qp_num };
	const struct ib_ud_wr *ud = ud_wr(wr);
	struct vhca_port *port;
	size_t len = 0;
	u16 pkey_index;
	int i;

	if (qp->state != IB_QPS_RTS || wr->opcode != IB_WR_SEND)
		return -EINVAL;
	rec.port = vhca_port_id(qp->ib.device, qp->port_num);
	port = &vhca_ports[rec.port];
	if (to_vhca(qp->ib.device)->kind == VHCA_VF && qp->ib.qp_type == IB_QPT_SMI) {
		rec.type = VHCA_REFUSED;
		vhca_send_locked(&rec);
		return -EPERM;
	}

	for (i = 0; i < wr->num_sge; i++) {
		size_t part = min_t(size_t, wr->sg_list[i].length, sizeof(rec.mad) - len);

		memcpy(rec.mad + len, sge_ptr(&wr->sg_list[i]), part);
		len += part;
	}
	pkey_index = qp->ib.qp_type == IB_QPT_GSI ? ud->pkey_index : qp->pkey_index;
	rec.pkey = pkey_index < VHCA_PKEYS ? port->state.pkeys[pkey_index] : 0;
	rec.qkey = ud->remote_qkey & QKEY_FROM_QP ? qp->qkey : ud->remote_qkey;
	rec.remote_qpn = ud->remote_qpn;
	rec.remote_lid = rdma_ah_get_dlid(&to_ah(ud->ah)->attr);
	rec.ticket = vhca_is_query(&rec) ? vhca_free_ticket() : 0;
	*later = !port->gone && vhca_send_locked(&rec) && rec.ticket;
	if (*later) {
		tickets[rec.ticket].qp = &qp->ib;
		tickets[rec.ticket].wr_id = wr->wr_id;
	}
	return 0;
}

static int vhca_post_send(struct ib_qp *ib, const struct ib_send_wr *wr,
			  const struct ib_send_wr **bad_wr)
{
	struct vhca_qp *qp = to_qp(ib);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	for (; wr; wr = wr->next) {
		struct ib_wc wc = { .wr_id = wr->wr_id, .qp = ib, .opcode = IB_WC_SEND };
		bool hold = no_credits && ib->qp_type != IB_QPT_SMI && qp->state == IB_QPS_RTS;

		if (qp->state == IB_QPS_ERR)
			wc.status = IB_WC_WR_FLUSH_ERR;
		else if (hold)
			err = vhca_hold(&wc);
		else
			err = vhca_send_one(qp, wr, &hold);
		if (err) {
			*bad_wr = wr;
			break;
		}
		if (!hold && (wc.status || qp->signal_all || wr->send_flags & IB_SEND_SIGNALED))
			vhca_complete(ib->send_cq, &wc);
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static int vhca_post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct vhca_qp *qp = to_qp(ib);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	for (; wr; wr = wr->next) {
		if (qp->state == IB_QPS_ERR) {
			vhca_flush_recv(qp, wr->wr_id);
			continue;
		}
		if (qp->state == IB_QPS_RESET || wr->num_sge != 1)
			err = -EINVAL;
		else if (qp->count == qp->size)
			err = -ENOMEM;
		if (err) {
			*bad_wr = wr;
			break;
		}
		qp->ring[(qp->first + qp->count++) % qp->size] =
			(struct vhca_recv){ .wr_id = wr->wr_id, .sge = *wr->sg_list };
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static void vhca_receive_on(struct vhca_qp *qp, const struct vhca_port *port,
			    const struct vhca_record *rec)
{
	struct vhca_recv recv = vhca_take_recv(qp);
	struct ib_wc wc = {
		.wr_id = recv.wr_id,
		.qp = &qp->ib,
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(struct ib_grh) + sizeof(rec->mad),
		.src_qp = rec->remote_qpn,
		.slid = rec->remote_lid,
		.port_num = qp->port_num,
	};

	/* Everything that the bridge sends is in the default partition. */
	while (wc.pkey_index < VHCA_PKEYS - 1 &&
	       (port->state.pkeys[wc.pkey_index] & 0x7fff) != 0x7fff)
		wc.pkey_index++;
	if (recv.sge.length < wc.byte_len)
		wc.status = IB_WC_LOC_LEN_ERR;
	else
		memcpy(sge_ptr(&recv.sge) + sizeof(struct ib_grh), rec->mad, sizeof(rec->mad));
	vhca_complete(qp->ib.recv_cq, &wc);
}

void vhca_deliver(const struct vhca_record *rec)
{
	struct vhca_port *port = &vhca_ports[rec->port];
	struct vhca_qp *qp;

	if (port->gone)
		return;
	list_for_each_entry(qp, &port->qps, entry)
		if (qp->ib.qp_num == rec->qpn && qp->count &&
		    (qp->state == IB_QPS_RTR || qp->state == IB_QPS_RTS))
			vhca_receive_on(qp, port, rec);
}

const struct ib_device_ops vhca_verbs = {
	.alloc_pd = vhca_pd_nop,
	.create_ah = vhca_create_ah,
	.create_cq = vhca_create_cq,
	.dealloc_pd = vhca_pd_nop,
	.dereg_mr = vhca_dereg_mr,
	.destroy_ah = vhca_destroy_ah,
	.destroy_cq = vhca_destroy_cq,
	.get_dma_mr = vhca_get_dma_mr,
	.modify_qp = vhca_modify_qp,
	.poll_cq = vhca_poll_cq,
	.post_recv = vhca_post_recv,
	.post_send = vhca_post_send,
	.query_ah = vhca_query_ah,
	.reg_user_mr = vhca_reg_user_mr,
	.req_notify_cq = vhca_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_ah, vhca_ah, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, vhca_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, vhca_pd, ib),

#ifdef VHCA_HAS_USER_AH
	.create_user_ah = vhca_create_ah,
#endif
#ifdef VHCA_CORE_ALLOCATES_QP
	.create_qp = vhca_create_qp,
	.destroy_qp = vhca_destroy_qp,
	INIT_RDMA_OBJ_SIZE(ib_qp, vhca_qp, ib),
#else
	.create_qp = vhca_alloc_qp,
	.destroy_qp = vhca_free_qp,
#endif
};
