// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "wire/keys.h"

static DEFINE_MUTEX(replace_lock);
static struct ibf_keys __rcu *in_force;	/* NULL rather than empty */

static size_t tables_size(u32 nr_keys, u32 nr_neighbors)
{
	return nr_keys * sizeof(struct ib_fabric_key) +
	       nr_neighbors * sizeof(struct ib_fabric_neighbor);
}

/* Neither number may exceed IB_FABRIC_MAX_KEYS. */
struct ibf_keys *ibf_keys_alloc(u32 nr_keys, u32 nr_neighbors)
{
	struct ibf_keys *set;

	set = kvzalloc(sizeof(*set) + tables_size(nr_keys, nr_neighbors), GFP_KERNEL);
	if (!set)
		return NULL;
	set->nr_keys = nr_keys;
	set->nr_neighbors = nr_neighbors;
	set->neighbors = (void *)(set->keys + nr_keys);
	return set;
}

void ibf_keys_free(struct ibf_keys *set)
{
	if (set)
		memzero_explicit(set->keys, tables_size(set->nr_keys, 0));
	kvfree(set);
}

static int cmp_keys(const void *left, const void *right)
{
	const struct ib_fabric_key *a = left, *b = right;

	return (a->guid > b->guid) - (a->guid < b->guid);
}

static int cmp_neighbors(const void *left, const void *right)
{
	const struct ib_fabric_neighbor *a = left, *b = right;

	return ((a->guid > b->guid) - (a->guid < b->guid)) ?: a->port - b->port;
}

/* GUID 0 stands for a port that is not known, so it can have no key. */
bool ibf_keys_are_valid(const struct ibf_keys *set)
{
	const struct ib_fabric_neighbor *n;
	const struct ib_fabric_key *k;

	for (k = set->keys; k < set->keys + set->nr_keys; k++)
		if (!k->guid || (k > set->keys && cmp_keys(k - 1, k) >= 0))
			return false;
	for (n = set->neighbors; n < set->neighbors + set->nr_neighbors; n++)
		if (memchr_inv(n->reserved, 0, sizeof(n->reserved)) ||
		    (n > set->neighbors && cmp_neighbors(n - 1, n) >= 0))
			return false;
	return true;
}

static bool differ(const struct ibf_keys *a, const struct ibf_keys *b)
{
	if (!a || !b)
		return a != b;
	return a->nr_keys != b->nr_keys || a->nr_neighbors != b->nr_neighbors ||
	       memcmp(a->keys, b->keys, tables_size(a->nr_keys, a->nr_neighbors));
}

/* Takes over @set, which may be NULL. Returns whether any SMP may now get another key. */
bool ibf_keys_replace(struct ibf_keys *set)
{
	struct ibf_keys *old;
	bool changed;

	if (set && !set->nr_keys) {
		ibf_keys_free(set);
		set = NULL;
	}
	mutex_lock(&replace_lock);
	old = rcu_dereference_protected(in_force, lockdep_is_held(&replace_lock));
	changed = differ(old, set);
	rcu_assign_pointer(in_force, set);
	mutex_unlock(&replace_lock);

	if (old)
		synchronize_rcu();
	ibf_keys_free(old);
	return changed;
}

/* All that may be told: returns how many keys there are, and if any, sets @dir. */
u32 ibf_keys_describe(char dir[IB_FABRIC_KEY_DIR_SIZE])
{
	const struct ibf_keys *set;
	u32 count = 0;

	rcu_read_lock();
	set = rcu_dereference(in_force);
	if (set) {
		count = set->nr_keys;
		memcpy(dir, set->dir, sizeof(set->dir));
	}
	rcu_read_unlock();
	return count;
}

/*
 * A port tells its GUID only to who has its key, and after a recabling the graph
 * is wrong. So the SM's list of cables counts first, along the whole route.
 */
static u64 destination(const struct ibf_keys *set, const struct ibf_query *q)
{
	struct ib_fabric_neighbor at = { .guid = q->from_guid };
	const struct ib_fabric_neighbor *cable;
	unsigned int hop;

	if (!ibf_attr_is_directed(q->attr))
		return q->to_guid;
	for (hop = 0; hop < q->route.hops; hop++) {
		at.port = q->route.path[hop];
		cable = bsearch(&at, set->neighbors, set->nr_neighbors, sizeof(at), cmp_neighbors);
		if (!cable)
			return q->to_guid;
		at.guid = cable->peer_guid;
	}
	return at.guid;
}

u64 ibf_keys_choose(const struct ibf_query *q, const struct ibf_config *config)
{
	u64 m_key = atomic64_read(&config->m_key);
	const struct ib_fabric_key *own;
	const struct ibf_keys *set;
	struct ib_fabric_key port;

	if (!rcu_access_pointer(in_force) || ibf_attr_lane(q->attr) != IBF_LANE_SMP)
		return m_key;

	rcu_read_lock();
	set = rcu_dereference(in_force);
	if (set) {
		port.guid = destination(set, q);
		own = bsearch(&port, set->keys, set->nr_keys, sizeof(port), cmp_keys);
		if (own)
			m_key = own->m_key;
	}
	rcu_read_unlock();
	return m_key;
}
