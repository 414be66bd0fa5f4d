/* SPDX-License-Identifier: GPL-2.0 */
/* A fabric in memory. It takes and gives raw MADs, and uses none of the module's decoders. */
#ifndef FAKE_H
#define FAKE_H

#include <kunit/test.h>

#include "util/compat.h"
#include "wire/query.h"
#include "wire/smp.h"

#define FAKE_MAX_NODES	80
#define FAKE_EVENTS	(IB_FABRIC_EVENT_NODE_RENAMED + 1)
#define FAKE_GUID(i)	(0x0002c90300000000ULL + 0x100 * (u64)(i))

#define FAKE_MELLANOX	0xcb20	/* a device that has the FDR10 attribute */

enum fake_pma {
	FAKE_PMA_WORKS,
	FAKE_PMA_SILENT,
	FAKE_PMA_REFUSES,
	FAKE_PMA_REDIRECTS,		/* to QP 7 of the same LID */
	FAKE_PMA_LOOPS,			/* always to the next QP */
	FAKE_PMA_LACKS_EXTENDED,	/* whatever it advertises */
	FAKE_PMA_CABLED_ONLY,		/* is silent about other ports */
};

/* What a test remembers of a port from one check to the next. */
struct fake_memory {
	struct fake_port *peer;		/* last seen at the far end */
	struct fake_port *cabled_to;	/* whether seen or not */
	u8 state;			/* last known */
	u8 width, speed;		/* when last seen active */
	bool visible;
	bool fell_before;		/* the module came, as link_downed tells */
	u32 quiet_downs;		/* counted, with no event */
};

struct fake_port {
	struct fake_node *node;
	struct fake_port *peer;		/* NULL while the link is down */
	struct fake_port *last_peer;
	u8 num, state, width, speed;
	u16 lid, sm_lid;
	u8 fec_mode;
	bool training;			/* while it is down */
	bool deaf;			/* SMPs sent out of it are lost */
	bool mute;			/* its PortInfo is never answered */
	u64 xmit_data, rcv_packets, link_downed, recoveries;
	u32 corrected;			/* symbols */
	u16 discards;			/* all at the head of the queue */
	u32 downs;			/* times it fell to DOWN; never reset */
	bool recabled;			/* it has had another peer */

	u32 events[FAKE_EVENTS];	/* that named it, since they were last cleared */
	u32 downs_told;
	struct fake_memory seen;
};

struct fake_node {
	u64 guid;
	u8 type, num_ports;
	u16 device_id;
	char desc[IBF_DESC_SIZE + 1];
	bool silent, busy;
	bool slow;			/* its answers are late */
	bool planes;			/* its ports have one GUID */
	bool old_sma;			/* takes the whole modifier for a port number */
	bool phy;			/* see fake_offer_phy() */
	enum fake_pma pma;
	u16 pma_caps;
	u32 pma_caps2;

	int hops;			/* set by fake_survey(); negative if out of reach */
	u32 mads, phy_mads;
	u32 events[FAKE_EVENTS];
	bool was_reachable, was_seen;
	bool needs_new_cable;		/* to be reached */
	struct fake_port ports[];
};

struct fake {
	struct fake_node *nodes[FAKE_MAX_NODES];
	unsigned int nr_nodes;
	struct fake_port *root;
	u16 next_lid;
};

#define fake_for_each_node(node, fake, i) \
	for (i = 0; i < (fake)->nr_nodes && (node = (fake)->nodes[i]); i++)

/* All ports that can take a cable. */
#define fake_for_each_port(port, node) \
	for (port = &(node)->ports[1]; port <= &(node)->ports[(node)->num_ports]; port++)

static inline bool fake_is_switch(const struct fake_node *node)
{
	return node->type == IB_FABRIC_NODE_SWITCH;
}

static inline const struct fake_port *fake_end_port(const struct fake_port *port)
{
	return fake_is_switch(port->node) ? &port->node->ports[0] : port;
}

static inline u64 fake_port_guid(const struct fake_port *port)
{
	return port->node->guid + (port->node->planes ? 1 : fake_end_port(port)->num);
}

/* It tells its firmware, FEC, tick and the details of its discards. */
static inline void fake_offer_phy(struct fake_node *node)
{
	node->phy = true;
	node->pma_caps |= BIT(14);
}

/* fake.c */
struct fake_node *fake_add(struct fake *fake, u8 type, u8 num_ports);
void fake_free(struct fake *fake);
struct fake_node *fake_find(const struct fake *fake, u64 guid);
void fake_plug(struct fake_port *a, struct fake_port *b, u8 state);
void fake_activate(struct fake_port *port);
void fake_pull(struct fake_port *port);
void fake_flap(struct fake_port *port);
void fake_clear_errors(struct fake *fake);
void fake_kill(struct fake_node *node);
void fake_revive(struct fake_node *node);
void fake_set_rate(struct fake_port *port, u8 width, u8 speed);
void fake_retrain(struct fake_port *port, u8 width, u8 speed);
void fake_survey(struct fake *fake);
bool fake_is_visited(const struct fake *fake, const struct fake_port *port);
bool fake_is_reached(const struct fake *fake, const struct fake_port *port);
struct fake_port *fake_follow(const struct fake *fake, const u8 *path, unsigned int hops);

/* fake_agent.c */
void fake_node_info(const struct fake_port *entry, u8 *data);
struct fake_node *fake_answer(struct fake *fake, u8 *mad, u16 dlid, u32 qpn);

#endif
