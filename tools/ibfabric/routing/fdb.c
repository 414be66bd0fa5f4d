// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <infiniband/mad.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "routing/fdb.h"

struct fdbs *fdbs_new(struct fabric *f)
{
	struct fdbs *set = xcalloc(1, sizeof(*set));
	size_t switches = 0;

	for_each_node(n, f)
		switches += node_is_switch(n);
	set->fabric = f;
	set->fdb = xcalloc(switches + 1, sizeof(*set->fdb));
	set->by_node = xcalloc(f->num_nodes + 1, sizeof(*set->by_node));
	for_each_node(n, f) {
		if (!node_is_switch(n) || !n->reachable || !n->port_count)
			continue;
		set->by_node[node_index(n)] = &set->fdb[set->count];
		set->fdb[set->count++].node = n;
	}
	return set;
}

void fdbs_free(struct fdbs *set)
{
	for_each_fdb(t, set) {
		free(t->lft);
		free(t->mft);
	}
	free(set->fdb);
	free(set->by_node);
	free(set);
}

void fdb_set_info(struct fdb *t, u8 *info)
{
	unsigned int top = mad_get_field(info, 0, IB_SW_LINEAR_FDB_TOP_F);

	t->has_info = true;
	t->linear_cap = mad_get_field(info, 0, IB_SW_LINEAR_FDB_CAP_F);
	t->linear_top = t->linear_cap ? MIN(MIN(top, t->linear_cap - 1U), MAX_UNICAST_LID) : 0;

	t->mcast_cap = mad_get_field(info, 0, IB_SW_MCAST_FDB_CAP_F);
	t->mcast_top = MIN(MIN_MLID - 1 + t->mcast_cap, MAX_MLID);
	/* A top of MIN_MLID - 1 is an empty table. Anything lower means that none is kept. */
	top = mad_get_field(info, 0, IB_SW_MCAST_FDB_TOP_F);
	if ((t->node->ports->cap_mask & IB_UVERBS_PCF_MCAST_FDB_TOP_SUP) && top >= MIN_MLID - 1)
		t->mcast_top = MIN(t->mcast_top, top);
}

unsigned int fdb_unicast(const struct fdb *t, unsigned int lid)
{
	if (!t || !t->has_info)
		return FDB_UNREAD;
	if (!t->linear_cap)
		return FDB_NOT_LINEAR;
	if (lid > t->linear_top)
		return FDB_ABOVE_TOP;
	if (!t->lft_read[lid / LFT_BLOCK_LIDS])
		return FDB_UNREAD;
	return lid ? t->lft[lid] : FDB_NO_ENTRY;
}

/* The block of @mlid at each position; NULL if it is not in what was read. */
static const struct mft_block *mcast_blocks(const struct fdb *t, unsigned int mlid)
{
	unsigned int block = (mlid - MIN_MLID) / MFT_BLOCK_LIDS - t->mft_first;

	if (mlid > t->mcast_top || block >= t->mft_blocks)
		return NULL;
	return &t->mft[block * fdb_positions(t)];
}

static unsigned int port_mask(const struct mft_block *block, unsigned int mlid)
{
	return be16toh(block->port_mask[mlid % MFT_BLOCK_LIDS]);
}

bool fdb_mcast_known(const struct fdb *t, unsigned int mlid)
{
	return t->has_info && (mlid > t->mcast_top || mcast_blocks(t, mlid));
}

bool fdb_mcast_port(const struct fdb *t, unsigned int mlid, unsigned int port)
{
	const struct mft_block *blocks = mcast_blocks(t, mlid);

	return blocks && port <= t->node->num_ports &&
	       (port_mask(&blocks[port / 16], mlid) & BIT(port % 16));
}

bool fdb_mcast_used(const struct fdb *t, unsigned int mlid)
{
	const struct mft_block *blocks = mcast_blocks(t, mlid);
	unsigned int last = fdb_positions(t) - 1;

	if (!blocks)
		return false;
	for (unsigned int position = 0; position < last; position++)
		if (port_mask(&blocks[position], mlid))
			return true;
	return port_mask(&blocks[last], mlid) & (BIT(t->node->num_ports % 16 + 1) - 1);
}

unsigned int fdbs_mcast_top(const struct fdbs *set)
{
	unsigned int top = 0;

	for_each_fdb(t, set)
		top = MAX(top, t->mcast_top);
	return top;
}

void fdb_mark_exits(const struct fdb *t, bool used[MAX_PORT + 1])
{
	for (unsigned int lid = 1; t->lft && lid <= t->linear_top; lid++)
		if (fdb_unicast(t, lid) <= MAX_PORT)
			used[t->lft[lid]] = true;
	for (unsigned int mlid = MIN_MLID; mlid <= t->mcast_top; mlid++)
		if (fdb_mcast_used(t, mlid))
			for_each_port(p, t->node)
				used[p->num] |= fdb_mcast_port(t, mlid, p->num);
}

bool port_is_end(const struct port *p)
{
	if (!p->node->reachable)
		return false;
	return node_is_switch(p->node) ? !p->num : port_up(p);
}

const struct port *lid_owner(const struct fabric *f, unsigned int lid)
{
	const struct port *owner = NULL;

	for_each_fabric_port(p, f)
		if (port_has_lid(p, lid) && (!owner || port_is_end(p)))
			owner = p;
	return owner;
}

const struct port **lid_owners(const struct fabric *f)
{
	const struct port **owners = xcalloc(MAX_UNICAST_LID + 1, sizeof(*owners));

	for_each_fabric_port(p, f) {
		if (!port_is_end(p))
			continue;
		for (u32 lid = p->lid; lid <= MAX_UNICAST_LID && port_has_lid(p, lid); lid++)
			owners[lid] = p;
	}
	return owners;
}
