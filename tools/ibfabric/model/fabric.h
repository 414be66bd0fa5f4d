/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fabrics in memory, from the module or from an ibnetdiscover file. Small
 * numbers are the enums of rdma/ib_fabric.h. A fact that is not known is 0.
 */
#ifndef IBFABRIC_MODEL_FABRIC_H
#define IBFABRIC_MODEL_FABRIC_H

#include <rdma/ib_fabric.h>

#include "model/event.h"
#include "model/history.h"
#include "model/values.h"

#define MAX_HOPS	63
#define MAX_PORT	254
#define MAX_UNICAST_LID	0xbfff

/* A directed route from the fabric's smi_ibdev: hop[0] is the first exit port. */
struct route {
	u8 hops;
	u8 entry_port;
	u8 hop[];
};

struct port {
	struct node *node;
	/*
	 * The far end, or the last one while the link is down. It need not point
	 * back: the far port may have been recabled. See port_linked().
	 */
	struct port *peer;
	struct counters *counters;	/* NULL: never read, or no LOAD_COUNTERS */
	struct gains *gains;		/* NULL: not read twice, or no LOAD_GAINS */
	struct route *route;		/* NULL: unknown, or no LOAD_ROUTES */
	struct error_log *errors;	/* NULL: none in the history, or not loaded */
	struct traffic_log *traffic;	/* NULL: never recorded, or no LOAD_TRAFFIC */
	struct cable_log *cable_log;	/* NULL: no concern in the history, or not loaded */
	u64 guid;			/* a switch's ports all have port 0's */
	u64 peer_guid;			/* of the node; use @peer */
	u64 conflict_guid;		/* a second device with this node GUID is behind it */
	u64 gid_prefix;
	u64 last_change;		/* Unix seconds */
	u64 added;			/* as a node's, for the cable to @peer */
	u32 cap_mask;
	u32 link_down_count, switch_down_count;
	u32 earlier_downs;		/* from the store: before link_down_count began */
	u32 slot;			/* in the store's blobs; 0: none */
	u16 cap_mask2;
	u16 lid, sm_lid;		/* a switch's ports all have port 0's */
	u16 width_enabled, width_supported;	/* BIT(enum ib_fabric_width) */
	u16 speed_enabled, speed_supported;
	u16 xmit_wait_tick;		/* in byte times of one lane */
	char fec_mode[12];
	u8 num, peer_num, lmc;
	u8 state, phys_state;
	u8 width, speed;
	u8 last_width, last_speed;	/* when last ACTIVE */
	u8 degraded;			/* IB_FABRIC_DEGRADED_* */
	u8 mtu, mtu_cap, vl_cap, hoq_life, vl_stall_count;
	u8 pma_status;
	bool pma_unsent;
	bool peer_silent;
	bool muted;			/* its link is; see mute.h */
};

enum muting { UNMUTED, MUTED_BY_NAME, MUTED_BEHIND };

struct node {
	struct fabric *fabric;
	struct port *ports;		/* those known, by number; a switch's start at 0 */
	struct route *route;		/* NULL: unknown */
	char *desc;			/* raw and untrusted: never print it as it is */
	char *factory_desc;		/* what it says while @desc is a kept one; else NULL */
	char *given_name;		/* by the name map of a snapshot's writer; or NULL */
	char *name;			/* mapped name, else description, else GUID; clean */
	char fw_ver[33];		/* 27.2010.4102; empty if not offered */
	char board_id[17];		/* the PSID, or empty; raw and untrusted */
	u64 guid, sys_image_guid;
	u64 last_seen;			/* Unix seconds */
	u64 added;			/* when first recorded; 0 if the first record had it */
	u32 vendor_id;
	u16 device_id;
	u16 port_count;			/* entries in @ports */
	u16 partition_cap, partition_enforcement_cap;
	u16 linear_fdb_cap, linear_fdb_top, random_fdb_cap, mcast_fdb_cap, mcast_fdb_top;
	u8 type;
	u8 num_ports;			/* as NodeInfo says: without port 0 */
	u8 lifetime;
	u8 muted;			/* enum muting */
	bool reachable, conflict, enhanced_port0;
	bool forgotten;			/* retired; only with LOAD_FORGOTTEN */
	bool mapped;			/* @name is from the name map */
};

/* The last sweep, or the last round of counters. */
struct pass {
	u64 generation;
	u64 time_ms;			/* Unix; 0: none has ended */
	u64 duration_us;
	u32 interval_ms, failures, timeouts;
};

struct mad_totals {
	u64 sent, retried, timed_out, refused;
};

/* A line of a dump which says that something was not seen. */
struct gap {
	unsigned int line;
	char *text;			/* clean */
};

