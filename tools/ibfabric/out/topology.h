/* SPDX-License-Identifier: GPL-2.0 */
/* Writing ibnetdiscover's format, and the picture. */
#ifndef IBFABRIC_TOPOLOGY_H
#define IBFABRIC_TOPOLOGY_H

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

enum dot_hosts { DOT_HOSTS_AUTO, DOT_HOSTS_ALL, DOT_HOSTS_FOLDED };

void topology_print_dot(struct fabric *f, enum dot_hosts hosts);
/* Text for the inside of a quoted Graphviz string; short-lived. */
const char *dot_str(const char *clean);

#endif
