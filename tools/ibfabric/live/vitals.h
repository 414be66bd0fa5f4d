/* SPDX-License-Identifier: GPL-2.0 */
/* How long NVIDIA's switch chips have run, and how hot they are. */
#ifndef IBFABRIC_LIVE_VITALS_H
#define IBFABRIC_LIVE_VITALS_H

#include "live/live.h"

struct vitals {
	const struct node *node;
	u32 uptime_s;			/* 0: not known */
	double temperature;		/* of the hottest point, in Celsius; or NAN */
	bool unread;			/* what is not known may well be offered */
};

/* Fills those that are in @live's fabric. Failures go into its account. */
void vitals_read(struct live *live, struct vitals *all, size_t count);

#endif
