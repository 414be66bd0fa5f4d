/* SPDX-License-Identifier: GPL-2.0 */
/* What an operator says: mutes, acks and retirements. All need the store open for writing. */
#ifndef IBFABRIC_STORE_EXCUSES_H
#define IBFABRIC_STORE_EXCUSES_H

#include "model/fabric.h"

/* @port is 0 for the whole node. It takes the place of a present mute of the same. */
void store_mute(const struct node *n, u8 port, struct period period, const char *reason);
/* Ends a present mute. Its time stays excused. */
void store_unmute(const struct fabric *f, u64 guid, u8 port);
/* Both ends of its link. */
void store_ack(const struct port *p);

/* Until it is seen again. */
void store_forget_node(const struct node *n);
void store_forget_cable(const struct port *p);

#endif
