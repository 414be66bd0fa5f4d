/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every event goes to the ring and to netlink; as many as event_burst allows
 * become uevents. For the fabric's worker.
 */
#ifndef IBF_DELIVER_H
#define IBF_DELIVER_H

#include "export/export.h"

void ibf_event_announce(struct ibf_export *ex, enum ib_fabric_event_type type, u32 nodes_lost);
void ibf_event_deliver(struct ibf_export *ex, struct ibf_news *news);

#endif
