/* SPDX-License-Identifier: GPL-2.0 */
/* The small fabric that most cases start from. */
#ifndef TREE_H
#define TREE_H

#include "rig.h"

/*
 * Leaf l has hosts 2l and 2l + 1 on ports 1 and 2, and port l + 1 of spine s on
 * port s + 3. Port 5 of a leaf and port 3 of a spine are free. Host 0 observes.
 */
struct tree {
	struct fake_node *leaf[2], *spine[2], *host[4];
};

#define P(node, num)	(&(node)->ports[num])

static inline struct fake_node *add_behind(struct rig *rig, struct fake_port *port, u8 type,
					   u8 num_ports)
{
	struct fake_node *node = rig_add(rig, type, num_ports);

	fake_plug(port, P(node, 1), ACTIVE);
	return node;
}

static inline struct tree tree_build(struct rig *rig)
{
	struct tree t;
	unsigned int i;

	for (i = 0; i < 2; i++)
		t.leaf[i] = rig_add(rig, IB_FABRIC_NODE_SWITCH, 5);
	for (i = 0; i < 2; i++) {
		t.spine[i] = add_behind(rig, P(t.leaf[0], i + 3), IB_FABRIC_NODE_SWITCH, 3);
		fake_plug(P(t.leaf[1], i + 3), P(t.spine[i], 2), ACTIVE);
	}
	for (i = 0; i < 4; i++)
		t.host[i] = add_behind(rig, P(t.leaf[i / 2], i % 2 + 1), IB_FABRIC_NODE_CA, 1);
	return t;
}

static inline struct tree tree_discover(struct rig *rig)
{
	struct tree t = tree_build(rig);

	rig_discover(rig, P(t.host[0], 1));
	verify_healthy(rig);
	return t;
}

static inline const struct ibf_port_facts *facts_of(struct rig *rig, const struct fake_port *port)
{
	return &rig_port(rig, port)->view.facts;
}

#endif
