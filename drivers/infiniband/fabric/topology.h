/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The graph of one subnet. Each node and port exists twice over: as what the
 * sweep believes right now, which only the fabric's worker may touch, and as
 * the view that the last commit published. Members are the worker's own unless
 * marked [L]: those it writes under the topology's lock, for anyone to read.
 */
#ifndef IBF_TOPOLOGY_H
#define IBF_TOPOLOGY_H

#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/rwsem.h>
#include <linux/string.h>

#include "link.h"
#include "pma.h"

/* An SMA may have room for very few SMPs, and the SM needs its share. */
#define IBF_MAX_PER_NODE	2

struct ibf_node_dir;
struct ibf_port_dir;
struct ibf_visit;

/* What readers see of a port. A switch's ports repeat the addresses of port 0. */
struct ibf_port_view {
	struct ibf_port *peer;
	u64 guid;
	u64 twin_guid;
	u64 gid_prefix;
	time64_t last_change;
	u32 link_down_count;
	u32 cap_mask;
	u16 cap_mask2;
	u16 lid;
	u16 sm_lid;
	struct ibf_link link;
	u8 state;
	u8 phys_state;
	u8 degraded;
	u8 last_width;
	u8 last_speed;
	u8 lmc;
	u8 mtu;
	u8 mtu_cap;
	u8 vl_cap;
	u8 hoq_life;
	u8 vl_stall_count;
	bool listed;		/* readers skip a port until a commit has shown it */
	bool reached;
	bool has_address;	/* the LID and capabilities were read at some time */
	bool has_info;		/* so was the port's own PortInfo */
	bool peer_silent;
};

struct ibf_counters {
	struct ibf_reading reading;
	u64 gain[IBF_COUNTERS];
	struct ibf_pma_layout layout;	/* all zero before the first good read */
	ktime_t read_at;
	u64 gain_span_us;		/* zero unless two reads can be compared */
	u32 epoch;			/* of the topology when the read began */
	u8 status;			/* enum ib_fabric_pma_status */
};

/* What is known of the PMA behind one LID. */
struct ibf_agent {
	struct ibf_pma_layout layout;	/* all zero until ClassPortInfo was read */
	u16 lid;
	u8 status;
	u8 misses;
	u8 skip;
	bool extended_works;
};

/**
 * struct ibf_port - a port of a switch, CA or router
 * @node: its node; constant
 * @num: its number; constant
 * @is_root: this is the observing port
 * @guid: port GUID; on a switch only port 0 has it
 * @info: the last good PortInfo
 * @peer: the far end, now or when last seen. It may have moved on to another port.
 * @twin: the node whose GUID the device behind this port uses too
 * @valid: @info was read since the node was last lost
 * @fresh: the last attempt to read @info succeeded, and nothing contradicts it
 * @incomplete: some question about this port went without a good answer
 * @timed_out: the last failure was silence, not a refusal
 * @linked: the cable to @peer is believed to be there and up; true at both ends
 * @silent: the link is up, but SMPs sent out of this port get no good answer
 * @no_room: what is behind this port did not fit in max_ports
 * @looked_last: the link was last confirmed from this end
 * @want: IBF_WANT_* that no visit has taken yet
 * @hint: IBF_WANT_* that have not been admitted yet
 * @busy: a visit is working on this port
 * @claims: looks in a row that found a port which seems to be elsewhere
 * @misses: failed looks in a row
 * @skip: sweeps to sit out before the next look
 * @churn: changes found in @churn_epoch; bounds the work that a liar can cause
 * @churn_epoch: see @churn
 * @rechecks: extra reads made while waiting for the SM to activate the link
 * @asked_at: the sweep's clock when the port was last read
 * @looked_at: the same for the last look that was asked for
 * @waiters: nodes that wait to be visited through this port
 * @hinted: entry in one of the sweep's lists of hints
 * @claiming: entry in the sweep's claims
 * @settling: entry in the sweep's list of links on their way up
 * @known_state: the port's last state other than UNKNOWN
 * @link_state: the same for its link, which is the lower of both ends
 * @flaps: rise of link_downed that nothing has explained yet
 * @explained: counter reads that began before this epoch show no new flap
 * @diffed: the epoch in which the link was last compared
 * @next: the view that the next commit will publish
 * @view: [L]
 * @counters: [L]
 * @agent: on the port that owns the LID
 * @dir: its directory in sysfs
 */
struct ibf_port {
	struct ibf_node *node;
	u8 num;
	bool is_root;

	u64 guid;
	struct ibf_port_info info;
	struct ibf_port *peer;
	struct ibf_node *twin;
	bool valid, fresh, incomplete, timed_out;
	bool linked, silent, no_room, looked_last;

