/* SPDX-License-Identifier: GPL-2.0 */
/* The M_Key, from a file of its own or from OpenSM's. */
#ifndef IBFABRIC_LIVE_M_KEY_H
#define IBFABRIC_LIVE_M_KEY_H

#include "util/util.h"

u64 m_key_load(const char *path);	/* or dies */

#endif
