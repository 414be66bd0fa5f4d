// SPDX-License-Identifier: GPL-2.0
/* Seeded random fabrics, and random changes to them. */
#include <linux/module.h>

#include "rig.h"

static unsigned int first_seed = 1;
module_param(first_seed, uint, 0444);
MODULE_PARM_DESC(first_seed, "The seed at which each property begins");

static unsigned int seeds = 4;
module_param(seeds, uint, 0444);
MODULE_PARM_DESC(seeds, "How many seeds each property tries");

void random_first(struct rig *rig)
{
	rig_reset(rig, first_seed);
}

bool random_more(struct rig *rig)
{
	return rig->seed - first_seed < seeds;
}

void random_next(struct rig *rig)
{
	rig_reset(rig, rig->seed + 1);
}

struct fake_port *random_port(struct rig *rig)
{
	struct fake_node *node = rig->fake.nodes[rig_below(rig, rig->fake.nr_nodes)];

	return &node->ports[1 + rig_below(rig, node->num_ports)];
}

/* Mostly a switch's. NULL if none turns up. */
static struct fake_port *free_port(struct rig *rig, const struct fake_port *but)
{
	unsigned int tries;

	for (tries = 0; tries < 20; tries++) {
		struct fake_port *port = random_port(rig);

		if (!port->peer && port != but && (fake_is_switch(port->node) || tries > 8))
			return port;
	}
	return NULL;
}

/* Between QDR and FDR10, PortInfo shows no change: only the first rate may be one of them. */
static void set_random_rate(struct rig *rig, struct fake_port *port, bool first)
{
	static const u8 speeds[] = {
		IB_FABRIC_SPEED_FDR10, IB_FABRIC_SPEED_SDR, IB_FABRIC_SPEED_DDR,
		IB_FABRIC_SPEED_FDR, IB_FABRIC_SPEED_EDR,
	};
	bool no_fdr10 = !first || port->node->device_id != FAKE_MELLANOX;
	u8 width = IB_FABRIC_WIDTH_1X + rig_below(rig, 3);
	u8 speed = speeds[no_fdr10 + rig_below(rig, ARRAY_SIZE(speeds) - no_fdr10)];

	fake_retrain(port, width, speed);
	/* The end that had no errors need not count it. */
	port->peer->recoveries -= rig_one_in(rig, 2);
}

static void add_nodes(struct rig *rig, unsigned int nr, u8 type, u8 least_ports, u8 more_ports)
{
	while (nr--) {
		u8 num_ports = least_ports + rig_below(rig, more_ports);
		struct fake_node *node = rig_add(rig, type, num_ports);

		/* GUIDs must not follow the order of discovery. */
		node->guid += (u64)rig_below(rig, 256) << 24;
		node->slow = rig->seed % 2 && nr % 2;
		node->old_sma = rig_one_in(rig, 8);
		node->pma_caps2 = rig_one_in(rig, 2) ? BIT(1) : 0;
	}
}

/*
 * Any port may be cabled to any other, which gives loops, parallel links,
 * self-cables, islands and hosts back to back. Returns a port to look from,
 * which is on a switch if @switched.
 */
struct fake_port *random_fabric(struct rig *rig, bool switched)
{
	bool mellanox = rig_one_in(rig, 2);
	struct fake_port *root, *port, *far;
	struct fake_node *node;
	unsigned int i;

	rig->window = 1 + rig_below(rig, RIG_MAX_WINDOW);
	add_nodes(rig, 1, IB_FABRIC_NODE_CA, 1, 2);
	add_nodes(rig, 1 + rig_below(rig, 7), IB_FABRIC_NODE_SWITCH, 3, 5);
	add_nodes(rig, rig_below(rig, 7), IB_FABRIC_NODE_CA, 1, 3);
	add_nodes(rig, rig_below(rig, 2), IB_FABRIC_NODE_ROUTER, 1, 2);

	root = &rig->fake.nodes[0]->ports[rig->fake.nodes[0]->num_ports];
	far = switched || !rig_one_in(rig, 12) ? root : random_port(rig);
	fake_plug(root, far == root ? &rig->fake.nodes[1]->ports[2] : far, ACTIVE);

	fake_for_each_node(node, &rig->fake, i)
		if (mellanox)
			node->device_id = FAKE_MELLANOX;
	for (i = rig->fake.nr_nodes; i--;) {
		fake_for_each_port(port, rig->fake.nodes[i]) {
			far = port->peer || rig_one_in(rig, 3) ? NULL : free_port(rig, port);
			if (!far)
				continue;
			fake_plug(port, far, rig_one_in(rig, 12) ? INIT : ACTIVE);
			if (rig_one_in(rig, 3))
				set_random_rate(rig, port, true);
			/* Some cables are there to be plugged in later. */
			if (rig_one_in(rig, 8))
				fake_pull(port);
		}
	}
	return root;
}

static bool change_link(struct rig *rig, struct fake_port *port, unsigned int kinds)
{
	struct fake_port *far = port->peer;

	if (port == rig->fake.root || far == rig->fake.root)
		return false;

	if (far && port->state != ACTIVE && (kinds & CHANGE_PLUG) && rig_one_in(rig, 2)) {
		fake_activate(port);
	} else if (far && (kinds & CHANGE_RATE) && rig_one_in(rig, 4)) {
		set_random_rate(rig, port, false);
	} else if (far && (kinds & CHANGE_PULL)) {
		fake_pull(port);
	} else if (!far && (kinds & CHANGE_PLUG)) {
		if (kinds & CHANGE_RECABLE)
			far = free_port(rig, port);
		else if (port->last_peer && port->last_peer->last_peer == port)
			far = port->last_peer;
		if (!far)
			return false;
		fake_plug(port, far, rig_one_in(rig, 5) ? INIT : ACTIVE);
	} else {
		return false;
	}

	pr_debug("change: %s:%u %s:%u is in state %u\n", port->node->desc, port->num,
		 far->node->desc, far->num, port->state);
	if (kinds & CHANGE_TRAPS) {
		rig_trap(rig, port->node);
		rig_trap(rig, far->node);
	}
	return true;
}

/* Changes one link, or all those of one node, but never the local port's. */
void random_change(struct rig *rig, unsigned int kinds)
{
	struct fake_port *port = random_port(rig);
	struct fake_node *node = port->node;
	unsigned int tries = 20;

	if (rig_one_in(rig, 5)) {
		if ((kinds & CHANGE_PULL) && (kinds & CHANGE_PLUG))
			kinds &= rig_one_in(rig, 2) ? ~CHANGE_PULL : ~CHANGE_PLUG;
		fake_for_each_port(port, node)
			change_link(rig, port, kinds);
	} else {
		while (!change_link(rig, port, kinds) && --tries)
			port = random_port(rig);
	}
	fake_survey(&rig->fake);
}