	u8 want, hint;
	bool busy;
	u8 claims, misses, skip, churn, rechecks;
	u32 churn_epoch;
	u64 asked_at, looked_at;
	struct list_head waiters, hinted, claiming, settling;

	u8 known_state, link_state;
	u32 flaps, explained, diffed;
	struct ibf_port_view next, view;

	struct ibf_counters counters;
	struct ibf_agent agent;
	struct ibf_port_dir *dir;
};

/* What the reachable part of the graph, or one node of it, adds up to. */
struct ibf_tally {
	u32 nodes[IB_FABRIC_NODE_ROUTER + 1];
	u32 links;
	u32 failures;
	u32 timeouts;
	u32 truncated;
};

struct ibf_node_view {
	struct ibf_node_info info;	/* its port is where @route enters */
	struct ibf_switch_info switch_info;
	time64_t last_seen;		/* see ibf_node_last_seen() */
	struct ibf_route route;
	char desc[IBF_DESC_SIZE + 1];
	bool listed;
	bool reachable;
	bool conflict;
	bool has_switch_info;
};

/**
 * struct ibf_node - a switch, CA or router
 * @rb: [L] entry in the topology's tree
 * @info: NodeInfo without its per-port parts; GUID, type and size are constant
 * @switch_info: of a switch, once @has_switch_info
 * @desc: once @has_desc
 * @has_desc: see @desc
 * @has_switch_info: see @switch_info
 * @ext_modifier: whether the node takes IBF_MOD_EXT_SPEEDS
 * @twins: ports that have this node as their twin
 * @routed: the sweep visits this node: it is a reachable switch, or the local node
 * @hops: length of its route
 * @via: the last exit port of that route; NULL for the local node
 * @routed_entry: in the topology's list of routed nodes
 * @due: it has ports that want a visit
 * @urgent: a commit waits for that visit
 * @strikes: routes on which it has been silent since it last answered
 * @doubts: visits that have failed on its present route since it became due
 * @retries: silent ports leading here that were tried again in @retry_pass
 * @retry_pass: see @retries
 * @horizon: its route must have been checked since this tick of the sweep's clock
 * @doubt_at: the tick when its route led to something else, or to nothing
 * @queue: while due and not being visited, where it waits
 * @visit: the running visit
 * @in_flight: queries that it owes an answer
 * @pins: counter jobs that point here
 * @changed: some belief about it changed since the last commit
 * @reachable: as of the commit being made
 * @was_reachable: as last reported by an event
 * @forgotten: out of the tree, and soon freed
 * @dirty: entry in the topology's list of nodes to derive anew
 * @remembered: entry in the topology's list of lost or of forgotten nodes
 * @unsynced: entry in the topology's list of nodes whose directories must change
 * @tally: its share of the topology's
 * @view: [L]
 * @dir: its directory in sysfs
 * @nr_ports: how many of @ports exist
 * @ports: [L] by number. A CA or router has only those seen in this subnet.
 */
struct ibf_node {
	struct rb_node rb;
	struct ibf_node_info info;
	struct ibf_switch_info switch_info;
	char desc[IBF_DESC_SIZE + 1];
	bool has_desc, has_switch_info;
	enum { IBF_MODIFIER_UNTRIED, IBF_MODIFIER_WORKS, IBF_MODIFIER_REFUSED } ext_modifier;
	u32 twins;

	bool routed;
	u8 hops;
	struct ibf_port *via;
	struct list_head routed_entry;

	bool due, urgent;
	u8 strikes, doubts, retries;
	u32 retry_pass;
	u64 horizon, doubt_at;
	struct list_head queue;
	struct ibf_visit *visit;
	u8 in_flight, pins;

	bool changed, reachable, was_reachable, forgotten;
	struct list_head dirty, remembered, unsynced;
	struct ibf_tally tally;
	struct ibf_node_view view;
	struct ibf_node_dir *dir;

	u16 nr_ports;
	struct ibf_port *ports[];
};

/**
 * struct ibf_topology - the graph
 * @lock: guards what is marked [L]. Never held across a MAD or a change to sysfs.
 * @nodes: [L] by GUID
 * @seq: [L] moves when a node or a link changes
 * @swept_at: [L] Unix time of the last whole sweep
 * @root: the observing port
 * @routed: nodes that the sweep visits, the local one first
 * @dirty: nodes whose view may be out of date
 * @remembered: lost nodes, the longest lost first
 * @forgotten: nodes to free once no view and no directory points to them
 * @unsynced: nodes whose directories are out of date
 * @nr_ports: of all nodes in the tree
 * @nr_remembered_ports: those of them on @remembered
 * @epoch: commits so far
 * @tally: as of the last commit
 */
