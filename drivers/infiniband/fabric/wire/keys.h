/* SPDX-License-Identifier: GPL-2.0 */
/* The M_Keys of single ports. One set serves all fabrics, since GUIDs are unique. */
#ifndef IBF_KEYS_H
#define IBF_KEYS_H

#include <rdma/ib_fabric.h>

#include "util/config.h"
#include "wire/query.h"

/**
 * struct ibf_keys - constant once in force
 * @dir: where they came from, so that the command finds them too
 * @nr_keys: entries of @keys
 * @nr_neighbors: entries of @neighbors
 * @neighbors: in order; follows @keys in memory
 * @keys: in order
 */
struct ibf_keys {
	char dir[IB_FABRIC_KEY_DIR_SIZE];
	u32 nr_keys, nr_neighbors;
	struct ib_fabric_neighbor *neighbors;
	struct ib_fabric_key keys[];
};

struct ibf_keys *ibf_keys_alloc(u32 nr_keys, u32 nr_neighbors);
void ibf_keys_free(struct ibf_keys *set);
bool ibf_keys_are_valid(const struct ibf_keys *set);

bool ibf_keys_replace(struct ibf_keys *set);
u32 ibf_keys_describe(char dir[IB_FABRIC_KEY_DIR_SIZE]);
u64 ibf_keys_choose(const struct ibf_query *q, const struct ibf_config *config);

#endif
