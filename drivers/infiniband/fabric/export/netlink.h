/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The generic netlink family. Between two calls a dump holds no lock and no
 * reference, only numbers, so a slow reader delays nobody.
 */
#ifndef IBF_NETLINK_H
#define IBF_NETLINK_H

#include "export/export.h"

int ibf_netlink_init(void (*loaded)(bool changed));
void ibf_netlink_exit(void);
void ibf_netlink_notify(struct ibf_export *ex, const struct ibf_event *event);

#endif
