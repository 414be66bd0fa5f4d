// SPDX-License-Identifier: GPL-2.0
/*
 * The generic netlink family. Between two calls a dump holds no lock and no
 * reference, only numbers, so a slow reader delays nobody.
 */
#include <linux/module.h>
#include <net/genetlink.h>

#include "netlink.h"

static struct genl_family family;

struct cursor {
	u64 key;	/* the next fabric number, node GUID or event */
	u64 end;	/* events: the last that existed when the dump began */
	u32 port;
	bool light;	/* ports: without their counters */
	bool done;
};

static struct cursor cursor_load(const struct netlink_callback *cb)
{
	struct cursor cursor;

	BUILD_BUG_ON(sizeof(cursor) > sizeof(cb->ctx));
	memcpy(&cursor, cb->ctx, sizeof(cursor));
	return cursor;
}

/* Ends one call of a dump. @ret is not zero if the buffer filled up. */
static int cursor_save(struct sk_buff *skb, struct netlink_callback *cb, struct cursor *cursor,
		       int ret)
{
	cursor->done = !ret;
	memcpy(cb->ctx, cursor, sizeof(*cursor));
	return skb->len ? skb->len : ret;
}

static void *message_begin(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
			   NLM_F_MULTI, request->cmd);
}

static int message_end(struct sk_buff *skb, struct netlink_callback *cb, void *hdr, bool full)
{
	if (full) {
		genlmsg_cancel(skb, hdr);
		return -EMSGSIZE;
	}
	genl_dump_check_consistent(cb, hdr);
	genlmsg_end(skb, hdr);
	return 0;
}

/* The policy has checked them; where the parsed ones are kept differs between kernels. */
static struct nlattr *request_attr(const struct netlink_callback *cb, int type)
{
	return nlmsg_find_attr(cb->nlh, GENL_HDRLEN, type);
}

static struct ibf_fabric *requested_fabric(struct netlink_callback *cb)
{
	struct nlattr *attr = request_attr(cb, IB_FABRIC_A_INDEX);
	struct ibf_fabric *fabric;

	if (!attr) {
		NL_SET_ERR_MSG(cb->extack, "The fabric's number is missing");
		return ERR_PTR(-EINVAL);
	}
	fabric = ibf_fabric_get_from(nla_get_u32(attr));
	if (fabric && fabric->index == nla_get_u32(attr))
		return fabric;
	if (fabric)
		ibf_fabric_put(fabric);
	return ERR_PTR(-ENODEV);
}

static int dump_fabrics(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_fabric *fabric;
	int ret = 0;
	void *hdr;

	while (!ret && !cursor.done && (fabric = ibf_fabric_get_from(cursor.key))) {
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_fabric(skb, fabric));
		cursor.key = fabric->index + !ret;
		ibf_fabric_put(fabric);
	}
	return cursor_save(skb, cb, &cursor, ret);
}

static int dump_node(struct sk_buff *skb, struct netlink_callback *cb, struct ibf_topology *topo,
		     struct ibf_node *node, struct cursor *cursor)
{
	void *hdr = message_begin(skb, cb);

	return message_end(skb, cb, hdr, !hdr || ibf_put_node(skb, topo, node));
}

static int dump_ports_of(struct sk_buff *skb, struct netlink_callback *cb,
			 struct ibf_topology *topo, struct ibf_node *node, struct cursor *cursor)
{
	struct ibf_port *port;
	void *hdr;
	int ret;

	for (; (port = ibf_next_port(node, cursor->port)); cursor->port = port->num + 1) {
		if (!port->view.listed)
			continue;
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_port(skb, port, !cursor->light));
		if (ret)
			return ret;
	}
	return 0;
}

