// SPDX-License-Identifier: GPL-2.0
/* Without its history, a fabric may seem well only because its faults were forgotten. */
#include "check/rules.h"

#define STALE_MS (15 * MINUTE_MS)

void check_history(struct check *c)
{
	const struct history *h = &c->fabric->history;

	if (h->trouble)
		finding_add(c->findings, c->fabric, unseen_severity(c), "history_unreadable",
			    "earlier faults are not known: %s", h->trouble);
	else if (h->idle_ms > MAX(STALE_MS, 3 * h->spacing_ms))
		finding_add(c->findings, c->fabric, c->named ? SEV_OK : SEV_WARNING,
			    "history_stale",
			    "nothing was recorded since %s; see 'systemctl status ibfabric-metrics'",
			    since_str(h->last_ms / 1000));
	for (size_t i = 0; i < h->num_missing; i++)
		finding_add(c->findings, NULL, SEV_UNKNOWN, "fabric_missing",
			    "no local port reaches the fabric that %s watched until %s%s",
			    h->missing[i].observer, since_str(h->missing[i].seen_ms / 1000),
			    "; if that is for good, run 'sudo ibfabric record --retire-missing'");
}
