/* SPDX-License-Identifier: GPL-2.0 */
/* Slurm's topology.conf, for its plugin topology/tree. */
#ifndef IBFABRIC_OUT_SLURM_H
#define IBFABRIC_OUT_SLURM_H

#include "model/fabric.h"

void topology_print_slurm(struct fabric *f);

#endif
