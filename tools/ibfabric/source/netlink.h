/* SPDX-License-Identifier: GPL-2.0 */
/* The conversation with the module. Everything here dies, with advice, on failure. */
#ifndef IBFABRIC_SOURCE_NETLINK_H
#define IBFABRIC_SOURCE_NETLINK_H

#include <libmnl/libmnl.h>
#include <rdma/ib_fabric.h>

#include "util/util.h"

enum dump_result {
	DUMP_OK,
	DUMP_CHANGED,	/* whole, but a node or link changed under it */
	DUMP_GONE,	/* there is no such fabric any more */
	DUMP_REFUSED,	/* the module is too old for it */
};

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data);
enum dump_result netlink_dump_ports(u32 fabric, const struct ib_fabric_port_id *ids, size_t count,
				    bool no_counters,
				    void (*each)(const struct nlmsghdr *nlh, void *data),
				    void *data);

void netlink_set_keys(const char *dir, const struct ib_fabric_key *keys, size_t num_keys,
		      const struct ib_fabric_neighbor *neighbors, size_t num_neighbors);

/* A lost node, or with @port its cable. It is no error if the module does not know it. */
void netlink_forget(u32 fabric, u64 guid, u8 port);

void netlink_listen(void);
/*
 * Wait up to @timeout_ms for an event, then hand over all that have been
 * multicast. False if the socket overran, so that some are missing.
 */
bool netlink_receive(int timeout_ms, void (*each)(const struct nlmsghdr *nlh, void *data),
		     void *data);

#endif
