/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a fabric that decides all that is said of a few nodes and their links. It
 * has every switch, but ports and other nodes only within three cables of those.
 */
#ifndef IBFABRIC_SOURCE_PART_H
#define IBFABRIC_SOURCE_PART_H

#include "model/fabric.h"

struct part_request {
	char * const *names;		/* as nodes_select() will get them */
	size_t count;
	bool outages;			/* will be judged, which takes whole hosts */
	/* Adds these ports to the fabric, with counters if they are @near. False if it cannot. */
	bool (*fetch)(const struct ib_fabric_port_id *ids, size_t count, bool near, void *data);
	void *data;
};

/* False if the names are of a kind that only the whole fabric can answer. */
bool part_possible(const struct part_request *request);
/* @f has all its nodes, and no ports. False if it takes all of them: @f is then of no use. */
bool part_load(struct fabric *f, const struct part_request *request);

#endif
