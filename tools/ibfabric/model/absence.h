/* SPDX-License-Identifier: GPL-2.0 */
/* When a switch, a whole host or the fabric was away, by the module's events. */
#ifndef IBFABRIC_MODEL_ABSENCE_H
#define IBFABRIC_MODEL_ABSENCE_H

#include "model/fabric.h"

struct absences;

/* A malloc()ed array by node_index(): one such index for all adapters of a host. */
size_t *fabric_boxes(const struct fabric *f);

struct absences *absences_find(const struct fabric *f);
void absences_free(struct absences *a);
/* Was @n away at some time in between? */
bool absences_known(const struct absences *a, const struct node *n, u64 from_ms, u64 to_ms);
/* Or may it have been, while the fabric was offline? */
bool absences_overlap(const struct absences *a, const struct node *n, u64 from_ms, u64 to_ms);

#endif
