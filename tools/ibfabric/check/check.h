/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict: every rule, on every fabric. */
#ifndef IBFABRIC_CHECK_CHECK_H
#define IBFABRIC_CHECK_CHECK_H

#include "check/findings.h"
#include "model/errors.h"
#include "model/lookup.h"
#include "model/plan.h"

/* Any member may be 0. */
struct check_options {
	const struct fabric *expected;		/* a list; each is held against its fabric */
	const struct baseline *baseline;
	const struct node_set *named;		/* judge only these; goes only with @baseline */
	struct plan *plans;			/* a list; their rows get located */
	bool routing;				/* sends queries, along the ports' routes */
	bool design;
};

/* The fabrics need their gains and events. The findings come worst first. */
struct findings *check_fabrics(struct fabric *list, const struct check_options *options);

#endif
