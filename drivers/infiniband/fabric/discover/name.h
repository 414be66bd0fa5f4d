/* SPDX-License-Identifier: GPL-2.0 */
/* A host sets its description well after its link is up. What a node is called meanwhile. */
#ifndef IBF_NAME_H
#define IBF_NAME_H

#include "discover/queue.h"

const char *ibf_kept_desc(const struct ibf_node *node);
bool ibf_awaits_name(const struct ibf_node *node);
void ibf_name_watch(struct ibf_sweep *sweep, struct ibf_node *node);

static inline const char *ibf_node_name(const struct ibf_node *node)
{
	return ibf_kept_desc(node) ?: node->extra.desc;
}

static inline bool ibf_desc_was_read(const struct ibf_node *node)
{
	return node->extra.known & ibf_smp_bit(IBF_SMP(NODE_DESC));
}

#endif
