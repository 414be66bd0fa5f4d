/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The graph of one subnet, as the sweep has found it so far. Only the fabric's
 * worker may touch it. Nodes and ports nest the state that other files keep for
 * them, by owner, and their published views.
 */
#ifndef IBF_TOPOLOGY_H
#define IBF_TOPOLOGY_H

#include <linux/list.h>

#include "model/view.h"

/* An SMA may have room for very few SMPs, and the SM needs its share. */
#define IBF_MAX_PER_NODE	2

/* The most ports of a node, with port 0. */
#define IBF_SLOTS		(IBF_MAX_PORTS + 1)

/* What an inspection may ask about a port. */
#define IBF_TOPICS		6

struct ibf_visit;

/**
 * struct ibf_port_work - what the sweep has left to do at a port
 * @want: IBF_WANT_* that no visit has taken yet
 * @triggered: IBF_WANT_* that have not been admitted yet
 * @busy: a visit is probing this port
 * @unanswered: while @busy: its probe's look has failed
 * @looked_last: the link was last confirmed from this end
 * @claims: looks in a row that found a port which seems to be elsewhere
 * @misses: failed looks in a row
 * @skip: sweeps to sit out before the next look
 * @rechecks: extra reads made while waiting for the SM to activate the link
 * @churn: changes found in @churn_epoch; bounds the work that a liar can cause
 * @churn_epoch: see @churn
 * @asked_at: the sweep's clock when the port was last read
 * @looked_at: the same for the last look that was asked for
 * @waiters: nodes that wait to be visited through this port
 * @trigger: entry in one of the sweep's lists of triggers
 * @claiming: entry in the sweep's claims
 * @settling: entry in the sweep's list of links on their way up
 */
struct ibf_port_work {
	u8 want, triggered;
	bool busy, unanswered, looked_last;
	u8 claims, misses, skip, rechecks, churn;
	u32 churn_epoch;
	u64 asked_at, looked_at;
	struct list_head waiters, trigger, claiming, settling;
};

/**
 * struct ibf_outages - see discover/outage.h
 * @untold: rises of link_downed, less the outages that were told
 * @told_in: the epoch in which the last was told
 * @excused_in: a gain since a read that began before this epoch does not count
 * @read_in: the epoch in which the last good read began
 */
struct ibf_outages {
	s32 untold;
	u32 told_in, excused_in, read_in;
};

/**
 * struct ibf_port_history - what events are measured against
 * @known_state: the port's last state other than UNKNOWN
 * @link_state: the same for its link, which is the lower of both ends
 * @diffed: the epoch in which the link was last compared
 * @outages: of its link
 */
struct ibf_port_history {
	u8 known_state, link_state;
	u32 diffed;
	struct ibf_outages outages;
};

/**
 * struct ibf_agent - what counter rounds know of the PMA behind one LID
 * @caps: once @has_caps; without those that it has gone back on
 * @works: the optional attributes that it has ever answered
 * @lid: to which the last job went
 * @has_caps: see @caps
 * @is_full: its port was found to be a full member of the default partition
 * @status: how the last job ended
 * @misses: failed jobs in a row
 * @skip: rounds to sit out
 */
struct ibf_agent {
	u64 caps;
	u16 works;
	u16 lid;
	bool has_caps:1, is_full:1;
	u8 status, misses, skip;
};

/**
 * struct ibf_port_inspection - see discover/inspect.c
 * @parents: the errors and the discards when their details were last read
 * @paused_until_s: for each topic whose last query failed, on the monotonic clock; else 0
 * @fresh: topics that were read since their turn in the refresh
 * @era: moves when answers that are on their way no longer count
 */
struct ibf_port_inspection {
	u32 parents[2];
	u32 paused_until_s[IBF_TOPICS];
	u8 fresh, era;
};

