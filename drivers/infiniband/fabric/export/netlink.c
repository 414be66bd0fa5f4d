// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>
#include <net/genetlink.h>

#include "export/message.h"
#include "export/netlink.h"
#include "export/set_keys.h"
#include "export/uevent.h"
#include "wire/keys.h"

static struct genl_family family;
static void (*keys_loaded)(bool changed);

struct cursor {
	u64 key;	/* the next fabric number, node GUID, entry of the request, or event */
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

static struct ibf_export *find_fabric(const struct nlattr *attr, struct netlink_ext_ack *extack)
{
	struct ibf_export *ex;

	if (!attr) {
		NL_SET_ERR_MSG(extack, "The fabric's number is missing");
		return ERR_PTR(-EINVAL);
	}
	ex = ibf_export_get_from(nla_get_u32(attr));
	if (ex && ex->index == nla_get_u32(attr))
		return ex;
	if (ex)
		ibf_export_put(ex);
	return ERR_PTR(-ENODEV);
}

static struct ibf_export *requested_fabric(struct netlink_callback *cb)
{
	return find_fabric(request_attr(cb, IB_FABRIC_A_INDEX), cb->extack);
}

static int dump_fabrics(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_export *ex;
	int ret = 0;
	void *hdr;

	while (!ret && !cursor.done && (ex = ibf_export_get_from(cursor.key))) {
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_fabric(skb, ex));
		cursor.key = ex->index + !ret;
		ibf_export_put(ex);
	}
	return cursor_save(skb, cb, &cursor, ret);
}

typedef int dump_fn(struct sk_buff *skb, struct netlink_callback *cb,
		    const struct ibf_node_view *node, struct cursor *cursor);

static int dump_node(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct ibf_node_view *node, struct cursor *cursor)
{
	void *hdr = message_begin(skb, cb);

	return message_end(skb, cb, hdr, !hdr || ibf_put_node(skb, node));
}

static int dump_ports_up_to(struct sk_buff *skb, struct netlink_callback *cb,
			    const struct ibf_node_view *node, struct cursor *cursor, u8 last)
{
	const struct ibf_port_view *port;
	void *hdr;
	int ret;

	ibf_view_for_each_port(port, node) {
		if (port->num < cursor->port || port->num > last)
			continue;
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_port(skb, port, !cursor->light));
		if (ret)
			return ret;
		cursor->port = port->num + 1;
	}
	return 0;
}

static int dump_ports_of(struct sk_buff *skb, struct netlink_callback *cb,
			 const struct ibf_node_view *node, struct cursor *cursor)
{
	return dump_ports_up_to(skb, cb, node, cursor, U8_MAX);
}

static int walk_all(struct sk_buff *skb, struct netlink_callback *cb, const struct ibf_view *view,
		    struct cursor *cursor, dump_fn *dump_one)
{
	const struct ibf_node_view *node;
	int ret = 0;

	for (node = ibf_view_from(view, cursor->key); node && !ret; node = ibf_view_next(node)) {
		if (node->facts.info.guid != cursor->key)
			cursor->port = 0;
		cursor->key = node->facts.info.guid;
		ret = dump_one(skb, cb, node, cursor);
	}
	return ret;
}

static int walk_listed(struct sk_buff *skb, struct netlink_callback *cb,
		       const struct ibf_view *view, struct cursor *cursor, const struct nlattr *ids)
{
	const struct ibf_node_view *node;
	struct ib_fabric_port_id id;
	int ret;

	for (; cursor->key < nla_len(ids) / sizeof(id); cursor->key++, cursor->port = 0) {
		/* An attribute is aligned to only four bytes. */
		memcpy(&id, nla_data(ids) + cursor->key * sizeof(id), sizeof(id));
		node = ibf_view_find(view, id.guid);
		cursor->port = max_t(u32, cursor->port, id.port);
		ret = node ? dump_ports_up_to(skb, cb, node, cursor, id.port ?: U8_MAX) : 0;
		if (ret)
			return ret;
	}
	return 0;
}

/* The ports of @ids, or else all nodes with @dump_one. */
static int dump_topology(struct sk_buff *skb, struct netlink_callback *cb, dump_fn *dump_one,
			 const struct nlattr *ids)
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_export *ex;
	int ret;

	if (cursor.done)
		return 0;
	ex = requested_fabric(cb);
	if (IS_ERR(ex))
		return PTR_ERR(ex);

	cursor.light = request_attr(cb, IB_FABRIC_A_NO_COUNTERS);
	ibf_view_lock(ex->view);
	cb->seq = ex->view->seq ?: 1;
	ret = ids ? walk_listed(skb, cb, ex->view, &cursor, ids) :
		    walk_all(skb, cb, ex->view, &cursor, dump_one);
	ibf_view_unlock(ex->view);

	ibf_export_put(ex);
	return cursor_save(skb, cb, &cursor, ret);
}

static int dump_nodes(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_topology(skb, cb, dump_node, NULL);
}

static int dump_ports(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_topology(skb, cb, dump_ports_of, NULL);
}

static int dump_some_ports(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct nlattr *ids = request_attr(cb, IB_FABRIC_A_PORT_IDS);

	if (!ids || nla_len(ids) % sizeof(struct ib_fabric_port_id)) {
		NL_SET_ERR_MSG(cb->extack, "The list of ports is missing or cut");
		return -EINVAL;
	}
	return dump_topology(skb, cb, NULL, ids);
}

