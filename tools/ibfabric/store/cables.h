/* SPDX-License-Identifier: GPL-2.0 */
/* The log of each cable's ends. The store must be open. */
#ifndef IBFABRIC_STORE_CABLES_H
#define IBFABRIC_STORE_CABLES_H

#include "model/cable.h"

/* Gives the ports of @list the logs that hold a concern. After the excuses are merged. */
void cable_logs_merge(struct fabric *list);
/* The others, which no verdict needs. */
void cable_logs_merge_healthy(struct fabric *list);
/* Gives each end its stored log, with the present readings added. */
void cables_recall(struct cables *all);
/* Likewise, and stores the result. */
void cables_save(struct cables *all);
/* Would store_write() be allowed? */
bool store_may_write(void);

#endif
