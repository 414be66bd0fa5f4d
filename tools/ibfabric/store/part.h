/* SPDX-License-Identifier: GPL-2.0 */
/* Merging a part of each fabric. The store must be open for reading, if it is to count. */
#ifndef IBFABRIC_STORE_PART_H
#define IBFABRIC_STORE_PART_H

#include "model/fabric.h"

/* Begins with no ports. False if it takes whole fabrics to tell which stored one is which. */
bool store_part_begin(struct fabric *list);
/* The stored fabric, or 0. */
u64 store_part_id(const struct fabric *f);

void store_part_nodes(u64 fabric, void (*each)(const struct node *n, void *data), void *data);
/* Of a node: 0 if it is not stored, or is retired. */
u8 store_part_type(u64 fabric, u64 guid);
/* The nodes that are muted now, with port 0. */
void store_part_mutes(u64 fabric, void (*each)(struct ib_fabric_port_id id, void *data),
		      void *data);
/* Adds ports to the part, and tells their stored peers. */
void store_part_add(u64 fabric, struct ib_fabric_port_id id,
		    void (*peer)(struct ib_fabric_port_id id, void *data), void *data);
/* Until it is closed, the store has only those ports, their nodes, and the switches. */
void store_part_end(void);

#endif
