/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The directories of nodes and ports. They are plain kobjects, which cost udev
 * nothing. Removing one waits for its readers, and a node is freed only after
 * that, so a directory may point straight to its node.
 */
#ifndef IBF_SYSFS_H
#define IBF_SYSFS_H

#include <linux/kobject.h>

#include "topology.h"

struct ibf_node_dir {
	struct kobject kobj;
	struct ibf_topology *topo;
	struct ibf_node *node;
	struct kobject *ports;
};

struct ibf_port_dir {
	struct kobject kobj;
	struct ibf_topology *topo;
	struct ibf_port *port;
	struct ibf_port *peer;	/* where the link now points; only ever compared */
	u32 counters;		/* those that now have a file */
};

/* sysfs_node.c */
int ibf_sysfs_emit_guid(char *buf, u64 guid);
int ibf_sysfs_add_node(struct ibf_topology *topo, struct ibf_node *node, struct kobject *parent);
void ibf_sysfs_drop_node(struct ibf_node *node);

/* sysfs_port.c */
void ibf_sysfs_counters_init(void);
int ibf_sysfs_add_port(struct ibf_topology *topo, struct ibf_port *port, struct kobject *parent);
int ibf_sysfs_update_port(struct ibf_port *port);
void ibf_sysfs_drop_port(struct ibf_port *port);

#endif
