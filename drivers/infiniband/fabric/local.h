/* SPDX-License-Identifier: GPL-2.0 */
/* This host's own ports, and the part that each of them plays. */
#ifndef IBF_LOCAL_H
#define IBF_LOCAL_H

#include "io/port.h"
#include "wire/smp.h"

struct ibf_fabric;
struct ibf_hca;
struct ibf_subscription;

enum ibf_role {
	IBF_ROLE_NOT_INFINIBAND,
	IBF_ROLE_NO_SMI,
	IBF_ROLE_NOT_SELECTED,
	IBF_ROLE_NO_KEYS,
	IBF_ROLE_MUTE,		/* does not answer a NodeInfo to itself */
	IBF_ROLE_DOWN,
	IBF_ROLE_FAILED,
	IBF_ROLE_WAITING,	/* for sweeps that may reach it */
	IBF_ROLE_STANDBY,
	IBF_ROLE_OBSERVER,
};

/**
 * struct ibf_local - a port of this host; role.c's once adopted, but for @had_event
 * @entry: in its list
 * @hca: what its device's ports share
 * @port: which one. The device may be touched only under a claim.
 * @guid: from its GID table
 * @has_smi: it can send InfiniBand SMPs
 * @has_gsi: it can send other InfiniBand MADs
 * @selected: by the ports parameter, under this name, an earlier one or a partner's
 * @had_event: set by the event handler
 * @state: enum ib_port_state
 * @info: its own NodeInfo; the GUID is 0 until it has given one
 * @failures: times in a row that it was tried in vain
 * @retry_at: when it may be tried again
 * @changed_at: when it last changed, failed, or dropped out of a fabric's sight
 * @role: what it does
 * @fabric: the one that it observes, or stands by for
 * @subscriptions: that no fabric uses, and the SA may still hold; under its device's lock
 */
struct ibf_local {
	struct list_head entry;
	struct ibf_hca *hca;
	struct ibf_local_port port;
	u64 guid;
	bool has_smi, has_gsi, selected;
	atomic_t had_event;
	u8 state;
	struct ibf_node_info info;
	unsigned int failures;
	ktime_t retry_at, changed_at;
	enum ibf_role role;
	struct ibf_fabric *fabric;
	struct list_head subscriptions;
};

int ibf_locals_init(void (*release)(void));
void ibf_locals_exit(void);
void ibf_locals_adopt(struct list_head *locals);
void ibf_local_drop(struct ibf_local *local);

bool ibf_local_is_gone(const struct ibf_local *local);
bool ibf_local_claim(struct ibf_local *local);
void ibf_local_unclaim(struct ibf_local *local);
bool ibf_local_name(struct ibf_local *local, char name[IB_DEVICE_NAME_MAX]);
bool ibf_local_query(struct ibf_local *local);
int ibf_local_probe(struct ibf_local *local);

void ibf_local_keep_subscription(struct ibf_local *local, struct ibf_subscription *sub);
struct ibf_subscription *ibf_local_take_subscription(struct ibf_local *local);
void ibf_local_cancel_subscriptions(struct ibf_local *local);

#endif
