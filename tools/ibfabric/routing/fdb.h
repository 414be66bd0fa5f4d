/* SPDX-License-Identifier: GPL-2.0 */
/* The switches' forwarding tables, as far as they have been read. */
#ifndef IBFABRIC_ROUTING_FDB_H
#define IBFABRIC_ROUTING_FDB_H

#include <linux/types.h>

#include "model/fabric.h"

#define LFT_BLOCK_LIDS	64
#define LFT_BLOCKS	((MAX_UNICAST_LID + 1) / LFT_BLOCK_LIDS)
#define MFT_BLOCK_LIDS	32
#define MIN_MLID	0xc000
#define MAX_MLID	0xfffe

/* What fdb_unicast() returns in place of a port number. */
enum fdb_no_port {
	FDB_NO_ENTRY = 255,
	FDB_ABOVE_TOP,
	FDB_NOT_LINEAR,		/* the switch has a random table, or none */
	FDB_UNREAD,
};

/* MulticastForwardingTable: for each MLID of a block, 16 ports from one position on. */
struct mft_block {
	__be16 port_mask[MFT_BLOCK_LIDS];
};

struct fdb {
	const struct node *node;
	bool has_info;			/* SwitchInfo was read: the next four are valid */
	u16 linear_cap, linear_top;	/* the top is clamped to what can exist */
	u16 mcast_cap, mcast_top;	/* the top is below MIN_MLID for an empty table */
	u8 *lft;			/* by LID */
	bool lft_read[LFT_BLOCKS];
	/* Replies as they came: for each block from @mft_first, each position. */
	struct mft_block *mft;
	unsigned int mft_first, mft_blocks;
};

/* The reachable switches of a fabric. */
struct fdbs {
	struct fabric *fabric;
	struct fdb *fdb;		/* by GUID */
	struct fdb **by_node;		/* by node_index(); NULL for other nodes */
	size_t count;
};

#define for_each_fdb(t, set) for (struct fdb *t = (set)->fdb; t < (set)->fdb + (set)->count; t++)

struct fdbs *fdbs_new(struct fabric *f);
void fdbs_free(struct fdbs *set);

static inline struct fdb *fdb_of(const struct fdbs *set, const struct node *n)
{
	return set->by_node[node_index(n)];
}

/* A multicast mask comes 16 ports at a time, port 0 included. */
static inline unsigned int fdb_positions(const struct fdb *t)
{
	return t->node->num_ports / 16 + 1;
}

void fdb_set_info(struct fdb *t, u8 *switch_info);
unsigned int fdb_unicast(const struct fdb *t, unsigned int lid);	/* a port, or FDB_* */
bool fdb_mcast_known(const struct fdb *t, unsigned int mlid);
/* These two are false where the table is not known. */
bool fdb_mcast_port(const struct fdb *t, unsigned int mlid, unsigned int port);
bool fdb_mcast_used(const struct fdb *t, unsigned int mlid);
unsigned int fdbs_mcast_top(const struct fdbs *set);	/* the highest of all switches */
/* Set the entries of the ports that any entry of either table names. */
void fdb_mark_exits(const struct fdb *t, bool used[MAX_PORT + 1]);

static inline bool port_has_lid(const struct port *p, unsigned int lid)
{
	return p->lid && lid >= p->lid && lid < p->lid + BIT(p->lmc);
}

/* A reachable port with an address of its own: of a CA or a router, or a switch's port 0. */
bool port_is_end(const struct port *p);
/* The port that has @lid, or else a lost one that had it; or NULL. O(ports). */
const struct port *lid_owner(const struct fabric *f, unsigned int lid);
/* A malloc()ed array, by unicast LID, of the end ports that have them. */
const struct port **lid_owners(const struct fabric *f);

#endif
