// SPDX-License-Identifier: GPL-2.0
/* Whether what is known of a fabric is whole and fresh. */
#include "check/rules.h"

/* With no timer, data is stale at this age; with one, after three missed passes. */
#define UNTIMED_STALE_MS	(900 * 1000)
#define STALE_SLACK_MS		30000

static void check_fresh(struct check *c, const struct pass *pass, const char *what)
{
	u64 age = age_ms(pass->time_ms ?: c->fabric->start_time_ms), limit = UNTIMED_STALE_MS;

	if (pass->interval_ms)
		limit = 3 * (pass->interval_ms + pass->duration_us / 1000) + STALE_SLACK_MS;
	if (age > limit)
		finding_add(c->findings, c->fabric, SEV_WARNING, "stale",
			    "%s have not been read for %s; try 'sudo ibfabric rescan'", what,
			    duration_str(age));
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
	if (f->status == IB_FABRIC_STATUS_TRUNCATED)
		finding_add(c->findings, f, SEV_WARNING, "truncated",
			    "the fabric goes on past the module's max_ports, or past 63 hops");
	if (!f->file) {
		check_fresh(c, &f->sweep, "link states");
		check_fresh(c, &f->round, "counters");
	}
	return true;
}
