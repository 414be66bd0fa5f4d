/* SPDX-License-Identifier: GPL-2.0 */
/* Following routes while reading only the table blocks and ports that they pass. */
#ifndef IBFABRIC_LIVE_TRACER_H
#define IBFABRIC_LIVE_TRACER_H

#include "live/live.h"
#include "routing/fdb.h"
#include "routing/trace.h"

struct tracer {
	struct live *live;
	struct fdbs *set;
	bool *state_read;		/* by port_index() */
};

void tracer_init(struct tracer *r, struct live *live);
void tracer_free(struct tracer *r);
/* As trace_route(). */
struct trace tracer_follow(struct tracer *r, const struct port *from, const struct port *to,
			   u16 lid);

#endif
