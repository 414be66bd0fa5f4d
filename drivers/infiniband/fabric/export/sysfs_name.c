// SPDX-License-Identifier: GPL-2.0
/*
 * sysfs warns of a name that is taken, so one tree says beforehand who has which.
 * It is ordered by name and then by rank: however many nodes share a name, its
 * holder and its heir take one search each.
 */
#include <linux/slab.h>

#include "export/sysfs_name.h"

/* No name has an @, so these links can equal neither a name nor each other. */
#define WITH_GUID	"%s@%016llx"
#define LINK_SIZE	(IBF_DESC_SIZE + sizeof("@0123456789abcdef"))

enum rank {
	HOLDS,		/* its link is the plain name */
	WAITS,		/* it was reachable at the last look */
	LOST,
	LEAVES,		/* its node has another name now */
};

struct ibf_claim {
	struct rb_node rb;
	const struct ibf_node_view *node;
	struct kobject *target;
	u8 rank;
	bool linked;
	char name[];
};

static struct ibf_claim *to_claim(struct rb_node *rb)
{
	return rb_entry(rb, struct ibf_claim, rb);
}

static bool is_reachable(const struct ibf_claim *claim)
{
	return claim->node->facts.reachable;
}

static int compare(const struct ibf_claim *claim, const char *name, enum rank rank)
{
	return strcmp(claim->name, name) ?: claim->rank - (int)rank;
}

/* Behind its equals, so that the one who has waited longest is the heir. */
static void insert(struct ibf_export *ex, struct ibf_claim *claim, enum rank rank)
{
	struct rb_node **link = &ex->claims.rb_node, *parent = NULL;

	while (*link) {
		parent = *link;
		link = compare(to_claim(parent), claim->name, rank) > 0 ? &parent->rb_left :
									  &parent->rb_right;
	}
	claim->rank = rank;
	rb_link_node(&claim->rb, parent, link);
	rb_insert_color(&claim->rb, &ex->claims);
}

static void set_rank(struct ibf_export *ex, struct ibf_claim *claim, enum rank rank)
{
	if (claim->rank == rank)
		return;
	rb_erase(&claim->rb, &ex->claims);
	insert(ex, claim, rank);
}

static struct ibf_claim *first(const struct ibf_export *ex, const char *name, enum rank rank)
{
	struct rb_node *rb = ex->claims.rb_node;
	struct ibf_claim *found = NULL;

	while (rb) {
		int order = compare(to_claim(rb), name, rank);

		if (!order)
			found = to_claim(rb);
		rb = order < 0 ? rb->rb_right : rb->rb_left;
	}
	return found;
}

static const char *link_name(const struct ibf_claim *claim, char text[LINK_SIZE])
{
	if (claim->rank == HOLDS)
		return claim->name;
	snprintf(text, LINK_SIZE, WITH_GUID, claim->name, claim->node->facts.info.guid);
	return text;
}

static void unlink_claim(struct ibf_export *ex, struct ibf_claim *claim, enum rank rank)
{
	char text[LINK_SIZE];

	if (claim->linked)
		sysfs_remove_link(ex->names_dir, link_name(claim, text));
	claim->linked = false;
	set_rank(ex, claim, rank);
}

/* Nodes that were lost in one commit have their turns one by one, so a rank may be old. */
static struct ibf_claim *reachable_heir(struct ibf_export *ex, const char *name)
{
	struct ibf_claim *heir;

	while ((heir = first(ex, name, WAITS)) && !is_reachable(heir))
		set_rank(ex, heir, LOST);
	return heir;
}

/* Gives the plain name to whom it is due. After a failure it can be called again. */
static int settle(struct ibf_export *ex, const char *name)
{
	struct ibf_claim *holder = first(ex, name, HOLDS), *heir;
	int ret;

	if (!*name || (holder && is_reachable(holder)))
		return 0;
	heir = reachable_heir(ex, name);
	if (!heir && !holder)
		heir = first(ex, name, LOST);
	if (!heir)
		return 0;

	/* It gets no other link: a glob would find the dead beside their successors. */
	if (holder)
		unlink_claim(ex, holder, LOST);
	ret = sysfs_create_link(ex->names_dir, heir->target, name);
	if (ret)
		return ret;
	unlink_claim(ex, heir, HOLDS);
	heir->linked = true;
	return 0;
}

static int leave(struct ibf_export *ex, struct ibf_claim *claim)
{
	unlink_claim(ex, claim, LEAVES);
	return settle(ex, claim->name);
}

static void free_claim(struct ibf_export *ex, struct ibf_claim *claim)
{
	rb_erase(&claim->rb, &ex->claims);
	kfree(claim);
}

static struct ibf_claim *add_claim(struct ibf_export *ex, const char *name,
				   const struct ibf_node_view *node, struct kobject *target)
{
	size_t size = strlen(name) + 1;
	struct ibf_claim *claim = kzalloc(struct_size(claim, name, size), GFP_KERNEL);

	if (!claim)
		return NULL;
	claim->node = node;
	claim->target = target;
	memcpy(claim->name, name, size);
	insert(ex, claim, WAITS);
	return claim;
}

static int renew(struct ibf_export *ex, struct ibf_claim *claim)
{
	char text[LINK_SIZE];
	int ret;

	if (claim->rank != HOLDS)
		set_rank(ex, claim, is_reachable(claim) ? WAITS : LOST);
	else if (is_reachable(claim))
		return 0;

	ret = settle(ex, claim->name);
	if (ret || claim->linked || !is_reachable(claim))
		return ret;
	ret = sysfs_create_link(ex->names_dir, claim->target, link_name(claim, text));
	claim->linked = !ret;
	return ret;
}

static bool is_for(const struct ibf_claim *claim, const char *name)
{
	return claim && name && !strcmp(claim->name, name);
}

static int claim_one(struct ibf_export *ex, struct ibf_claim **slot, const char *name,
		     const struct ibf_node_view *node, struct kobject *target)
{
	if (*slot && !is_for(*slot, name)) {
		int ret = leave(ex, *slot);

		if (ret)
			return ret;
		free_claim(ex, *slot);
		*slot = NULL;
	}
	if (!name)
		return 0;
	if (!*slot)
		*slot = add_claim(ex, name, node, target);
	return *slot ? renew(ex, *slot) : -ENOMEM;
}

/**
 * ibf_sysfs_claim() - bring the links of a node up to date, and those of its namesakes
 * @ex: the fabric
 * @slots: where the node keeps its claims; NULL at first
 * @names: two that differ, from ibf_desc_word(); NULL for none
 * @node: whether it is reachable decides
 * @target: its directory
 *
 * Return: 0, or an error, after which the next call does the rest.
 */
int ibf_sysfs_claim(struct ibf_export *ex, struct ibf_claim *slots[2], const char * const names[2],
		    const struct ibf_node_view *node, struct kobject *target)
{
	/* A switch's short name may become its whole one, and is still the same claim. */
	if (is_for(slots[0], names[1]) || is_for(slots[1], names[0]))
		swap(slots[0], slots[1]);
	return claim_one(ex, &slots[0], names[0], node, target) ?:
	       claim_one(ex, &slots[1], names[1], node, target);
}

/* Before its target goes. An heir that finds no memory keeps the link that it has. */
void ibf_sysfs_drop_claim(struct ibf_export *ex, struct ibf_claim *claim)
{
	if (!claim)
		return;
	if (ex->closing)
		unlink_claim(ex, claim, LEAVES);
	else
		leave(ex, claim);
	free_claim(ex, claim);
}
