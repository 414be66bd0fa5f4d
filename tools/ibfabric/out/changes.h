/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `diff`. */
#ifndef IBFABRIC_OUT_CHANGES_H
#define IBFABRIC_OUT_CHANGES_H

#include "model/compare.h"

void print_changes(const struct fabric *now, const struct changes *changes);

#endif
