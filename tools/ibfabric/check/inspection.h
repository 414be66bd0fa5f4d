/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules of `check --design` share. */
#ifndef IBFABRIC_CHECK_INSPECTION_H
#define IBFABRIC_CHECK_INSPECTION_H

#include "check/replug.h"
#include "check/rule.h"
#include "model/design.h"

/*
 * A cable is called wrong only while it is up, since the module remembers one
 * that was taken away. One that is down is not called missing: it is link_down.
 */
struct inspection {
	struct check *c;
	const struct design *design;
	struct replug *replugs;
	/* By node_index(): a switch's cables to a wrong tier, which may be uplinks astray. */
	unsigned int *strays;
	/* What seems to be missing may only be out of sight. */
	bool partial;
};

/* In this order: each leaves alone what those before it have explained. */
void check_rails(struct inspection *s);
void check_tiers(struct inspection *s);
void check_uplinks(struct inspection *s);

#endif