/**
 * struct ibf_port - a port of a switch, CA or router
 * @node: its node; constant
 * @guid: port GUID; on a switch only port 0 has it
 * @info: the last good PortInfo
 * @peer: the far end, now or when last seen. It may have moved on to another port.
 * @twin: the node whose GUID the device behind this port uses too
 * @num: its number; constant
 * @downs_row: the PMA attribute that its link_downed was last read from, or 0
 * @is_root: this is the observing port
 * @shown: some commit has published it
 * @valid: @info was read since the node was last lost
 * @fresh: the last attempt to read @info succeeded, and nothing contradicts it
 * @incomplete: some query about this port went without a good answer
 * @timed_out: the last failure was silence, not a refusal
 * @linked: the cable to @peer is taken to be there and up; true at both ends
 * @silent: the link is up, but SMPs sent out of this port get no good answer
 * @had_cable: it was seen training or up, or its link_downed rose
 * @fell_before: its link_downed was not 0, so it had one, if only before we came
 * @calm: no counter of its own or its host's has told of a change since @info was last asked for
 * @no_room: what is behind this port did not fit in max_ports
 * @retired: the next commit drops its cable, unless that is up again
 * @inspection: inspect.c's
 * @history: diff.c's
 * @work: the sweep's
 * @agent: round.c's, on the port that owns the LID
 * @staged: what the next commit will publish; derive.c's and diff.c's
 * @view: the readers'
 */
struct ibf_port {
	struct ibf_node *node;
	u64 guid;
	struct ibf_port_info info;
	struct ibf_port *peer;
	struct ibf_node *twin;
	u8 num;
	u8 downs_row;
	bool is_root:1, shown:1;
	bool valid:1, fresh:1, incomplete:1, timed_out:1;
	bool linked:1, silent:1, had_cable:1, fell_before:1, calm:1, no_room:1, retired:1;

	struct ibf_port_inspection inspection;
	struct ibf_port_history history;
	struct ibf_port_work work;
	struct ibf_agent agent;
	struct ibf_port_facts staged;
	struct ibf_port_view view;
};

/**
 * struct ibf_node_route - a node's place in the tree of routes
 * @routed: the sweep visits this node: it is a reachable switch, or the local node
 * @hops: length of its route
 * @via: the last exit port of that route; NULL for the local node
 * @entry: in the topology's list of routed nodes
 */
struct ibf_node_route {
	bool routed;
	u8 hops;
	struct ibf_port *via;
	struct list_head entry;
};

/**
 * struct ibf_node_work - what the sweep has left to do at a node
 * @due: it has ports that want a visit
 * @urgent: a commit waits for that visit
 * @new_wants: its running visit has yet to see some of them
 * @strikes: routes on which it has been silent since it last answered
 * @doubts: visits that have failed on its present route since it became due
 * @in_flight: queries that it owes an answer, a round's too
 * @late: its last answers to SMPs that were late, in a row
 * @lag_ms: for each lane, how long its answers take; 0 if they are prompt
 * @pressing: the ports that make it urgent, other than by a Report of its own
 * @pins: jobs of a round or an inspection that point here
 * @name_tick: while its description is read again for a host name: from 1; else 0
 * @retries: silent ports leading here that were tried again in @retry_pass
 * @retry_pass: see @retries
 * @ext_modifier: whether the node takes IBF_MOD_EXT_SPEEDS
 * @horizon: its route must have been checked since this tick of the sweep's clock
 * @doubt_at: the tick when its route led to something else, or to nothing
 * @queue: while due and not being visited, where it waits
 * @visit: the running visit
 */
struct ibf_node_work {
	bool due, urgent, new_wants;
	u8 strikes, doubts, in_flight, name_tick, retries;
	u16 pins;
	u8 late;
	u16 lag_ms[IBF_LANES];
	DECLARE_BITMAP(pressing, IBF_SLOTS);
	u32 retry_pass;
	enum { IBF_MODIFIER_UNTRIED, IBF_MODIFIER_WORKS, IBF_MODIFIER_REFUSED } ext_modifier;
	u64 horizon, doubt_at;
	struct list_head queue;
	struct ibf_visit *visit;
};

/**
 * struct ibf_node_history - what events are measured against
 * @was_reachable: as last reported by an event
 * @named: its description had been read by the last commit
 * @name: and what events called it then
 * @predecessor: GUID of the node whose cable it took last, if it may have replaced that
 */
struct ibf_node_history {
	bool was_reachable, named;
	char name[IBF_DESC_SIZE + 1];
	u64 predecessor;
};

/**
 * struct ibf_node_commit - a node on its way to readers
 * @changed: something about it changed since the last commit
 * @reachable: as of the commit being made
 * @shown: its view is in the fabric's
 * @tally: its share of the topology's
 * @dirty: entry in the topology's list of nodes to derive anew
 * @unsynced: entry in the topology's list of nodes whose directories must change
 */
