/* SPDX-License-Identifier: GPL-2.0 */
/* One way in which a fabric differs from a plan. */
#ifndef IBFABRIC_MODEL_MISMATCH_H
#define IBFABRIC_MODEL_MISMATCH_H

#include "model/plan.h"

/* In the order of reports. */
enum mismatch_kind {
	PLAN_CONFLICT,		/* two rows have one port */
	PLAN_NAME_AMBIGUOUS,
	PLAN_NAME_UNKNOWN,	/* and a device that the plan lacks is in its place */
	PLAN_PORT_UNKNOWN,
	PLAN_NODE_MISSING,
	PLAN_LINK_MISSING,
	PLAN_LINK_SWAPPED,	/* two cables or more are in each other's ports */
	PLAN_LINK_MOVED,
	PLAN_LINK_NEW,
	PLAN_LINK_RATE,
	NUM_MISMATCH_KINDS
};

/* Take the plug out of @from, and put it into @to. */
struct move {
	const struct port *from, *to;
};

struct mismatch {
	enum mismatch_kind kind;
	const struct plan_row **rows;	/* in their order; none for an extra cable */
	struct move *moves;
	size_t num_rows, num_moves;
	const struct plan_end *end;	/* the one whose name or port is at fault, or NULL */
	const struct port *cable;	/* what is there instead, or NULL */
	bool seen_to_go;		/* by the module, so that check has it already */
};

struct mismatches {
	struct mismatch *list;
	size_t count;
	const struct port **outside;	/* the cables of which the plan says nothing */
	size_t num_outside;
};

/* The result is valid until the next is added. @row may be NULL. */
struct mismatch *mismatch_add(struct mismatches *all, enum mismatch_kind kind,
			      const struct plan_row *row, const struct port *cable);
void mismatch_add_row(struct mismatch *m, const struct plan_row *row);
void mismatches_sort(struct mismatches *all);
void mismatches_free(struct mismatches *all);

const char *mismatch_name(enum mismatch_kind kind);
const char *mismatch_str(const struct mismatch *m);
/* Where to look first; NULL if no port of it was found. */
const struct port *mismatch_port(const struct mismatch *m);

#endif
