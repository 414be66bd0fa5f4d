// SPDX-License-Identifier: GPL-2.0
/* What `ibfabric cables` left in the history. It stands until the next reading, or an ack. */
#include "check/rules.h"
#include "model/cable_log.h"
#include "model/place.h"

static void check_concern(struct check *c, enum concern concern, struct group group)
{
	for_each_checked_port(p, c) {
		const struct cable_log *log = p->cable_log;

		/* A link that is down has a finding of its own. */
		if (log && port_linked(p) && cable_log_has(log, concern))
			finding_item(group_finding(c, &group), NULL, p, "%s: %s; read %s ago",
				     link_str(p), concern_str(log, concern),
				     duration_str(concern_age_ms(log, concern)));
	}
	group_end(&group);
}

void check_cables(struct check *c)
{
	static const struct group groups[NUM_CONCERNS] = {
		[CONCERN_BER] = GROUP(SEV_WARNING, "cable_ber", "port",
				      "with a symbol BER above the limit"),
		[CONCERN_LIGHT] = GROUP(SEV_WARNING, "cable_light", "module",
					"with light outside the limits"),
		[CONCERN_HEAT] = GROUP(SEV_WARNING, "cable_heat", "module",
				       "with a temperature outside the limits"),
		/* No limit is published for it. */
		[CONCERN_WORSENING] = GROUP(SEV_OK, "cable_worsening", "port",
					    "with a raw BER far above what it was"),
	};

	for (enum concern concern = 0; concern < NUM_CONCERNS; concern++)
		check_concern(c, concern, groups[concern]);
}
