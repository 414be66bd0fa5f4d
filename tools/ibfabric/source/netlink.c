// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/genetlink.h>
#include <poll.h>
#include <unistd.h>

#include "source/netlink.h"

/* An attribute holds less than 64 KiB. */
#define ENTRIES_PER_ATTR	2048
/* They must fit in the buffer. */
#define IDS_PER_REQUEST		1024

static struct mnl_socket *requests, *listener;
static u16 family;
static u32 event_group;

/* The kernel fills up to 32 KiB at a time if the reader offers that much. */
static char buffer[32768] __attribute__((__aligned__(MNL_ALIGNTO)));

static struct mnl_socket *open_socket(void)
{
	struct mnl_socket *sock = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);

	if (!sock || mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID))
		die("cannot open a netlink socket: %m");
	return sock;
}

static struct nlmsghdr *request_new(u16 type, u16 flags, u8 cmd)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	genl->cmd = cmd;
	genl->version = IB_FABRIC_GENL_VERSION;
	return nlh;
}

/*
 * Returns 0 or an errno. mnl_cb_run() would give up on an interrupted dump,
 * and on a busy fabric that may be every dump.
 */
static int transact(const struct nlmsghdr *request, bool *interrupted,
		    void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	if (mnl_socket_sendto(requests, request, request->nlmsg_len) < 0)
		return errno;
	for (;;) {
		int len = mnl_socket_recvfrom(requests, buffer, sizeof(buffer));
		const struct nlmsghdr *nlh = (void *)buffer;

		if (len < 0 && errno != EINTR)
			return errno;
		for (; mnl_nlmsg_ok(nlh, len); nlh = mnl_nlmsg_next(nlh, &len)) {
			if (nlh->nlmsg_flags & NLM_F_DUMP_INTR)
				*interrupted = true;
			if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE)
				return -*(int *)mnl_nlmsg_get_payload(nlh);
			if (nlh->nlmsg_type >= NLMSG_MIN_TYPE && each)
				each(nlh, data);
		}
	}
}

static void parse_group(const struct nlattr *group)
{
	const struct nlattr *attr;
	const char *name = "";
	u32 id = 0;

	mnl_attr_for_each_nested(attr, group) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_NAME)
			name = mnl_attr_get_str(attr);
		else if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_ID)
			id = mnl_attr_get_u32(attr);
	}
	if (!strcmp(name, IB_FABRIC_MCGRP_EVENTS))
		event_group = id;
}

static void parse_family(const struct nlmsghdr *nlh, void *data __maybe_unused)
{
	const struct nlattr *attr, *group;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family = mnl_attr_get_u16(attr);
		if (mnl_attr_get_type(attr) != CTRL_ATTR_MCAST_GROUPS)
			continue;
		mnl_attr_for_each_nested(group, attr)
			parse_group(group);
	}
}

static void find_family(void)
{
	struct nlmsghdr *nlh;
	bool interrupted;
	int err;

	if (requests)
		return;
	requests = open_socket();
	nlh = request_new(GENL_ID_CTRL, NLM_F_ACK, CTRL_CMD_GETFAMILY);
	mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, IB_FABRIC_GENL_NAME);
	err = transact(nlh, &interrupted, parse_family, NULL);
	if (err == ENOENT && !access("/sys/module/ib_fabric", F_OK))
		die("the ib_fabric module is loaded, but does not answer here.\n"
		    "It serves the host's network namespace only: run this outside the container.");
	if (err == ENOENT)
		die("the ib_fabric module is not loaded.\n"
		    "Load it with 'sudo modprobe ib_fabric', on one or two hosts of a fabric.");
	if (err)
		die("cannot look for the ib_fabric module: %s", strerror(err));
}

static struct nlmsghdr *dump_request(u8 cmd, u32 fabric, bool no_counters)
{
	struct nlmsghdr *nlh;

	find_family();
	nlh = request_new(family, NLM_F_DUMP, cmd);
	if (cmd != IB_FABRIC_CMD_GET_FABRIC)
		mnl_attr_put_u32(nlh, IB_FABRIC_A_INDEX, fabric);
	if (no_counters)
		mnl_attr_put(nlh, IB_FABRIC_A_NO_COUNTERS, 0, "");
	return nlh;
}

static enum dump_result dump_result(int err, bool interrupted)
{
	if (err == ENODEV)
		return DUMP_GONE;
	if (err == ENOENT)
		die("the ib_fabric module was unloaded");
	if (err)
		die("cannot read from the ib_fabric module: %s", strerror(err));
	return interrupted ? DUMP_CHANGED : DUMP_OK;
}

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	bool interrupted = false;
	int err = transact(dump_request(cmd, fabric, no_counters), &interrupted, each, data);

	return dump_result(err, interrupted);
}

