// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "model/place.h"
#include "routing/mtree.h"

struct vertex {
	const struct port *via;		/* the parent's port, in the latest search */
	unsigned int search;		/* the latest that came here; 0: none */
};

struct builder {
	const struct fdbs *set;
	struct mtree tree;
	struct vertex *vertices;	/* as set->fdb */
	const struct fdb **queue;
	unsigned int search;
	bool open;			/* this piece may go on where we cannot see */
};

static struct vertex *vertex(const struct builder *b, const struct fdb *t)
{
	return &b->vertices[t - b->set->fdb];
}

static bool in_mask(const struct builder *b, const struct port *p)
{
	return fdb_mcast_port(fdb_of(b->set, p->node), b->tree.mlid, p->num);
}

static bool carries(const struct port *p)
{
	return p->state == IB_FABRIC_PORT_ACTIVE && port_linked(p);
}

/* The switch that the group joins to through @p, or NULL. */
static const struct fdb *neighbour(const struct builder *b, const struct port *p)
{
	const struct fdb *far = p->num && carries(p) ? fdb_of(b->set, p->peer->node) : NULL;

	return far && carries(p->peer) && (in_mask(b, p) || in_mask(b, p->peer)) ? far : NULL;
}

static const struct fdb *parent(const struct builder *b, const struct fdb *t)
{
	return fdb_of(b->set, vertex(b, t)->via->node);
}

/* Breadth first. Leaves each switch's way back to @from, and returns the farthest. */
static const struct fdb *explore(struct builder *b, const struct fdb *from)
{
	size_t count = 0;

	*vertex(b, from) = (struct vertex){ .search = ++b->search };
	b->queue[count++] = from;
	for (size_t i = 0; i < count; i++) {
		for_each_port(p, b->queue[i]->node) {
			const struct fdb *far = neighbour(b, p);

			if (!far || vertex(b, far)->search == b->search)
				continue;
			*vertex(b, far) = (struct vertex){ p, b->search };
			b->queue[count++] = far;
		}
	}
	return b->queue[count - 1];
}

/* Of two centres, a root is likelier to have no members of its own. */
static unsigned int attached_members(const struct builder *b, const struct fdb *t)
{
	unsigned int count = 0;

	for_each_port(p, t->node)
		count += in_mask(b, p) && !neighbour(b, p);
	return count;
}

/* The middle of a longest path. */
static const struct fdb *centre(struct builder *b, const struct fdb *any)
{
	const struct fdb *t = explore(b, explore(b, any)), *other;
	unsigned int length = 0;

	for (other = t; vertex(b, other)->via; other = parent(b, other))
		length++;
	for (unsigned int i = 0; i < length / 2; i++)
		t = parent(b, t);
	if (length % 2 == 0)
		return t;
	other = parent(b, t);
	return (cmp_u64(attached_members(b, t), attached_members(b, other)) ?:
		cmp_u64(t->node->guid, other->node->guid)) < 0 ? t : other;
}

static void judge_link(const struct builder *b, struct branch *branch)
{
	const struct port *p = branch->via, *lacking = in_mask(b, p) ? p->peer : p;
	const struct fdb *t = fdb_of(b->set, lacking->node);

	if (in_mask(b, lacking) || !fdb_mcast_known(t, b->tree.mlid))
		return;
	branch->missing = lacking;
	branch->faults |= BIT(t->mcast_cap ? MTREE_ONE_WAY : MTREE_NO_TABLE);
}

/* What hangs below @p in the tree of the latest search. False for nothing. */
static bool branch_at(const struct builder *b, const struct port *p, struct branch *branch)
{
	const struct fdb *far = neighbour(b, p);

	branch->via = p;
	if (far) {
		if (vertex(b, fdb_of(b->set, p->node))->via == p->peer)
			return false;
		branch->node = far->node;
		branch->kind = vertex(b, far)->via == p ? BRANCH_SWITCH : BRANCH_LOOP;
		if (branch->kind == BRANCH_LOOP)
			branch->faults = BIT(MTREE_LOOP);
		judge_link(b, branch);
		/* Both ends see a link that closes a loop. */
		return branch->kind == BRANCH_SWITCH || p <= p->peer;
	}
	if (!in_mask(b, p))
		return false;
	if (!p->num || (carries(p) && !node_is_switch(p->peer->node))) {
		branch->kind = BRANCH_MEMBER;
		branch->node = p->num ? p->peer->node : p->node;
	} else if (p->state == IB_FABRIC_PORT_ACTIVE || p->state == IB_FABRIC_PORT_UNKNOWN) {
		branch->kind = BRANCH_UNKNOWN;
	} else {
		branch->kind = BRANCH_DOWN;
		branch->faults = BIT(MTREE_PORT_DOWN);
	}
	return true;
}

