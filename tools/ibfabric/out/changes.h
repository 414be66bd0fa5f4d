/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `diff`. */
#ifndef IBFABRIC_OUT_CHANGES_H
#define IBFABRIC_OUT_CHANGES_H

#include "model/compare.h"
#include "model/mismatch.h"

void print_changes(const struct fabric *now, const struct changes *changes);

/* A plan may span fabrics. @home has most of it; @outside counts the cables beyond it. */
void print_mismatches_begin(const struct fabric *home);
void print_mismatches(const struct fabric *f, const struct mismatches *found);
void print_mismatches_end(size_t outside);

#endif
