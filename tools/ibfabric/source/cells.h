/* SPDX-License-Identifier: GPL-2.0 */
/* The values in a snapshot's rows, into the model. */
#ifndef IBFABRIC_SOURCE_CELLS_H
#define IBFABRIC_SOURCE_CELLS_H

#include "model/snapshot.h"
#include "source/walk.h"

/* False if @value cannot be that of the column. */
bool cell_read(const struct snapshot_column *c, struct json_object *value, void *row);

#endif
