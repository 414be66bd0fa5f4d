/* SPDX-License-Identifier: GPL-2.0 */
/* A cabling plan: a row for each cable, with the names and ports of its ends. */
#ifndef IBFABRIC_MODEL_PLAN_H
#define IBFABRIC_MODEL_PLAN_H

#include "model/plan_rate.h"

/* Why an end has no port in the fabric. */
enum end_fault { END_FOUND, END_ABSENT, END_AMBIGUOUS, END_BAD_PORT };

struct plan_end {
	char *device, *label;		/* as written, but clean; NULL at a spare port's far end */

	/* The rest is from plan_locate(). */
	enum end_fault fault;
	const struct node *node;	/* with END_ABSENT, a lost one or NULL */
	const struct node *rival;	/* with END_AMBIGUOUS */
	const struct port *port;	/* with END_FOUND */
	struct port *unseen;		/* stands in for an adapter's port that the fabric lacks */
	char *subject;			/* with a fault: the name that was looked for */
};

struct plan_row {
	unsigned int number;
	struct plan_end end[2];
	struct plan_rate rate;
	const struct fabric *fabric;	/* from plan_locate() */
};

struct plan {
	struct plan *next;
	const char *file;
	struct plan_row *rows;
	size_t count;
};

#define for_each_row(row, plan) \
	for (struct plan_row *row = (plan)->rows; row && row < (plan)->rows + (plan)->count; row++)

/* It names one port, which is to stay empty. */
static inline bool row_is_spare(const struct plan_row *row)
{
	return !row->end[1].device;
}

/* Both ends were found, and a link joins them. */
static inline bool row_is_cabled(const struct plan_row *row)
{
	const struct port *p = row->end[0].port;

	return p && port_linked(p) && p->peer == row->end[1].port;
}

/* Give each row the fabric that fits it best, and its ports there. Returns that of most rows. */
const struct fabric *plan_locate(struct plan *plan, struct fabric *list);
void plans_free(struct plan *list);

#endif
