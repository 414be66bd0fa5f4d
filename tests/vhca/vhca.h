/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A virtual HCA for tests. Its MADs, its port states and the orders to add and
 * remove devices travel as Ethernet frames to and from tests/bench/bridge.py.
 */
#ifndef VHCA_H
#define VHCA_H

#include <linux/spinlock.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#include "compat.h"

#define VHCA_PORTS	256
#define VHCA_PKEYS	32

enum vhca_record_type {
	VHCA_MAD,		/* both ways */
	VHCA_LOCAL,		/* a hop-0 SMP or its reply; qpn pairs them */
	VHCA_LOCAL_FAILED,	/* to the guest, in place of that reply */
	VHCA_PORT,		/* to the guest: struct vhca_port_state */
	VHCA_ADD,		/* to the guest: struct vhca_order */
	VHCA_REMOVE,		/* to the guest */
	VHCA_DONE,		/* to the host: remote_qpn is the errno of order qpn */
	VHCA_IS_SM,		/* to the host: qpn is 1 or 0 */
	VHCA_REFUSED,		/* to the host: a VF refused a send */
	VHCA_SENT,		/* to the guest: only a ticket */
};

enum vhca_kind {
	VHCA_IB,
	VHCA_ROCE,
	VHCA_IWARP,
	VHCA_OPA,
	VHCA_VF,
	VHCA_SMI_ONLY,
	VHCA_GSI_ONLY,
};

struct vhca_port_state {
	u64 guid;
	u64 prefix;
	u32 cap_mask;
	u16 lid;
	u16 sm_lid;
	u8 state;
	u8 phys_state;
	u8 lmc;
	u8 reregister;
	u16 pkeys[VHCA_PKEYS];
} __packed;

struct vhca_order {
	u64 guid;
	u8 kind;
	u8 ports;
	char name[IB_DEVICE_NAME_MAX];
} __packed;

/*
 * Both ends are little-endian, so fields are in host order. @port indexes vhca_ports[].
 * A send with a @ticket completes when the bridge gives that back, with the reply or alone.
 */
struct vhca_record {
	u8 type;
	u8 port;
	u16 remote_lid;
	u32 qpn;
	u32 remote_qpn;
	u32 qkey;
	u16 pkey;
	u16 ticket;
	union {
		u8 mad[IB_MGMT_MAD_SIZE];
		struct vhca_port_state state;
		struct vhca_order order;
	};
} __packed;

struct vhca_device {
	struct ib_device ib;
	enum vhca_kind kind;
	u8 first_port;
};

/**
 * struct vhca_port - one end of a simulated cable; all under vhca_lock
 * @state: as the bridge last told it
 * @device: set while the device is registered and may raise events
 * @qps: the QPs that receive here
 * @gone: the device has been torn out
 * @is_sm: an SM in the guest has claimed the port
 */
struct vhca_port {
	struct vhca_port_state state;
	struct vhca_device *device;
	struct list_head qps;
	bool gone;
	bool is_sm;
};

/* Guards ports, QPs, CQs and the transmit ring: emulation gains nothing from finer locks. */
extern spinlock_t vhca_lock;
extern struct vhca_port vhca_ports[VHCA_PORTS];
extern struct net_device *vhca_netdev;
extern const struct ib_device_ops vhca_verbs;

static inline struct vhca_device *to_vhca(struct ib_device *ib)
{
	return container_of(ib, struct vhca_device, ib);
}

static inline u8 vhca_port_id(struct ib_device *ib, u32 port_num)
{
	return to_vhca(ib)->first_port + port_num - 1;
}

int vhca_link_init(void);
bool vhca_send_locked(const struct vhca_record *rec);
void vhca_send(const struct vhca_record *rec);
int vhca_ask(u8 port, const void *request, void *reply);

void vhca_deliver(const struct vhca_record *rec);
void vhca_redeem(u16 ticket, enum ib_wc_status status);
void vhca_update_port(const struct vhca_record *rec);
void vhca_queue_order(const struct vhca_record *rec);

#endif
