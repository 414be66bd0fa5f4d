// SPDX-License-Identifier: GPL-2.0
/* Whether what is known of a fabric is whole and fresh. */
#include "check/rules.h"

static bool check_fresh(struct check *c, const struct pass *pass, const char *what)
{
	u64 age = pass_stale_ms(c->fabric, pass);

	if (age)
		finding_add(c->findings, c->fabric, unseen_severity(c), "stale",
			    "%s have not been read for %s; try 'sudo ibfabric rescan'", what,
			    duration_str(age));
	return !age;
}

bool check_view(struct check *c)
{
	const struct fabric *f = c->fabric;

	if (f->status == IB_FABRIC_STATUS_OFFLINE) {
		finding_add(c->findings, f, SEV_UNKNOWN, "offline",
			    "no local port reaches the fabric; check with 'ibstat'");
		return false;
	}
	if (f->status == IB_FABRIC_STATUS_STARTING) {
		finding_add(c->findings, f, SEV_UNKNOWN, "starting",
			    "the first sweep is still running; try again in a moment");
		return false;
	}
	if (f->status == IB_FABRIC_STATUS_TRUNCATED && !c->named)
		check_truncated(c);
	/* No host is to be drained for what may be over. */
	if (!check_fresh(c, &f->sweep, "link states") && c->named)
		return false;
	check_fresh(c, &f->round, "counters");
	return true;
}
