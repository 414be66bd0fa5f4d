// SPDX-License-Identifier: GPL-2.0
/* The virtual HCA's wire: batches of records in raw Ethernet frames. */
#include <linux/etherdevice.h>
#include <linux/netdevice.h>

#include "vhca.h"

#define RING_SIZE		1024
#define RECORDS_PER_FRAME	12
#define LOCAL_TIMEOUT		(30 * HZ)

struct vhca_waiter {
	struct list_head entry;
	struct completion done;
	void *reply;
	u32 id;
	int err;
};

struct net_device *vhca_netdev;

static struct vhca_record ring[RING_SIZE];
static unsigned int ring_head, ring_tail;
static LIST_HEAD(waiters);
static u32 last_waiter;

/* The MAD layer posts with interrupts off, where dev_queue_xmit() is not allowed. */
static void vhca_transmit(struct work_struct *work)
{
	while (READ_ONCE(ring_head) != ring_tail) {
		struct sk_buff *skb;
		struct ethhdr *eth;
		int n;

		/* __GFP_NOFAIL keeps failslab off the wire. */
		skb = alloc_skb(NET_SKB_PAD + ETH_HLEN + RECORDS_PER_FRAME * sizeof(*ring),
				GFP_KERNEL | __GFP_NOFAIL);
		skb_reserve(skb, NET_SKB_PAD);
		eth = skb_put_zero(skb, ETH_HLEN);
		eth_broadcast_addr(eth->h_dest);
		eth->h_proto = htons(ETH_P_802_EX1);
		skb->protocol = eth->h_proto;
		skb->dev = vhca_netdev;
		skb_reset_network_header(skb);

		spin_lock_irq(&vhca_lock);
		for (n = 0; n < RECORDS_PER_FRAME && ring_tail != ring_head; n++)
			skb_put_data(skb, &ring[ring_tail++ % RING_SIZE], sizeof(*ring));
		spin_unlock_irq(&vhca_lock);

		dev_queue_xmit(skb);
		cond_resched();
	}
}

static DECLARE_WORK(transmit_work, vhca_transmit);

bool vhca_send_locked(const struct vhca_record *rec)
{
	lockdep_assert_held(&vhca_lock);

	if (ring_head - ring_tail == RING_SIZE)
		return false;
	ring[ring_head % RING_SIZE] = *rec;
	WRITE_ONCE(ring_head, ring_head + 1);
	queue_work(system_unbound_wq, &transmit_work);
	return true;
}

void vhca_send(const struct vhca_record *rec)
{
	unsigned long flags;

	spin_lock_irqsave(&vhca_lock, flags);
	vhca_send_locked(rec);
	spin_unlock_irqrestore(&vhca_lock, flags);
}

/* Put a hop-0 SMP to the bridge and sleep, as a driver does on a firmware command. */
int vhca_ask(u8 port, const void *request, void *reply)
{
	struct vhca_record rec = { .type = VHCA_LOCAL, .port = port };
	struct vhca_waiter waiter = { .reply = reply, .err = -ETIMEDOUT };

	init_completion(&waiter.done);
	memcpy(rec.mad, request, sizeof(rec.mad));

	spin_lock_irq(&vhca_lock);
	waiter.id = ++last_waiter;
	rec.qpn = waiter.id;
	list_add_tail(&waiter.entry, &waiters);
	vhca_send_locked(&rec);
	spin_unlock_irq(&vhca_lock);

	wait_for_completion_timeout(&waiter.done, LOCAL_TIMEOUT);

	spin_lock_irq(&vhca_lock);
	list_del(&waiter.entry);
	spin_unlock_irq(&vhca_lock);
	return waiter.err;
}

static void vhca_answer(const struct vhca_record *rec)
{
	struct vhca_waiter *waiter;

	list_for_each_entry(waiter, &waiters, entry) {
		if (waiter->id != rec->qpn)
			continue;
		memcpy(waiter->reply, rec->mad, sizeof(rec->mad));
		waiter->err = rec->type == VHCA_LOCAL ? 0 : -EIO;
		complete(&waiter->done);
	}
}

static int vhca_receive(struct sk_buff *skb, struct net_device *dev, struct packet_type *type,
			struct net_device *orig_dev)
{
	struct vhca_record rec;
	unsigned long flags;
	int offset;

	spin_lock_irqsave(&vhca_lock, flags);
	for (offset = 0; !skb_copy_bits(skb, offset, &rec, sizeof(rec)); offset += sizeof(rec)) {
		switch (rec.type) {
		case VHCA_MAD:
			vhca_deliver(&rec);
			fallthrough;
		case VHCA_SENT:
			vhca_redeem(rec.ticket, IB_WC_SUCCESS);
			break;
		case VHCA_LOCAL:
		case VHCA_LOCAL_FAILED:
			vhca_answer(&rec);
			break;
		case VHCA_PORT:
			vhca_update_port(&rec);
			break;
		case VHCA_ADD:
		case VHCA_REMOVE:
			vhca_queue_order(&rec);
			break;
		}
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

static struct packet_type vhca_packet_type = {
	.type = cpu_to_be16(ETH_P_802_EX1),
	.func = vhca_receive,
};

int vhca_link_init(void)
{
	vhca_netdev = dev_get_by_name(&init_net, "eth0");
	if (!vhca_netdev)
		return -ENODEV;
	dev_add_pack(&vhca_packet_type);
	return 0;
}