static int dump_topology(struct sk_buff *skb, struct netlink_callback *cb,
			 int (*dump_one)(struct sk_buff *skb, struct netlink_callback *cb,
					 struct ibf_topology *topo, struct ibf_node *node,
					 struct cursor *cursor))
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_fabric *fabric;
	struct ibf_node *node;
	int ret = 0;

	if (cursor.done)
		return 0;
	fabric = requested_fabric(cb);
	if (IS_ERR(fabric))
		return PTR_ERR(fabric);

	cursor.light = request_attr(cb, IB_FABRIC_A_NO_COUNTERS);
	down_read(&fabric->topo.lock);
	cb->seq = fabric->topo.seq ?: 1;
	ibf_for_each_node_from(node, &fabric->topo, cursor.key) {
		if (node->info.guid != cursor.key)
			cursor.port = 0;
		cursor.key = node->info.guid;
		if (node->view.listed)
			ret = dump_one(skb, cb, &fabric->topo, node, &cursor);
		if (ret)
			break;
	}
	up_read(&fabric->topo.lock);

	ibf_fabric_put(fabric);
	return cursor_save(skb, cb, &cursor, ret);
}

static int dump_nodes(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_topology(skb, cb, dump_node);
}

static int dump_ports(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_topology(skb, cb, dump_ports_of);
}

static int dump_events(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_events *events;
	struct ibf_fabric *fabric;
	struct ibf_event *event;
	int ret = 0;
	void *hdr;

	if (cursor.done)
		return 0;
	fabric = requested_fabric(cb);
	if (IS_ERR(fabric))
		return PTR_ERR(fabric);
	events = &fabric->events;

	mutex_lock(&events->lock);
	cursor.end = cursor.end ?: events->last;
	for (cursor.key = max(cursor.key, events->first); cursor.key <= cursor.end; cursor.key++) {
		event = xa_load(&events->ring, cursor.key);
		if (!event)
			continue;
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_event(skb, fabric->index, event));
		if (ret)
			break;
	}
	mutex_unlock(&events->lock);

	ibf_fabric_put(fabric);
	return cursor_save(skb, cb, &cursor, ret);
}

/* A listener that misses one sees the gap in the sequence numbers. */
void ibf_netlink_notify(struct ibf_fabric *fabric, const struct ibf_event *event)
{
	struct sk_buff *skb;
	void *hdr;

	if (!genl_has_listeners(&family, &init_net, 0))
		return;
	/* Small, so that many fit in a listener's socket buffer. */
	skb = genlmsg_new(IBF_EVENT_MSG_SIZE, GFP_KERNEL);
	if (!skb)
		return;
	hdr = genlmsg_put(skb, 0, 0, &family, 0, IB_FABRIC_CMD_GET_EVENT);
	if (!hdr || ibf_put_event(skb, fabric->index, event)) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, hdr);
	genlmsg_multicast(&family, skb, 0, 0, GFP_KERNEL);
}

static const struct nla_policy policy[] = {
	[IB_FABRIC_A_INDEX]		= { .type = NLA_U32 },
	[IB_FABRIC_A_NO_COUNTERS]	= { .type = NLA_FLAG },
};

static const struct genl_small_ops ops[] = {
	{ .cmd = IB_FABRIC_CMD_GET_FABRIC, .dumpit = dump_fabrics },
	{ .cmd = IB_FABRIC_CMD_GET_NODE, .dumpit = dump_nodes },
	{ .cmd = IB_FABRIC_CMD_GET_PORT, .dumpit = dump_ports },
	{ .cmd = IB_FABRIC_CMD_GET_EVENT, .dumpit = dump_events },
};

static const struct genl_multicast_group groups[] = {
	{ .name = IB_FABRIC_MCGRP_EVENTS },
};

/* Without netnsok, it exists only in the initial network namespace. */
static struct genl_family family __ro_after_init = {
	.name		= IB_FABRIC_GENL_NAME,
	.version	= IB_FABRIC_GENL_VERSION,
	.module		= THIS_MODULE,
	.parallel_ops	= true,
	.policy		= policy,
	.maxattr	= ARRAY_SIZE(policy) - 1,
	.small_ops	= ops,
	.n_small_ops	= ARRAY_SIZE(ops),
	.mcgrps		= groups,
	.n_mcgrps	= ARRAY_SIZE(groups),
};

int __init ibf_netlink_init(void)
{
	return genl_register_family(&family);
}

void ibf_netlink_exit(void)
{
	genl_unregister_family(&family);
}
