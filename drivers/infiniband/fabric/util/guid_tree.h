/* SPDX-License-Identifier: GPL-2.0 */
/* Nodes in the order of their GUIDs. A GUID is a cursor that cannot dangle. */
#ifndef IBF_GUID_TREE_H
#define IBF_GUID_TREE_H

#include <linux/rbtree.h>

struct ibf_guid_entry {
	struct rb_node rb;
	u64 guid;
};

/* What @entry is the member "entry" of; NULL if it is NULL. */
#define ibf_guid_owner(ptr, type) ({				\
	struct ibf_guid_entry *__entry = (ptr);			\
								\
	__entry ? container_of(__entry, type, entry) : NULL;	\
})

static inline void ibf_guid_insert(struct rb_root *root, struct ibf_guid_entry *entry, u64 guid)
{
	struct rb_node **link = &root->rb_node, *parent = NULL;

	while (*link) {
		parent = *link;
		link = guid < rb_entry(parent, struct ibf_guid_entry, rb)->guid ?
		       &parent->rb_left : &parent->rb_right;
	}
	entry->guid = guid;
	rb_link_node(&entry->rb, parent, link);
	rb_insert_color(&entry->rb, root);
}

/* The entry with the lowest GUID not below @guid. */
static inline struct ibf_guid_entry *ibf_guid_from(const struct rb_root *root, u64 guid)
{
	struct ibf_guid_entry *best = NULL;
	struct rb_node *rb = root->rb_node;

	while (rb) {
		struct ibf_guid_entry *entry = rb_entry(rb, struct ibf_guid_entry, rb);

		if (entry->guid < guid) {
			rb = rb->rb_right;
		} else {
			best = entry;
			rb = rb->rb_left;
		}
	}
	return best;
}

static inline struct ibf_guid_entry *ibf_guid_find(const struct rb_root *root, u64 guid)
{
	struct ibf_guid_entry *entry = ibf_guid_from(root, guid);

	return entry && entry->guid == guid ? entry : NULL;
}

static inline struct ibf_guid_entry *ibf_guid_next(const struct ibf_guid_entry *entry)
{
	return rb_entry_safe(rb_next(&entry->rb), struct ibf_guid_entry, rb);
}

#endif