enum dump_result netlink_dump_ports(u32 fabric, const struct ib_fabric_port_id *ids, size_t count,
				    bool no_counters,
				    void (*each)(const struct nlmsghdr *nlh, void *data),
				    void *data)
{
	bool interrupted = false;
	int err = 0;

	for (size_t i = 0; i < count && !err; i += IDS_PER_REQUEST) {
		struct nlmsghdr *nlh = dump_request(IB_FABRIC_CMD_GET_SOME_PORTS, fabric,
						    no_counters);

		mnl_attr_put(nlh, IB_FABRIC_A_PORT_IDS,
			     MIN(count - i, IDS_PER_REQUEST) * sizeof(*ids), &ids[i]);
		err = transact(nlh, &interrupted, each, data);
	}
	return err == EOPNOTSUPP ? DUMP_REFUSED : dump_result(err, interrupted);
}

static void put_entries(struct nlmsghdr *nlh, u16 type, const void *entries, size_t count,
			size_t size)
{
	for (size_t i = 0; i < count; i += ENTRIES_PER_ATTR)
		mnl_attr_put(nlh, type, MIN(count - i, ENTRIES_PER_ATTR) * size,
			     (const char *)entries + i * size);
}

void netlink_set_keys(const char *dir, const struct ib_fabric_key *keys, size_t num_keys,
		      const struct ib_fabric_neighbor *neighbors, size_t num_neighbors)
{
	int size = sizeof(buffer) + num_keys * sizeof(*keys) + num_neighbors * sizeof(*neighbors);
	struct nlmsghdr *nlh = xcalloc(1, size);
	int err, on = 1;
	bool interrupted;

	find_family();
	memcpy(nlh, request_new(family, NLM_F_ACK, IB_FABRIC_CMD_SET_KEYS),
	       NLMSG_HDRLEN + GENL_HDRLEN);
	mnl_attr_put_strz(nlh, IB_FABRIC_A_KEY_DIR, dir);
	put_entries(nlh, IB_FABRIC_A_KEYS, keys, num_keys, sizeof(*keys));
	put_entries(nlh, IB_FABRIC_A_NEIGHBORS, neighbors, num_neighbors, sizeof(*neighbors));

	/* A refusal would otherwise quote the whole request. */
	mnl_socket_setsockopt(requests, NETLINK_CAP_ACK, &on, sizeof(on));
	if (setsockopt(mnl_socket_get_fd(requests), SOL_SOCKET, SO_SNDBUFFORCE, &size,
		       sizeof(size)))
		err = errno;
	else
		err = transact(nlh, &interrupted, NULL, NULL);
	explicit_bzero(nlh, size);
	free(nlh);

	if (err == EPERM)
		die("changing the keys needs CAP_NET_ADMIN: try sudo");
	if (err == EOPNOTSUPP)
		die("the ib_fabric module that is loaded is too old to take keys; reload it");
	if (err)
		die("the ib_fabric module did not take the keys: %s", strerror(err));
}

void netlink_forget(u32 fabric, u64 guid, u8 port)
{
	struct nlmsghdr *nlh;
	bool interrupted;
	static bool warned;
	int err;

	find_family();
	nlh = request_new(family, NLM_F_ACK, IB_FABRIC_CMD_FORGET);
	mnl_attr_put_u32(nlh, IB_FABRIC_A_INDEX, fabric);
	mnl_attr_put_u64(nlh, IB_FABRIC_A_FORGET_GUID, guid);
	if (port)
		mnl_attr_put_u8(nlh, IB_FABRIC_A_FORGET_PORT, port);
	err = transact(nlh, &interrupted, NULL, NULL);

	if (err == EPERM)
		die("forgetting needs CAP_NET_ADMIN: try sudo");
	if (err == EBUSY)
		die(GUID_FMT " has just come back", guid);
	if (err && err != ENXIO && err != EOPNOTSUPP)
		die("the ib_fabric module did not forget " GUID_FMT ": %s", guid, strerror(err));
	if (err == EOPNOTSUPP && !warned)
		warning("the module that is loaded is too old to forget, so sysfs stays as it is");
	warned |= err == EOPNOTSUPP;
}

void netlink_listen(void)
{
	find_family();
	listener = open_socket();
	if (mnl_socket_setsockopt(listener, NETLINK_ADD_MEMBERSHIP, &event_group,
				  sizeof(event_group)))
		die("cannot listen for events: %m");
}

bool netlink_receive(int timeout_ms, void (*each)(const struct nlmsghdr *nlh, void *data),
		     void *data)
{
	struct pollfd fd = { .fd = mnl_socket_get_fd(listener), .events = POLLIN };
	bool whole = true;

	poll(&fd, 1, timeout_ms);
	for (;;) {
		int len = recv(fd.fd, buffer, sizeof(buffer), MSG_DONTWAIT);
		const struct nlmsghdr *nlh = (void *)buffer;

		if (len < 0 && errno != ENOBUFS)
			return whole;
		whole &= len >= 0;
		for (; mnl_nlmsg_ok(nlh, len); nlh = mnl_nlmsg_next(nlh, &len))
			each(nlh, data);
	}
}
