/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the devices about their cables. */
#ifndef IBFABRIC_LIVE_CABLES_H
#define IBFABRIC_LIVE_CABLES_H

#include "live/live.h"
#include "model/cable.h"

/* Fills the ends of those that are in @live's fabric. Failures go into its account. */
void cables_read(struct live *live, struct cables *all);

#endif
