/* SPDX-License-Identifier: GPL-2.0 */
/* Judgements on a link, which is given by either of its ports. */
#ifndef IBFABRIC_MODEL_LINK_H
#define IBFABRIC_MODEL_LINK_H

#include "model/fabric.h"

struct rate {
	u8 width, speed;
};

/* A port that stands for a link in lists: one end of each, or one that nothing answers. */
bool link_listed(const struct port *p);
/* The worse of what its ends say. */
unsigned int link_state(const struct port *p);
/* The port is up, but nothing answers behind it. */
bool link_silent(const struct port *p);
/* Down, silent, or out of sight, though it was cabled once. */
bool link_broken(const struct port *p);
/* If not, what ails the link is part of the loss of a node. */
bool link_ends_reachable(const struct port *p);
u64 link_last_change(const struct port *p);
u32 link_down_count(const struct port *p);
/* The slower of what its ends say. */
struct rate link_rate(const struct port *p);

enum slow_cause {
	SLOW_NOT,
	SLOW_DEGRADED,		/* below what both ends support and enable */
	SLOW_HALF_RATE,		/* the same, but as HDR100 or NDR200 cards may be by design */
	SLOW_CONFIGURED,	/* an end has not enabled what both support */
	SLOW_SIBLINGS,		/* as fast as it can be, but like links are faster */
	NUM_SLOW_CAUSES
};

struct slowness {
	enum slow_cause cause;
	struct rate expected;
	bool below_siblings;	/* whatever the cause */
	bool planes_lost;	/* of its cable; told only of the first plane that is up */
};

/* The commonest rate of like links at either end of a cable, present or past; 0 if none. */
struct rate siblings_rate(const struct port *p, const struct port *peer);
struct slowness link_slowness(const struct port *p);
bool link_lost_planes(const struct port *p);	/* as slowness.planes_lost */
const char *slow_cause_name(enum slow_cause cause);
const char *slowness_str(const struct port *p, const struct slowness *slow);

#endif
