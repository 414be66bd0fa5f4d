/* SPDX-License-Identifier: GPL-2.0 */
/* What readers are to be shown, derived from the nodes that changed. */
#ifndef IBF_DERIVE_H
#define IBF_DERIVE_H

#include "discover/commit.h"

void ibf_derive(struct ibf_topology *topo);
void ibf_derive_node_facts(struct ibf_topology *topo, struct ibf_node *node, time64_t unix_s,
			   struct ibf_node_facts *facts);

#endif
