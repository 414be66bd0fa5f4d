/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBFABRIC_STORE_TRAFFIC_H
#define IBFABRIC_STORE_TRAFFIC_H

#include "util/util.h"

/* Turns records from before that time into five-minute means and peaks. */
void traffic_thin(u64 fabric, u64 before_clock_ms);

#endif
