// SPDX-License-Identifier: GPL-2.0
#include "check/trouble.h"
#include "model/link.h"

struct trouble find_trouble(const struct fabric *f)
{
	struct trouble t = {};

	for_each_node(n, f)
		t.lost += !n->reachable;
	for_each_fabric_port(p, f) {
		enum slow_cause slow;

		if (!link_listed(p))
			continue;
		if (link_state(p) == IB_FABRIC_PORT_DOWN)
			t.down++;
		else if (link_state(p) == IB_FABRIC_PORT_UNKNOWN)
			t.unknown++;
		else if (p->conflict_guid)
			t.conflict++;
		else if (link_broken(p))
			t.silent++;
		else if (link_state(p) != IB_FABRIC_PORT_ACTIVE)
			t.inactive++;
		slow = link_slowness(p).cause;
		if (slow == SLOW_HALF_RATE)
			t.half_rate++;
		else if (slow != SLOW_NOT)
			t.slow++;
	}
	return t;
}
