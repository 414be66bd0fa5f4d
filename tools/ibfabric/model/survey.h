/* SPDX-License-Identifier: GPL-2.0 */
/* A plan laid over one fabric: which row has which port. */
#ifndef IBFABRIC_MODEL_SURVEY_H
#define IBFABRIC_MODEL_SURVEY_H

#include "model/mismatch.h"

struct socket {
	const struct plan_row *row;	/* wants a cable here, to a port that was found */
	const struct plan_row *spare;	/* wants none */
	bool doubtful;			/* in a row that is itself at fault */
	bool explained;			/* its cable is as planned, or has its mismatch */
};

struct survey {
	const struct plan *plan;
	const struct fabric *fabric;
	struct socket *sockets;		/* by port_index(), and one more for unseen ports */
	bool *settled;			/* by row: it is met, or has its mismatch */
	struct mismatches *found;
};

/* That of an unseen port is always blank. */
static inline struct socket *socket_of(const struct survey *s, const struct port *p)
{
	struct socket *blank = &s->sockets[s->fabric->num_ports];

	if (node_port(p->node, p->num) == p)
		return &s->sockets[port_index(p)];
	*blank = (struct socket){};
	return blank;
}

static inline bool socket_in_plan(const struct survey *s, const struct port *p)
{
	const struct socket *socket = socket_of(s, p);

	return socket->row || socket->spare || socket->doubtful;
}

static inline bool survey_settled(const struct survey *s, const struct plan_row *row)
{
	return row->fabric != s->fabric || s->settled[row - s->plan->rows];
}

static inline void survey_settle(struct survey *s, const struct plan_row *row)
{
	s->settled[row - s->plan->rows] = true;
}

static inline void survey_explain(struct survey *s, const struct port *cable)
{
	socket_of(s, cable)->explained = true;
	socket_of(s, cable->peer)->explained = true;
}

#endif
