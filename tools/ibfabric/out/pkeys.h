/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `pkeys`: of the partition @only, or with 0 of all. */
#ifndef IBFABRIC_OUT_PKEYS_H
#define IBFABRIC_OUT_PKEYS_H

#include "live/smp.h"

void print_pkey_tables(const struct smp_read *reads, size_t count, u16 only);
void print_partitions(const struct smp_read *reads, size_t num_reads, u16 only);

#endif
