// SPDX-License-Identifier: GPL-2.0
/*
 * On QP1, Reports go to whoever registered for that method, and there can be
 * only one. A QP of our own takes nothing from anybody.
 */
#include <linux/delay.h>
#include <linux/slab.h>
#include <rdma/ib_mad.h>

#include "io/ud.h"
#include "wire/query.h"

#define RING		64
#define DRAIN_MS	1000
#define GRH_SIZE	sizeof(struct ib_grh)
#define BUF_SIZE	(GRH_SIZE + IBF_MAD_SIZE)

/* The device owns a buffer while @posted; the completion's release hands it back. */
struct buffer {
	struct ib_cqe cqe;
	u8 *data;
	u64 dma;
	u16 slid;	/* of a whole MAD that was received, else 0 */
	bool posted;
};

struct ibf_ud {
	struct ibf_local_port port;
	spinlock_t kick_lock;	/* guards @kick, and is held while it runs */
	struct ibf_kick kick;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	struct ib_ah *ah;
	u16 lid;
	u8 sl;
	bool broken;
	/* Both queues complete in order. */
	unsigned int next_send, next_recv;
	struct buffer send[RING], recv[RING];
};

static void buffer_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct buffer *buf = container_of(wc->wr_cqe, struct buffer, cqe);
	struct ibf_ud *ud = cq->cq_context;

	buf->slid = 0;
	if (wc->status != IB_WC_SUCCESS)
		WRITE_ONCE(ud->broken, true);
	else if (wc->opcode == IB_WC_RECV && wc->byte_len == BUF_SIZE)
		buf->slid = ib_lid_cpu16(wc->slid);
	/* Pairs with is_posted(). */
	smp_store_release(&buf->posted, false);
	spin_lock(&ud->kick_lock);
	ud->kick.call(ud->kick.owner);
	spin_unlock(&ud->kick_lock);
}

/* On return the old one is not running. */
void ibf_ud_set_kick(struct ibf_ud *ud, struct ibf_kick kick)
{
	spin_lock(&ud->kick_lock);
	ud->kick = kick;
	spin_unlock(&ud->kick_lock);
}

static bool is_posted(struct buffer *buf)
{
	/* Pairs with buffer_done(). */
	return smp_load_acquire(&buf->posted);
}

static struct ib_sge hand_over(struct ibf_ud *ud, struct buffer *buf, u32 length,
			       enum dma_data_direction dir)
{
	ib_dma_sync_single_for_device(ud->port.device, buf->dma, BUF_SIZE, dir);
	WRITE_ONCE(buf->posted, true);
	return (struct ib_sge){ .addr = buf->dma, .length = length,
				.lkey = ud->pd->local_dma_lkey };
}

static void post_recv(struct ibf_ud *ud, struct buffer *buf)
{
	struct ib_sge sge = hand_over(ud, buf, BUF_SIZE, DMA_FROM_DEVICE);
	struct ib_recv_wr wr = { .wr_cqe = &buf->cqe, .sg_list = &sge, .num_sge = 1 };

	if (ib_post_recv(ud->qp, &wr, NULL)) {
		WRITE_ONCE(ud->broken, true);
		WRITE_ONCE(buf->posted, false);
	}
}

/* Like any datagram, it may be lost: here, if the queue is full. */
void ibf_ud_send(struct ibf_ud *ud, const void *mad)
{
	struct buffer *buf = &ud->send[ud->next_send];
	struct ib_sge sge;
	struct ib_ud_wr wr = {
		.wr = {
			.wr_cqe = &buf->cqe,
			.sg_list = &sge,
			.num_sge = 1,
			.opcode = IB_WR_SEND,
			.send_flags = IB_SEND_SIGNALED,
		},
		.ah = ud->ah,
		.remote_qpn = be32_to_cpu(IB_QP1),
		.remote_qkey = IB_QP1_QKEY,
	};

	if (!ud->ah || is_posted(buf))
		return;
	ib_dma_sync_single_for_cpu(ud->port.device, buf->dma, BUF_SIZE, DMA_TO_DEVICE);
	memcpy(buf->data, mad, IBF_MAD_SIZE);
	sge = hand_over(ud, buf, IBF_MAD_SIZE, DMA_TO_DEVICE);
	if (ib_post_send(ud->qp, &wr.wr, NULL))
		WRITE_ONCE(buf->posted, false);
	else
		ud->next_send = (ud->next_send + 1) % RING;
}

/*
 * Takes the next datagram, if there is room to answer it. One that is no MAD,
 * or is from another LID than the one aimed at, is given as all zeros.
 */
bool ibf_ud_receive(struct ibf_ud *ud, void *mad)
{
	struct buffer *buf = &ud->recv[ud->next_recv];

	if (ibf_ud_is_broken(ud) || is_posted(buf) || is_posted(&ud->send[ud->next_send]))
		return false;

	ib_dma_sync_single_for_cpu(ud->port.device, buf->dma, BUF_SIZE, DMA_FROM_DEVICE);
	if (buf->slid && buf->slid == ud->lid)
		memcpy(mad, buf->data + GRH_SIZE, IBF_MAD_SIZE);
	else
		memset(mad, 0, IBF_MAD_SIZE);
	post_recv(ud, buf);
	ud->next_recv = (ud->next_recv + 1) % RING;
	return true;
}

/* Fails with -EBUSY while a send still uses the old address. */
int ibf_ud_aim(struct ibf_ud *ud, u16 lid, u8 sl)
{
	struct ib_ah *ah;

	if (ud->ah && ud->lid == lid && ud->sl == sl)
		return 0;
	if (is_posted(&ud->send[(ud->next_send + RING - 1) % RING]))
		return -EBUSY;

	ah = ibf_create_ah(ud->pd, ud->port.num, lid, sl);
	if (IS_ERR(ah))
		return PTR_ERR(ah);
	ibf_destroy_ah(ud->ah);
	ud->ah = ah;
	ud->lid = lid;
	ud->sl = sl;
	return 0;
}

