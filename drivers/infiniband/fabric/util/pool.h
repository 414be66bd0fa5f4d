/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pass needs a large scratch buffer for each node, but only a few at a time,
 * and nodes come in few sizes. So it reuses them, and frees them when it ends.
 */
#ifndef IBF_POOL_H
#define IBF_POOL_H

#include <linux/list.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#define IBF_POOL_SIZE	256

/* A zeroed pool is empty. */
struct ibf_pool {
	struct hlist_head spare;
	unsigned int count;
};

/* Lies over the start of a buffer that is not in use. */
struct ibf_spare {
	struct hlist_node entry;
	size_t size;
};

static inline void *ibf_pool_zalloc(struct ibf_pool *pool, size_t size)
{
	struct ibf_spare *spare;

	hlist_for_each_entry(spare, &pool->spare, entry) {
		if (spare->size == size) {
			hlist_del(&spare->entry);
			pool->count--;
			return memset((void *)spare, 0, size);
		}
	}
	return kvzalloc(size, GFP_KERNEL);
}

static inline void ibf_pool_put(struct ibf_pool *pool, void *buffer, size_t size)
{
	struct ibf_spare *spare = buffer;

	if (pool->count == IBF_POOL_SIZE) {
		kvfree(buffer);
		return;
	}
	spare->size = size;
	hlist_add_head(&spare->entry, &pool->spare);
	pool->count++;
}

static inline void ibf_pool_drain(struct ibf_pool *pool)
{
	struct ibf_spare *spare;
	struct hlist_node *tmp;

	hlist_for_each_entry_safe(spare, tmp, &pool->spare, entry)
		kvfree(spare);
	*pool = (struct ibf_pool){};
}

#endif