struct fabric {
	struct fabric *next;
	struct node *nodes;		/* by GUID; lost ones too */
	struct port *ports;		/* by node, then number */
	struct event *events;		/* oldest first */
	size_t num_nodes, num_ports, num_events;
	u64 events_before;		/* seq of the last that an earlier batch had */
	struct history history;
	struct usual *usual;		/* link.c's cache, by node */
	struct chassis_set *chassis;	/* see fabric_chassis() */
	void (*free_chassis)(struct chassis_set *set);
	const char *file;		/* the dump that it came from, if any */
	struct gap *gaps;		/* of @file */
	size_t num_gaps;
	bool guids_guessed;		/* @file has only port GUIDs; see regroup.h */
	char name[24];			/* fabric0 */
	char ibdev[64], smi_ibdev[64];
	char key_dir[IB_FABRIC_KEY_DIR_SIZE];	/* where the module's M_Keys came from */
	u32 key_count;
	u32 index, ibport, smi_ibport, standby_ports, topology_seq;
	u32 switch_count, ca_count, router_count, link_count;	/* reachable ones */
	u64 node_guid, port_guid;	/* the observing port */
	u64 event_seq, start_time_ms, trap_reports;
	struct pass sweep, round;
	struct mad_totals smp, pma;
	u8 status, traps;
	bool torn;			/* it changed during each try to read it */
};

#define for_each_fabric(f, list) for (struct fabric *f = (list); f; f = f->next)
#define for_each_node(n, f) \
	for (struct node *n = (f)->nodes; n && n < (f)->nodes + (f)->num_nodes; n++)
#define for_each_port(p, n) \
	for (struct port *p = (n)->ports; p && p < (n)->ports + (n)->port_count; p++)
#define for_each_fabric_port(p, f) \
	for (struct port *p = (f)->ports; p && p < (f)->ports + (f)->num_ports; p++)

void fabric_drop_forgotten(struct fabric *f);	/* with the cables to them; nodes and ports move */
void fabrics_free(struct fabric *list);
void fabric_connect(struct fabric *f);	/* set the pointers between sorted nodes and ports */
void fabric_count(struct fabric *f);	/* set the counts of one that has no lost nodes */
struct node *fabric_node(const struct fabric *f, u64 guid);	/* O(log n); or NULL */
struct port *node_port(const struct node *n, unsigned int num);	/* or NULL */
/* As events name ports: NULL also for number 0. */
struct port *fabric_port(const struct fabric *f, u64 guid, unsigned int num);
u16 node_lid(const struct node *n);	/* of its first port that has one */
bool node_is_aggregation(const struct node *n);	/* the SHARP unit inside a switch chip */

/* Indexes, for arrays of a command's own facts. */
static inline size_t node_index(const struct node *n)
{
	return n - n->fabric->nodes;
}

static inline size_t port_index(const struct port *p)
{
	return p - p->node->fabric->ports;
}

static inline bool node_is_switch(const struct node *n)
{
	return n->type == IB_FABRIC_NODE_SWITCH;
}

/* What the node itself says just now; raw. */
static inline const char *node_own_desc(const struct node *n)
{
	return n->factory_desc ?: n->desc;
}

/* Its present state is known. */
static inline bool fabric_watched(const struct fabric *f)
{
	return f->status != IB_FABRIC_STATUS_OFFLINE && f->status != IB_FABRIC_STATUS_STARTING;
}

static inline bool fabrics_watched(const struct fabric *list)
{
	while (list && fabric_watched(list))
		list = list->next;
	return !list;
}

/* INIT, ARMED or ACTIVE. */
static inline bool port_up(const struct port *p)
{
	return p->state >= IB_FABRIC_PORT_INIT;
}

static inline void port_uncable(struct port *p)
{
	p->peer = NULL;
	p->peer_guid = 0;
	p->peer_num = 0;
}

/* Both ends name each other, whatever the state of the link. */
static inline bool port_cabled(const struct port *p)
{
	return p->peer && p->peer->peer == p;
}

/* The same port, or planes of one XDR port. One that is down may have lost its LID. */
static inline bool ports_one_address(const struct port *a, const struct port *b)
{
	return a == b || (a->node == b->node && !node_is_switch(a->node) && a->guid &&
			  a->guid == b->guid && (a->lid == b->lid || !port_up(a) || !port_up(b)));
}

/* Up, between two reachable nodes: a link that ibnetdiscover would print. */
bool port_linked(const struct port *p);
/* True at exactly one end of a present or remembered link: the "node" end of events. */
bool port_leads(const struct port *p);
/* False when the counters are missing, or too old to be the present. */
bool port_counters_fresh(const struct port *p);
/* False also when the last read failed: the module then keeps the gains before it. */
bool port_gains_current(const struct port *p);

/* This host did not ask for the counters, or could not: the port is not to blame. */
static inline bool port_counters_unasked(const struct port *p)
{
	return p->pma_unsent || p->pma_status == IB_FABRIC_PMA_LIMITED;
}

static inline bool port_has_counter(const struct port *p, unsigned int counter)
{
	return p->counters && counter_set_has(&p->counters->present, counter);
}

/* The age of the last such pass if that is too old to be the present, else 0. */
u64 pass_stale_ms(const struct fabric *f, const struct pass *pass);

/* Order for people: node2 before node10. */
int node_cmp(const struct node *a, const struct node *b);
int port_cmp(const struct port *a, const struct port *b);

#endif
