/* SPDX-License-Identifier: GPL-2.0 */
/* Following unicast tables: one route, or all of them. Nothing here sends a query. */
#ifndef IBFABRIC_ROUTING_TRACE_H
#define IBFABRIC_ROUTING_TRACE_H

#include "routing/credit.h"
#include "routing/fdb.h"

enum trace_end {
	TRACE_ARRIVED,
	TRACE_NO_LID,		/* the destination has none */
	TRACE_NO_ENTRY,
	TRACE_ABOVE_TOP,
	TRACE_BAD_PORT,		/* the entry names a port that the switch lacks */
	TRACE_PORT_DOWN,	/* or otherwise not ACTIVE */
	TRACE_LOOP,
	TRACE_WRONG_END,
	TRACE_UNREAD,
	TRACE_UNKNOWN_PEER,
	TRACE_NOT_LINEAR,
	NUM_TRACE_ENDS
};

/* Where a packet stops. */
struct stop {
	enum trace_end end;
	const struct node *node;	/* the last one to decide */
	unsigned int port;		/* the port that it chose, if any */
};

struct trace {
	const struct port **hops;	/* malloc()ed: the exit port of each link crossed */
	size_t count;
	struct stop stop;
};

/* Called before the table of @t is consulted for @lid, so that it can be read just in time. */
typedef void trace_fetch_fn(void *context, struct fdb *t, u16 lid);

/* From the end port @from to @lid, which is one of @to's. @fetch may be NULL. */
struct trace trace_route(const struct fdbs *set, const struct port *from, const struct port *to,
			 u16 lid, trace_fetch_fn *fetch, void *context);
/* The first hop with the lowest data rate; NULL if none has a known one. */
const struct port *trace_narrowest(const struct trace *trace);

/* An end that is neither this nor TRACE_ARRIVED is one that could not be followed. */
bool trace_broken(enum trace_end end);

const char *trace_end_name(enum trace_end end);
const char *stop_str(const struct stop *stop);	/* leaf1 has no entry */

/* One place where routes stop short, however many lead there. */
struct dead_end {
	struct stop stop;
	u32 lids;			/* how many are lost there */
	u16 first_lid, last_lid;
	bool between_hosts;		/* on the way from a switch with hosts to a host */
};

/*
 * Follow every LID in use from every switch. Returns a malloc()ed array, by end and node.
 * @deps, unless NULL, gets the routes between hosts. Those between switches carry too
 * little to fill a buffer, and close a cycle in most fat trees.
 */
struct dead_end *trace_all(const struct fdbs *set, const struct port **owners,
			   struct dependencies *deps, size_t *count);

#endif