/* Depth first, on a stack of its own: a tree can be as deep as the fabric is large. */
static void add_piece(struct builder *b, const struct fdb *root)
{
	struct branch *stack = NULL;
	size_t height = 1, room = 0;

	explore(b, root);
	*array_push(stack, room) = (struct branch){ .kind = BRANCH_SWITCH, .node = root->node };
	while (height) {
		struct branch branch = stack[--height];
		size_t base = height;

		if (branch.kind == BRANCH_SWITCH) {
			branch.unread = !fdb_mcast_known(fdb_of(b->set, branch.node), b->tree.mlid);
			for (size_t i = branch.node->port_count; i--;) {
				struct branch child = {
					.depth = branch.depth + 1,
					.last = height == base,
				};

				if (!branch_at(b, &branch.node->ports[i], &child))
					continue;
				if (height == room)
					stack = xgrow(stack, room++, sizeof(*stack));
				stack[height++] = child;
			}
		}
		*array_push(b->tree.branches, b->tree.count) = branch;
		b->tree.switches += branch.kind == BRANCH_SWITCH;
		b->tree.members += branch.kind == BRANCH_MEMBER;
		b->tree.faults |= branch.faults;
		b->open |= branch.unread || branch.kind == BRANCH_UNKNOWN;
	}
	free(stack);
}

struct mtree mtree_build(const struct fdbs *set, u16 mlid)
{
	struct builder b = {
		.set = set,
		.tree.mlid = mlid,
		.vertices = xcalloc(set->count + 1, sizeof(*b.vertices)),
		.queue = xcalloc(set->count + 1, sizeof(*b.queue)),
	};
	bool closed_piece = false;

	for_each_fdb(t, set) {
		if (vertex(&b, t)->search || !fdb_mcast_used(t, mlid))
			continue;
		b.open = false;
		add_piece(&b, centre(&b, t));
		b.tree.pieces++;
		closed_piece |= !b.open;
	}
	/* Pieces that all end in the unknown may well meet there. */
	if (b.tree.pieces > 1 && closed_piece) {
		b.tree.faults |= BIT(MTREE_PIECES);
		for (size_t i = 0; i < b.tree.count; i++)
			if (!b.tree.branches[i].via)
				b.tree.branches[i].faults |= BIT(MTREE_PIECES);
	}
	free(b.vertices);
	free(b.queue);
	return b.tree;
}

const char *branch_kind_name(enum branch_kind kind)
{
	static const char * const names[] = {
		[BRANCH_SWITCH] = "switch",
		[BRANCH_MEMBER] = "member",
		[BRANCH_LOOP] = "loop",
		[BRANCH_DOWN] = "down",
		[BRANCH_UNKNOWN] = "unknown",
	};

	static_assert(ARRAY_SIZE(names) == NUM_BRANCH_KINDS, "a name is missing");
	return names[kind];
}

const char *mtree_fault_name(enum mtree_fault fault)
{
	static const char * const names[] = {
		[MTREE_LOOP] = "loop",
		[MTREE_PIECES] = "pieces",
		[MTREE_ONE_WAY] = "one_way",
		[MTREE_PORT_DOWN] = "port_down",
		[MTREE_NO_TABLE] = "no_table",
	};

	static_assert(ARRAY_SIZE(names) == NUM_MTREE_FAULTS, "a name is missing");
	return names[fault];
}

const struct port *mtree_fault_port(const struct branch *b, enum mtree_fault fault)
{
	if (fault == MTREE_PIECES)
		return b->node->ports;
	return fault == MTREE_ONE_WAY || fault == MTREE_NO_TABLE ? b->missing : b->via;
}

const char *mtree_fault_str(const struct branch *b, enum mtree_fault fault)
{
	switch (fault) {
	case MTREE_LOOP:
		return strf("%s closes a loop", link_str(b->via));
	case MTREE_PIECES:
		return strf("the piece around %s is cut off from the rest", b->node->name);
	case MTREE_ONE_WAY:
		return strf("%s forwards to %s, which does not forward back",
			    port_str(b->missing->peer), port_str(b->missing));
	case MTREE_PORT_DOWN:
		return strf("a branch leads into %s, which is %s", port_str(b->via),
			    state_name(b->via->state));
	default:
		return strf("%s forwards to %s, which has no multicast table",
			    port_str(b->missing->peer), b->missing->node->name);
	}
}