struct ibf_node_commit {
	bool changed, reachable, shown;
	struct ibf_tally tally;
	struct list_head dirty, unsynced;
};

/**
 * struct ibf_node - a switch, CA or router
 * @entry: in the topology's tree
 * @info: NodeInfo without its per-port parts; GUID, type and size are constant
 * @extra: its description, and a switch's SwitchInfo
 * @ports: by number. A CA or router has only those seen in this subnet.
 * @nr_ports: how many of @ports exist
 * @twins: ports that have this node as their twin
 * @lost_at: while it is remembered: since when, on the monotonic clock
 * @remembered: entry in the topology's list of lost or of forgotten nodes
 * @retired: while it is remembered: it goes at once, with the history of its cables
 * @forgotten: out of the tree, and soon freed
 * @history: diff.c's
 * @route: route.c's
 * @work: the sweep's
 * @commit: derive.c's and publish.c's
 * @view: the readers'
 */
struct ibf_node {
	struct ibf_guid_entry entry;
	struct ibf_node_info info;
	struct ibf_node_extra extra;
	struct ibf_port **ports;
	u32 nr_ports, twins;
	ktime_t lost_at;
	struct list_head remembered;
	bool retired, forgotten;

	struct ibf_node_history history;
	struct ibf_node_route route;
	struct ibf_node_work work;
	struct ibf_node_commit commit;
	struct ibf_node_view view;
};

/**
 * struct ibf_topology - the graph
 * @nodes: by GUID
 * @root: the observing port
 * @limited: it is only a limited member of the default partition
 * @routed: nodes that the sweep visits, the local one first
 * @dirty: nodes whose view may be out of date
 * @remembered: lost nodes, the retired and then the longest lost first
 * @forgotten: nodes to free once no view and no directory points to them
 * @unsynced: nodes whose directories are out of date
 * @nr_ports: of all nodes in the tree
 * @nr_remembered_ports: those of them on @remembered
 * @has_retired_ports: some port is marked as retired
 * @epoch: commits so far
 * @tally: as of the last commit
 * @observer: the names of @root. Under the view's lock, since a rename comes at any time.
 * @view: the readers'
 */
struct ibf_topology {
	struct rb_root nodes;
	struct ibf_port *root;
	bool limited;
	struct list_head routed, dirty, remembered, forgotten, unsynced;
	u32 nr_ports, nr_remembered_ports;
	bool has_retired_ports;
	u32 epoch;
	struct ibf_tally tally;
	struct ibf_observer observer;
	struct ibf_view view;
};

/* The peer in a port's staged or published facts. */
static inline struct ibf_port *ibf_facts_peer(const struct ibf_port_facts *facts)
{
	struct ibf_port_view *peer = (struct ibf_port_view *)facts->peer;

	return peer ? container_of(peer, struct ibf_port, view) : NULL;
}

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

static inline bool ibf_port_has_peer(const struct ibf_port *port, const struct ibf_node_info *info)
{
	return port->peer && !port->peer->node->forgotten &&
	       port->peer->node->info.guid == info->guid && port->peer->num == info->port;
}

/* The port that holds the LID, the GUID and the capabilities of @port. */
static inline struct ibf_port *ibf_end_port(struct ibf_port *port)
{
	return ibf_is_switch(port->node) ? port->node->ports[0] : port;
}

/* Visits read such a port, and look through it. Any other is read from its peer. */
static inline bool ibf_port_is_visited(const struct ibf_port *port)
{
	return port->is_root || (ibf_is_switch(port->node) && port->node->route.routed);
}

/* Can a route go on through this port? */
static inline bool ibf_port_leads_on(const struct ibf_port *port)
{
	return ibf_port_is_visited(port) && port->linked && !port->silent &&
	       port->node->route.hops < IBF_MAX_HOPS;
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
void ibf_topology_remember(struct ibf_topology *topo, struct ibf_node *node, ktime_t now);
void ibf_topology_unremember(struct ibf_topology *topo, struct ibf_node *node);
bool ibf_topology_forget(struct ibf_topology *topo, struct ibf_node *node);
int ibf_topology_retire(struct ibf_topology *topo, u64 guid, u8 num);
void ibf_topology_expire(struct ibf_topology *topo, ktime_t now, u32 retain_s, u32 max_ports);
void ibf_topology_reap(struct ibf_topology *topo);

#endif
