/* SPDX-License-Identifier: GPL-2.0 */
/* Who may send next: the sweep, the round, the inspection, or a query that waits for a retry. */
#ifndef IBF_DISPATCH_H
#define IBF_DISPATCH_H

#include "discover/inspect.h"
#include "discover/round.h"
#include "discover/sweep.h"
#include "wire/transport.h"

struct ibf_dispatch {
	struct ibf_transport *transport;
	struct ibf_sweep *sweep;
	struct ibf_round *round;
	struct ibf_inspection *inspection;
	unsigned int turn[IBF_LANES];	/* the source that each lane last asked */
};

void ibf_dispatch(struct ibf_dispatch *d);

#endif
