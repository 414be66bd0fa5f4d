// SPDX-License-Identifier: GPL-2.0
/*
 * The bench's own MAD rate: while it loads, this module keeps a window full of
 * one query to the nearest switch, and does nothing with the answers.
 */
#include <linux/module.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>
#include <rdma/ib_smi.h>

static unsigned int port = 1, lid, window = 1, count = 1, elapsed_us;
module_param(port, uint, 0444);
module_param(lid, uint, 0444);
MODULE_PARM_DESC(lid, "Ask this LID for counters; without it, the neighbour for PortInfo");
module_param(window, uint, 0444);
module_param(count, uint, 0444);
module_param(elapsed_us, uint, 0444);

static DECLARE_COMPLETION(finished);
static atomic_t begun, ended, answered;
static struct ib_ah *ah;

static int post(struct ib_mad_agent *agent, u32 tid)
{
	struct ib_mad_send_buf *buf;
	struct ib_smp *smp;
	int ret;

	buf = ib_create_send_mad(agent, !!lid, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	buf->ah = ah;
	buf->timeout_ms = 5000;

	smp = buf->mad;
	smp->base_version = IB_MGMT_BASE_VERSION;
	smp->class_version = 1;
	smp->method = IB_MGMT_METHOD_GET;
	smp->tid = cpu_to_be64((u64)agent->hi_tid << 32 | tid);
	if (lid) {
		smp->mgmt_class = IB_MGMT_CLASS_PERF_MGMT;
		smp->attr_id = IB_PMA_PORT_COUNTERS_EXT;
		smp->data[offsetof(struct ib_pma_portcounters_ext, port_select)] = 1;
	} else {
		smp->mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
		smp->attr_id = IB_SMP_ATTR_PORT_INFO;
		smp->attr_mod = cpu_to_be32(1);
		smp->dr_slid = IB_LID_PERMISSIVE;
		smp->dr_dlid = IB_LID_PERMISSIVE;
		smp->hop_cnt = 1;
		smp->initial_path[1] = port;
	}

	ret = ib_post_send_mad(buf, NULL);
	if (ret)
		ib_free_send_mad(buf);
	return ret;
}

static void end_one(void)
{
	if (atomic_inc_return(&ended) == count)
		complete(&finished);
}

static void send_next(struct ib_mad_agent *agent)
{
	u32 tid;

	while ((tid = atomic_inc_return(&begun)) <= count && post(agent, tid))
		end_one();
}

static void recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
			 struct ib_mad_recv_wc *wc)
{
	if (!(wc->recv_buf.mad->mad_hdr.status & ~IB_SMP_DIRECTION))
		atomic_inc(&answered);
	ib_free_recv_mad(wc);
}

static void send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	ib_free_send_mad(wc->send_buf);
	send_next(agent);
	end_one();
}

static int flood(struct ib_device *device)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = port };
	struct ib_mad_agent *agent;
	unsigned int i;
	ktime_t start;

	agent = ib_register_mad_agent(device, port, lid ? IB_QPT_GSI : IB_QPT_SMI, NULL, 0,
				      send_handler, recv_handler, NULL, 0);
	if (IS_ERR(agent))
		return PTR_ERR(agent);
	rdma_ah_set_dlid(&attr, lid ?: be16_to_cpu(IB_LID_PERMISSIVE));
	ah = rdma_create_ah(agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	if (!IS_ERR(ah)) {
		start = ktime_get();
		for (i = 0; i < window; i++)
			send_next(agent);
		wait_for_completion(&finished);
		elapsed_us = ktime_us_delta(ktime_get(), start);
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	}
	ib_unregister_mad_agent(agent);
	return PTR_ERR_OR_ZERO(ah);
}

static struct ib_client client = { .name = KBUILD_MODNAME, .add = flood };

static int __init flood_init(void)
{
	int ret = ib_register_client(&client);

	if (ret)
		return ret;
	ib_unregister_client(&client);
	return atomic_read(&answered) == count ? 0 : -EIO;
}
module_init(flood_init);

static void __exit flood_exit(void)
{
}
module_exit(flood_exit);

MODULE_DESCRIPTION("Measures the MAD rate of the ib_fabric test bench");
MODULE_LICENSE("GPL");
