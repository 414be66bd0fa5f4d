/* SPDX-License-Identifier: GPL-2.0 */
/* A link's rate as people write it: 4X NDR, NDR, HDR100, 400G. */
#ifndef IBFABRIC_MODEL_PLAN_RATE_H
#define IBFABRIC_MODEL_PLAN_RATE_H

#include "model/link.h"

/* What is not said is 0. */
struct plan_rate {
	u8 width, speed;
	u32 mbps;
};

bool plan_rate_parse(const char *text, struct plan_rate *rate);
/* True also if the link's rate is not known. */
bool plan_rate_met(struct plan_rate planned, struct rate rate);
const char *plan_rate_str(struct plan_rate rate);

#endif