/* With @env to work in, those that were held back come with their variables. */
static int dump_ring(struct sk_buff *skb, struct netlink_callback *cb, struct kobj_uevent_env *env)
{
	struct cursor cursor = cursor_load(cb);
	struct ibf_ring *ring;
	struct ibf_export *ex;
	struct ibf_event *event;
	int ret = 0;
	void *hdr;

	if (cursor.done)
		return 0;
	ex = requested_fabric(cb);
	if (IS_ERR(ex))
		return PTR_ERR(ex);
	ring = &ex->ring;

	mutex_lock(&ring->lock);
	cursor.end = cursor.end ?: ring->last;
	for (cursor.key = max(cursor.key, ring->first); cursor.key <= cursor.end; cursor.key++) {
		event = xa_load(&ring->events, cursor.key);
		if (!event)
			continue;
		if (env && event->held_back)
			ibf_uevent_fill(env, ex, event);
		hdr = message_begin(skb, cb);
		ret = message_end(skb, cb, hdr, !hdr || ibf_put_event(skb, ex->index, event) ||
				  (env && event->held_back && ibf_put_uevent(skb, env)));
		if (ret)
			break;
	}
	mutex_unlock(&ring->lock);

	ibf_export_put(ex);
	return cursor_save(skb, cb, &cursor, ret);
}

static int dump_events(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_ring(skb, cb, NULL);
}

static int dump_uevents(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct kobj_uevent_env *env = kmalloc(sizeof(*env), GFP_KERNEL);
	int ret = env ? dump_ring(skb, cb, env) : -ENOMEM;

	kfree(env);
	return ret;
}

/* A listener that misses one sees the gap in the sequence numbers. */
void ibf_netlink_notify(struct ibf_export *ex, const struct ibf_event *event)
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
	if (!hdr || ibf_put_event(skb, ex->index, event)) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, hdr);
	genlmsg_multicast(&family, skb, 0, 0, GFP_KERNEL);
}

static int set_keys(struct sk_buff *skb, struct genl_info *info)
{
	struct ibf_keys *keys = ibf_keys_from_request(info);

	if (IS_ERR(keys))
		return PTR_ERR(keys);
	keys_loaded(ibf_keys_replace(keys));
	return 0;
}

static int forget(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *guid = info->attrs[IB_FABRIC_A_FORGET_GUID];
	const struct nlattr *port = info->attrs[IB_FABRIC_A_FORGET_PORT];
	struct ibf_export *ex;
	int ret;

	if (!guid) {
		GENL_SET_ERR_MSG(info, "The node's GUID is missing");
		return -EINVAL;
	}
	ex = find_fabric(info->attrs[IB_FABRIC_A_INDEX], info->extack);
	if (IS_ERR(ex))
		return PTR_ERR(ex);
	ret = ex->forget(ex, nla_get_u64(guid), port ? nla_get_u8(port) : 0);
	ibf_export_put(ex);
	return ret;
}

static const struct nla_policy policy[] = {
	[IB_FABRIC_A_INDEX]		= { .type = NLA_U32 },
	[IB_FABRIC_A_NO_COUNTERS]	= { .type = NLA_FLAG },
	[IB_FABRIC_A_KEYS]		= { .type = NLA_BINARY },
	[IB_FABRIC_A_NEIGHBORS]		= { .type = NLA_BINARY },
	[IB_FABRIC_A_KEY_DIR]		= { .type = NLA_NUL_STRING,
					    .len = IB_FABRIC_KEY_DIR_SIZE - 1 },
	[IB_FABRIC_A_FORGET_GUID]	= { .type = NLA_U64 },
	[IB_FABRIC_A_FORGET_PORT]	= NLA_POLICY_MIN(NLA_U8, 1),
	[IB_FABRIC_A_PORT_IDS]		= { .type = NLA_BINARY },
};

static const struct genl_small_ops ops[] = {
	{ .cmd = IB_FABRIC_CMD_GET_FABRIC, .dumpit = dump_fabrics },
	{ .cmd = IB_FABRIC_CMD_GET_NODE, .dumpit = dump_nodes },
	{ .cmd = IB_FABRIC_CMD_GET_PORT, .dumpit = dump_ports },
	{ .cmd = IB_FABRIC_CMD_GET_EVENT, .dumpit = dump_events },
	{ .cmd = IB_FABRIC_CMD_GET_UEVENT, .dumpit = dump_uevents },
	{ .cmd = IB_FABRIC_CMD_SET_KEYS, .doit = set_keys, .flags = GENL_ADMIN_PERM },
	{ .cmd = IB_FABRIC_CMD_FORGET, .doit = forget, .flags = GENL_ADMIN_PERM },
	{ .cmd = IB_FABRIC_CMD_GET_SOME_PORTS, .dumpit = dump_some_ports },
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

int __init ibf_netlink_init(void (*loaded)(bool changed))
{
	keys_loaded = loaded;
	return genl_register_family(&family);
}

void ibf_netlink_exit(void)
{
	genl_unregister_family(&family);
	ibf_keys_replace(NULL);
}
