/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fabric as readers see it. Nothing here points to the worker's own state.
 * The worker writes it under the lock: counters and firmware as they are read,
 * and all else in ibf_publish(). Anyone else reads it under the lock, as const.
 */
#ifndef IBF_VIEW_H
#define IBF_VIEW_H

#include <linux/rwsem.h>

#include "util/guid_tree.h"
#include "wire/link.h"
#include "wire/phy.h"

struct ibf_node_view;
struct ibf_port_view;

/* A switch's ports repeat the addresses of port 0. */
struct ibf_port_facts {
	const struct ibf_port_view *peer;
	u64 guid;
	u64 twin_guid;
	u64 gid_prefix;
	u32 last_change;	/* Unix time */
	u32 link_down_count;
	u32 switch_down_count;	/* those of them that came with the loss of a switch */
	u32 cap_mask;
	u16 cap_mask2;
	u16 lid;
	u16 sm_lid;
	struct ibf_link link;
	struct ibf_port_extra extra;
	struct ibf_port_settings settings;
	u8 state;
	u8 phys_state;
	u8 degraded;
	u8 last_width;
	u8 last_speed;
	u8 lmc;
	bool reached;
	bool has_address;	/* the LID and capabilities were read at some time */
	bool has_info;	/* so was the port's own PortInfo */
	bool peer_silent;
};

/* What counters gained between their last two readings. Few ports gain errors. */
struct ibf_gains {
	u64 traffic[IB_FABRIC_COUNTER_MULTICAST_RCV_PACKETS];	/* from the first ID on */
	u64 xmit_wait;
	u64 *errors;	/* IBF_COUNTERS of them, by ID; NULL while all are zero */
};

struct ibf_counters {
	struct ibf_reading reading;
	struct ibf_gains gains;
	ktime_t read_at;		/* zero before the first good read */
	u64 gain_span_us;		/* zero unless two reads can be compared */
	struct ibf_phy phy;
	struct ibf_pma_layout layout;
	u8 status;			/* enum ib_fabric_pma_status */
	bool unsent;			/* the last query never left this host */
};

struct ibf_port_view {
	const struct ibf_node_view *node;
	const struct ibf_port_view *next;	/* of its node, by number */
	struct ibf_port_facts facts;
	struct ibf_counters counters;
	u8 num;
};

struct ibf_node_facts {
	struct ibf_node_info info;	/* its port is where @route enters */
	time64_t last_seen;		/* see ibf_view_last_seen() */
	struct ibf_node_extra extra;
	char kept_desc[IBF_DESC_SIZE + 1];	/* empty unless @extra has a factory one */
	struct ibf_route route;
	bool reachable;
	bool conflict;
};

struct ibf_node_view {
	struct ibf_guid_entry entry;
	const struct ibf_view *fabric;
	const struct ibf_port_view *ports;	/* a CA or router has only those in this subnet */
	struct ibf_node_facts facts;
	struct ibf_firmware firmware;
};

/* What the reachable part of a fabric, or one node of it, adds up to. */
struct ibf_tally {
	u32 nodes[IB_FABRIC_NODE_ROUTER + 1];
	u32 links;
	u32 failures;
	u32 timeouts;
	u32 truncated;
};

/* The last whole sweep, or the last counter round. */
struct ibf_pass {
	u64 generation;
	u64 ended_ms;		/* Unix time */
	u64 duration_us;
	u32 failures, timeouts;
};

struct ibf_summary {
	enum ib_fabric_status status;
	struct ibf_tally tally;
	u32 nr_ports;		/* those of lost nodes too */
	time64_t swept_at;	/* Unix time */
	struct ibf_pass sweep, round;
};

/* The local port at which all routes start. */
struct ibf_observer {
	struct {
		char ibdev[IB_DEVICE_NAME_MAX];
		u32 ibdev_index;
		u32 port;		/* 0: there has been no observer */
	} lanes[IBF_LANES];
	u64 node_guid, port_guid;
};

/**
 * struct ibf_view - one fabric
 * @lock: guards all that can be reached from here. Never held across a MAD or a change to sysfs.
 * @nodes: lost ones too
 * @seq: moves with any change of the status, the observer, or the facts of a node or port
 * @summary: see above
 * @observer: see above
 */
struct ibf_view {
	struct rw_semaphore lock;
	struct rb_root nodes;
	u32 seq;
	struct ibf_summary summary;
	struct ibf_observer observer;
};

/* Locking changes nothing that a reader can see. */
static inline void ibf_view_lock(const struct ibf_view *view)
{
	down_read((struct rw_semaphore *)&view->lock);
}

static inline void ibf_view_unlock(const struct ibf_view *view)
{
	up_read((struct rw_semaphore *)&view->lock);
}

static inline const struct ibf_node_view *ibf_view_from(const struct ibf_view *view, u64 guid)
{
	return ibf_guid_owner(ibf_guid_from(&view->nodes, guid), struct ibf_node_view);
}

static inline const struct ibf_node_view *ibf_view_find(const struct ibf_view *view, u64 guid)
{
	return ibf_guid_owner(ibf_guid_find(&view->nodes, guid), struct ibf_node_view);
}

static inline const struct ibf_node_view *ibf_view_next(const struct ibf_node_view *node)
{
	return ibf_guid_owner(ibf_guid_next(&node->entry), struct ibf_node_view);
}

#define ibf_view_for_each_port(port, node) for (port = (node)->ports; port; port = port->next)

/* A quiet sweep vouches for every reachable node without rewriting its facts. */
static inline time64_t ibf_view_last_seen(const struct ibf_node_view *node)
{
	return max(node->facts.last_seen,
		   node->facts.reachable ? node->fabric->summary.swept_at : 0);
}

/* The description that it goes by. */
static inline const char *ibf_facts_name(const struct ibf_node_facts *facts)
{
	return *facts->kept_desc ? facts->kept_desc : facts->extra.desc;
}

static inline bool ibf_has_counter(const struct ibf_counters *counters, unsigned int id)
{
	return id < IBF_COUNTERS ? counters->layout.row[id] :
				   ibf_phy_set_has(counters->phy.present, id);
}

static inline u64 ibf_counter_value(const struct ibf_counters *counters, unsigned int id)
{
	return id < IBF_COUNTERS ? counters->reading.value[id] :
				   counters->phy.value[id - IBF_COUNTERS];
}

/* Returns NULL for an error counter that has no room, and so gained nothing. */
static inline const u64 *ibf_gain_place(const struct ibf_gains *gains, unsigned int id)
{
	if (id <= ARRAY_SIZE(gains->traffic))
		return &gains->traffic[id - 1];
	if (id == IB_FABRIC_COUNTER_XMIT_WAIT)
		return &gains->xmit_wait;
	return gains->errors ? &gains->errors[id] : NULL;
}

static inline u64 ibf_counter_gain(const struct ibf_counters *counters, unsigned int id)
{
	const u64 *place = ibf_gain_place(&counters->gains, id);

	return place ? *place : 0;
}

/* @set has IBF_ALL_COUNTERS bits. */
static inline void ibf_counters_saturated(const struct ibf_counters *counters, unsigned long *set)
{
	unsigned int id;

	bitmap_zero(set, IBF_ALL_COUNTERS);
	ibf_for_each_any_counter(id)
		if (id < IBF_COUNTERS ? test_bit(id, counters->reading.saturated) :
		    ibf_phy_set_has(counters->phy.saturated, id))
			__set_bit(id, set);
}

#endif
