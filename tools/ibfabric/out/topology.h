/* SPDX-License-Identifier: GPL-2.0 */
/* Writing ibnetdiscover's formats. */
#ifndef IBFABRIC_OUT_TOPOLOGY_H
#define IBFABRIC_OUT_TOPOLOGY_H

#include "model/fabric.h"

/* What `ibnetdiscover -g` adds to a node's record. Any member may be NULL. */
struct record_extras {
	const char *after_sysimgguid;	/* at the end of that line */
	const char *after_guid;		/* at the end of the switchguid, caguid or rtguid line */
	const char *after_header;	/* at the end of the Switch, Ca or Rt line */
	/* For "[ext N]" after a port's bracket, at either end; 0 for none. */
	unsigned int (*ext_port)(const struct port *p);
};

/* The comment lines that start a file. */
void topology_print_header(const struct fabric *f);
/* An empty line and the record of a reachable node. @extras may be NULL. */
void topology_print_node(const struct node *n, const struct record_extras *extras);
/* Its lines of ibnetdiscover -l and -p. */
void topology_print_list_line(const struct node *n);
void topology_print_port_lines(const struct node *n);

#endif
