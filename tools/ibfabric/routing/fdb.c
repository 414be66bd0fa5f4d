// SPDX-License-Identifier: GPL-2.0
#include <infiniband/mad.h>

#include "routing/fdb.h"

#define CAP_MCAST_FDB_TOP	BIT(30)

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
	if ((t->node->ports->cap_mask & CAP_MCAST_FDB_TOP) && top >= MIN_MLID - 1)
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

/* The masks of @mlid, one every 64 bytes; NULL if they are not in what was read. */
static const u8 *mcast_masks(const struct fdb *t, unsigned int mlid)
{
	unsigned int block = (mlid - MIN_MLID) / MFT_BLOCK_LIDS - t->mft_first;

	if (mlid > t->mcast_top || block >= t->mft_blocks)
		return NULL;
	return t->mft + (block * fdb_positions(t) * MFT_BLOCK_LIDS + mlid % MFT_BLOCK_LIDS) * 2;
}

static unsigned int mask_at(const u8 *masks, unsigned int position)
{
	masks += position * MFT_BLOCK_LIDS * 2;
	return masks[0] << 8 | masks[1];
}

bool fdb_mcast_known(const struct fdb *t, unsigned int mlid)
{
	return t->has_info && (mlid > t->mcast_top || mcast_masks(t, mlid));
}

bool fdb_mcast_port(const struct fdb *t, unsigned int mlid, unsigned int port)
{
	const u8 *masks = mcast_masks(t, mlid);

	return masks && port <= t->node->num_ports && (mask_at(masks, port / 16) & BIT(port % 16));
}

bool fdb_mcast_used(const struct fdb *t, unsigned int mlid)
{
	const u8 *masks = mcast_masks(t, mlid);
	unsigned int last = fdb_positions(t) - 1;

	if (!masks)
		return false;
	for (unsigned int position = 0; position < last; position++)
		if (mask_at(masks, position))
			return true;
	return mask_at(masks, last) & (BIT(t->node->num_ports % 16 + 1) - 1);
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
