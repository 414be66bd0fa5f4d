/* SPDX-License-Identifier: GPL-2.0 */
/* Requests and replies as they were on the wire. */
#ifndef IBFABRIC_OUT_MADS_H
#define IBFABRIC_OUT_MADS_H

#include "live/smp.h"

smp_watch_fn print_mad;

#endif
