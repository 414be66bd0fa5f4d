/* SPDX-License-Identifier: GPL-2.0 */
/* The M_Keys of single ports, from OpenSM's guid2mkey and neighbors. */
#ifndef IBFABRIC_LIVE_KEYS_H
#define IBFABRIC_LIVE_KEYS_H

#include "model/fabric.h"

/* In the order that the module wants. A port whose key is 0 has none, and is left out. */
struct keys {
	struct ib_fabric_key *keys;
	struct ib_fabric_neighbor *neighbors;
	size_t num_keys, num_neighbors;
	size_t unlisted;		/* ports that neighbors has and guid2mkey lacks */
};

const char *keys_default_dir(void);
/* Returns NULL, or a malloc()ed error that quotes nothing; @keys is then empty. */
char *keys_read(const char *dir, struct keys *keys);
void keys_free(struct keys *keys);
/* Differs once either file has been written or replaced. Short-lived. */
const char *keys_version_str(const char *dir);
/* The key for an SMP along @route, which is thought to end at @to; 0 if that has none. */
u64 keys_choose(const struct keys *keys, const struct route *route, const struct port *to);

#endif
