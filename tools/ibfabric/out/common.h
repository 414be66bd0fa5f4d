/* SPDX-License-Identifier: GPL-2.0 */
/* How every command refers to nodes, ports and links. A NULL one is null. */
#ifndef IBFABRIC_OUT_COMMON_H
#define IBFABRIC_OUT_COMMON_H

#include "model/link.h"

/* A device's text, made clean; NULL if it is empty. */
const char *known_str(const char *text);

/* The member "name" has all of it, and the column a switch's short name. */
void print_name(const char *column, u8 type, const char *clean);
/* The members guid, name and type, with columns GUID, NAME and TYPE. */
void print_node_members(const struct node *n);
/* An object of them; the text has only the name. */
void print_node(const char *key, const char *column, const struct node *n);

/*
 * Those of its node, and port, lid, place and panel. The text has the node's name in
 * @column, and fills the first PORT, LID and PLACE to the right of that.
 */
void print_port_members(const char *column, const struct port *p);
/* For JSON only, beside a bare number: the front-panel label of that port. */
void print_panel_label(const char *key, const struct port *p);
void print_port(const char *key, const char *column, const struct port *p);
/* The member peer and the column PEER; the text has @absent if @p has none. */
void print_peer(const struct port *p, const char *absent);

/* For JSON only: an object with the ports node and peer. */
void print_link_ends(const struct port *p);

/* The members width and speed, and the column RATE. */
void print_rate(struct rate rate);
/* What every JSON form of a link has: state, rate, slowness, history. STATE, RATE, TOTAL. */
void print_link_members(const struct port *p, const struct slowness *slow);

void print_counter_names(const char *key, const struct counter_set *set);

#endif
