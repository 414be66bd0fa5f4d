/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How hosts are cabled to leaves. A leaf group is the leaves that one set of hosts
 * shares, and a rail is the leaves, one in each group, of their like adapters.
 */
#ifndef IBFABRIC_MODEL_RAILS_H
#define IBFABRIC_MODEL_RAILS_H

#include "model/hosts.h"
#include "model/tiers.h"

/* A model has this many times the hosts of a copy. */
#define MODEL_RATIO	3

/* The hosts that have the same adapters, each on the same switch. */
struct wiring {
	const struct host *host;	/* the first by name */
	size_t count;
	size_t with_adapters;		/* hosts that have the same, on any switches */
	/* The far commoner wiring of which this one is a flawed or partial copy; or NULL. */
	const struct wiring *model;
	/* The first switch of its leaf group, which is a spine for hosts on no leaf. */
	const struct node *group;
};

struct rails {
	const struct hosts *hosts;
	struct wiring **wirings;	/* the commonest first */
	size_t num_wirings;
	struct wiring **wiring_of;	/* by a host's index */
	/* By a leaf's node_index(): the first leaf of its group, and its rail from 1; or 0. */
	const struct node **group;
	unsigned int *rail;
	unsigned int count;		/* of rails */
	/* A host with the commonest set of several adapters, or NULL; and how many have it. */
	const struct host *usual;
	size_t num_usual;
	/* Too many hosts differ from their neighbours for any to be wrong. There are no rails. */
	bool irregular;
};

static inline const struct wiring *wiring_of(const struct rails *r, const struct host *h)
{
	return r->wiring_of[h - r->hosts->list];
}

static inline const struct node *switch_of(const struct port *host_port)
{
	return host_port->peer->node;
}

static inline bool has_most_of(const struct host *part, const struct host *whole)
{
	return part->num_ports * 2 > whole->num_ports;
}

struct rails rails_find(const struct tiers *t, const struct hosts *hosts);
void rails_free(struct rails *r);

/* The port of @h with the name and number that @p has on another host; or NULL. */
const struct port *like_port(const struct host *h, const struct port *p);
/* It has most of the usual adapters, but not all, and is on fewer switches than is usual. */
bool lacks_leaf(const struct rails *r, const struct host *h);

#endif
