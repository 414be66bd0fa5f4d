/* SPDX-License-Identifier: GPL-2.0 */
/* For how long things are kept. The store has the settings, so that all writers agree. */
#ifndef IBFABRIC_STORE_RETENTION_H
#define IBFABRIC_STORE_RETENTION_H

#include "util/util.h"

enum setting { KEEP_RECORDS, KEEP_TRAFFIC, KEEP_EVENTS, MAX_SIZE, NUM_SETTINGS };

const char *setting_name(enum setting setting);		/* keep_records_ms, max_bytes */
u64 setting_get(enum setting setting);
void setting_set(enum setting setting, u64 value);

/* Thins and deletes what is too old, and then what is too much. */
void retention_apply(void);
u64 store_bytes(void);					/* in use */

#endif
