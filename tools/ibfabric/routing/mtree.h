/* SPDX-License-Identifier: GPL-2.0 */
/* A multicast group's tree, from the switches' port masks. Nothing here sends a query. */
#ifndef IBFABRIC_ROUTING_MTREE_H
#define IBFABRIC_ROUTING_MTREE_H

#include "routing/fdb.h"

enum branch_kind {
	BRANCH_SWITCH,
	BRANCH_MEMBER,		/* a CA or a router, or port 0 of the parent itself */
	BRANCH_LOOP,		/* a second way to a switch that is in the tree */
	BRANCH_DOWN,		/* into a port that is not ACTIVE */
	BRANCH_UNKNOWN,		/* into a port whose far end is not known */
	NUM_BRANCH_KINDS
};

enum mtree_fault {
	MTREE_LOOP,
	MTREE_PIECES,
	MTREE_ONE_WAY,
	MTREE_PORT_DOWN,
	MTREE_NO_TABLE,		/* a branch into a switch that has no multicast table */
	NUM_MTREE_FAULTS
};

struct branch {
	enum branch_kind kind;
	const struct port *via;		/* the parent's port; NULL for the root of a piece */
	const struct node *node;	/* where it leads; NULL if down or unknown */
	unsigned int depth;
	bool last;			/* of its parent's branches */
	bool unread;			/* a switch whose mask is not known */
	u8 faults;			/* BIT(enum mtree_fault) */
	const struct port *missing;	/* one way: the end that its switch's mask lacks */
};

struct mtree {
	struct branch *branches;	/* malloc()ed; each parent, then its children by port */
	size_t count;
	u32 switches, members, pieces;
	u8 faults;			/* of all branches */
	u16 mlid;
};

#define for_each_branch(b, tree) \
	for (const struct branch *b = (tree)->branches; \
	     b && b < (tree)->branches + (tree)->count; b++)
#define for_each_fault(fault, mask) \
	for (unsigned int left_ = (mask), fault; left_ && (fault = __builtin_ctz(left_), true); \
	     left_ &= left_ - 1)

/*
 * Two switches are joined if either one's mask has the link, so that a branch
 * set in one direction, or an unread switch, does not also count as a break.
 * Tables do not tell the root: the centre of each piece stands for it.
 */
struct mtree mtree_build(const struct fdbs *set, u16 mlid);

const char *branch_kind_name(enum branch_kind kind);
const char *mtree_fault_name(enum mtree_fault fault);
/* The port whose mask bit is wrong or missing; port 0 of the root of a piece. */
const struct port *mtree_fault_port(const struct branch *b, enum mtree_fault fault);
const char *mtree_fault_str(const struct branch *b, enum mtree_fault fault);

#endif