struct ibf_topology {
	struct rw_semaphore lock;
	struct rb_root nodes;
	u32 seq;
	time64_t swept_at;

	struct ibf_port *root;
	struct list_head routed, dirty, remembered, forgotten, unsynced;
	u32 nr_ports, nr_remembered_ports;
	u32 epoch;
	struct ibf_tally tally;
};

static inline struct ibf_port *ibf_next_port(const struct ibf_node *node, unsigned int num)
{
	for (; num <= node->info.num_ports; num++)
		if (node->ports[num])
			return node->ports[num];
	return NULL;
}

#define ibf_for_each_port(port, node) \
	for (port = ibf_next_port(node, 0); port; port = ibf_next_port(node, port->num + 1))

#define ibf_for_each_node_from(node, topo, guid) \
	for (node = ibf_topology_from(topo, guid); node; node = ibf_topology_next(node))

static inline bool ibf_is_switch(const struct ibf_node *node)
{
	return node->info.type == IB_FABRIC_NODE_SWITCH;
}

static inline bool ibf_same_shape(const struct ibf_node *node, const struct ibf_node_info *info)
{
	return node->info.type == info->type && node->info.num_ports == info->num_ports;
}

/* The port that holds the LID, the GUID and the capabilities of @port. */
static inline struct ibf_port *ibf_end_port(struct ibf_port *port)
{
	return ibf_is_switch(port->node) ? port->node->ports[0] : port;
}

/* Visits read such a port, and look through it. Any other is read from its peer. */
static inline bool ibf_port_is_visited(const struct ibf_port *port)
{
	return port->is_root || (ibf_is_switch(port->node) && port->node->routed);
}

/* Can a route go on through this port? */
static inline bool ibf_port_leads_on(const struct ibf_port *port)
{
	return ibf_port_is_visited(port) && port->linked && !port->silent &&
	       port->node->hops < IBF_MAX_HOPS;
}

static inline bool ibf_port_is_reached(const struct ibf_port *port)
{
	return ibf_port_is_visited(port) ||
	       (!ibf_is_switch(port->node) && port->linked && ibf_port_leads_on(port->peer));
}

/* Of a link's two ends, the one that names it: a switch, the lower GUID, the lower port. */
static inline bool ibf_port_names_link(const struct ibf_port *a, const struct ibf_port *b)
{
	if (ibf_is_switch(a->node) != ibf_is_switch(b->node))
		return ibf_is_switch(a->node);
	if (a->node != b->node)
		return a->node->info.guid < b->node->info.guid;
	return a->num < b->num;
}

static inline u32 ibf_counters_mask(const struct ibf_counters *counters)
{
	return counters->layout.basic | counters->layout.extended;
}

/* A quiet sweep vouches for every reachable node without rewriting its view. */
static inline time64_t ibf_node_last_seen(const struct ibf_topology *topo,
					  const struct ibf_node *node)
{
	return max(node->view.last_seen, node->view.reachable ? topo->swept_at : 0);
}

int ibf_topology_cache_init(void);
void ibf_topology_cache_exit(void);
void ibf_topology_init(struct ibf_topology *topo);
void ibf_topology_destroy(struct ibf_topology *topo);

struct ibf_node *ibf_topology_from(const struct ibf_topology *topo, u64 guid);
struct ibf_node *ibf_topology_next(const struct ibf_node *node);
struct ibf_node *ibf_topology_find(const struct ibf_topology *topo, u64 guid);
bool ibf_node_is_reached(const struct ibf_node *node);

bool ibf_topology_has_room(const struct ibf_topology *topo, u32 nr_ports, u32 max_ports);
struct ibf_port *ibf_topology_admit(struct ibf_topology *topo, const struct ibf_node_info *info,
				    u32 max_ports);
void ibf_topology_touch(struct ibf_topology *topo, struct ibf_node *node);
void ibf_topology_mark_unsynced(struct ibf_topology *topo, struct ibf_node *node);
void ibf_topology_set_peer(struct ibf_topology *topo, struct ibf_port *port,
			   struct ibf_port *peer);
void ibf_topology_set_twin(struct ibf_topology *topo, struct ibf_port *port,
			   struct ibf_node *twin);
void ibf_topology_remember(struct ibf_topology *topo, struct ibf_node *node);
void ibf_topology_unremember(struct ibf_topology *topo, struct ibf_node *node);
bool ibf_topology_forget(struct ibf_topology *topo, struct ibf_node *node);
void ibf_topology_expire(struct ibf_topology *topo, time64_t lost_before, u32 max_ports);
void ibf_topology_reap(struct ibf_topology *topo);

#endif
