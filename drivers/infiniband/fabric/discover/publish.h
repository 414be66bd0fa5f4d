/* SPDX-License-Identifier: GPL-2.0 */
/* The one way by which a status, an observer, a node or a port reaches readers. */
#ifndef IBF_PUBLISH_H
#define IBF_PUBLISH_H

#include "discover/commit.h"

void ibf_publish(struct ibf_topology *topo, const struct ibf_summary *summary,
		 struct ibf_commit *commit);
void ibf_stage_observer(struct ibf_topology *topo, const struct ibf_observer *observer);
void ibf_rename_observer(struct ibf_topology *topo, u32 ibdev_index, const char *name);

#endif