u32 ibf_ud_qpn(const struct ibf_ud *ud)
{
	return ud->qp->qp_num;
}

bool ibf_ud_is_broken(const struct ibf_ud *ud)
{
	return READ_ONCE(ud->broken);
}

static int map_ring(struct ibf_ud *ud, struct buffer *ring, enum dma_data_direction dir)
{
	struct buffer *buf;

	for (buf = ring; buf < ring + RING; buf++) {
		u8 *data = kzalloc(BUF_SIZE, GFP_KERNEL);

		if (!data)
			return -ENOMEM;
		buf->dma = ib_dma_map_single(ud->port.device, data, BUF_SIZE, dir);
		if (ib_dma_mapping_error(ud->port.device, buf->dma)) {
			kfree(data);
			return -ENOMEM;
		}
		buf->data = data;
		buf->cqe.done = buffer_done;
	}
	return 0;
}

static void unmap_ring(struct ibf_ud *ud, struct buffer *ring, enum dma_data_direction dir)
{
	struct buffer *buf;

	for (buf = ring; buf < ring + RING && buf->data; buf++) {
		ib_dma_unmap_single(ud->port.device, buf->dma, BUF_SIZE, dir);
		kfree(buf->data);
	}
}

static int create_qp(struct ibf_ud *ud)
{
	struct ib_qp_init_attr init = {
		.cap = { .max_send_wr = RING, .max_recv_wr = RING,
			 .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = IB_QPT_UD,
	};

	ud->pd = ib_alloc_pd(ud->port.device, 0);
	if (IS_ERR(ud->pd))
		return PTR_ERR(ud->pd);
	ud->cq = ib_alloc_cq(ud->port.device, ud, 2 * RING, 0, IB_POLL_UNBOUND_WORKQUEUE);
	if (IS_ERR(ud->cq))
		return PTR_ERR(ud->cq);
	init.send_cq = ud->cq;
	init.recv_cq = ud->cq;
	ud->qp = ib_create_qp(ud->pd, &init);
	return PTR_ERR_OR_ZERO(ud->qp);
}

static int start_qp(struct ibf_ud *ud, u16 pkey_index)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.pkey_index = pkey_index,
		.port_num = ud->port.num,
		.qkey = IB_QP1_QKEY,
	};
	struct buffer *buf;
	int ret;

	ret = ib_modify_qp(ud->qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY);
	if (ret)
		return ret;
	attr.qp_state = IB_QPS_RTR;
	ret = ib_modify_qp(ud->qp, &attr, IB_QP_STATE);
	if (ret)
		return ret;
	attr.qp_state = IB_QPS_RTS;
	ret = ib_modify_qp(ud->qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
	if (ret)
		return ret;

	WRITE_ONCE(ud->broken, false);
	ud->next_recv = 0;
	for (buf = ud->recv; buf < ud->recv + RING; buf++)
		post_recv(ud, buf);
	return 0;
}

/*
 * A completion that comes while the CQ is being freed would queue its work too
 * late. Unlike ib_drain_qp(), this does not wait for ever on a device that died.
 */
static void drain(struct ibf_ud *ud)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	ktime_t deadline = ktime_add_ms(ktime_get(), DRAIN_MS);
	unsigned int i;

	if (ib_modify_qp(ud->qp, &attr, IB_QP_STATE))
		return;
	for (i = 0; i < RING; i++)
		while ((is_posted(&ud->send[i]) || is_posted(&ud->recv[i])) &&
		       ktime_before(ktime_get(), deadline))
			usleep_range(100, 200);
}

/* Mends the QP, or gives it another P_Key. It keeps its number, and is broken if this fails. */
int ibf_ud_restart(struct ibf_ud *ud, u16 pkey_index)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RESET };
	unsigned int i;

	WRITE_ONCE(ud->broken, true);
	drain(ud);
	for (i = 0; i < RING; i++)
		if (is_posted(&ud->send[i]) || is_posted(&ud->recv[i]))
			return -EBUSY;
	return ib_modify_qp(ud->qp, &attr, IB_QP_STATE) ?: start_qp(ud, pkey_index);
}

void ibf_ud_close(struct ibf_ud *ud)
{
	if (!IS_ERR_OR_NULL(ud->qp)) {
		drain(ud);
		ib_destroy_qp(ud->qp);
	}
	if (!IS_ERR_OR_NULL(ud->cq))
		ib_free_cq(ud->cq);
	ibf_destroy_ah(ud->ah);
	if (!IS_ERR_OR_NULL(ud->pd))
		ib_dealloc_pd(ud->pd);
	unmap_ring(ud, ud->send, DMA_TO_DEVICE);
	unmap_ring(ud, ud->recv, DMA_FROM_DEVICE);
	kfree(ud);
}

struct ibf_ud *ibf_ud_open(const struct ibf_local_port *port, u16 pkey_index, struct ibf_kick kick)
{
	struct ibf_ud *ud = kzalloc(sizeof(*ud), GFP_KERNEL);
	int ret;

	if (!ud)
		return ERR_PTR(-ENOMEM);
	ud->port = *port;
	spin_lock_init(&ud->kick_lock);
	ud->kick = kick;

	ret = map_ring(ud, ud->send, DMA_TO_DEVICE) ?: map_ring(ud, ud->recv, DMA_FROM_DEVICE) ?:
	      create_qp(ud) ?: start_qp(ud, pkey_index);
	if (ret) {
		ibf_ud_close(ud);
		return ERR_PTR(ret);
	}
	return ud;
}
