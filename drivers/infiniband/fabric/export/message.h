/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of each kind of netlink message. All return nonzero if they do not fit. */
#ifndef IBF_MESSAGE_H
#define IBF_MESSAGE_H

#include "export/export.h"

/* Each attribute as a padded u64, and two descriptions. */
#define IBF_EVENT_MSG_SIZE	(16 * IB_FABRIC_EVENT_A_MAX + 2 * IBF_DESC_SIZE)

struct sk_buff;

int ibf_put_fabric(struct sk_buff *skb, struct ibf_export *ex);
int ibf_put_node(struct sk_buff *skb, const struct ibf_node_view *node);
int ibf_put_port(struct sk_buff *skb, const struct ibf_port_view *port, bool with_counters);
int ibf_put_event(struct sk_buff *skb, u32 index, const struct ibf_event *event);
int ibf_put_uevent(struct sk_buff *skb, const struct kobj_uevent_env *env);

#endif
