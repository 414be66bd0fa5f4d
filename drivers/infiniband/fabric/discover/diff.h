/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events compare what is known now with what was last known, so nothing is
 * ever concluded from silence. Ports hold the old picture in their views, and
 * the new one in their staged facts.
 */
#ifndef IBF_DIFF_H
#define IBF_DIFF_H

#include "discover/commit.h"

void ibf_diff(struct ibf_topology *topo, struct ibf_commit *commit);

#endif
