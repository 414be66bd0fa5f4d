// SPDX-License-Identifier: GPL-2.0
#include "check/kinds.h"

#define LINE_WIDTH 78

/* tests/tool/test_check_options.py holds this against the rules. */
static const char * const kinds[] = {
	"best_rate_unknown",
	"cable_ber",
	"cable_heat",
	"cable_in_tier",
	"cable_light",
	"cable_skips_tier",
	"cable_to_self",
	"cable_worsening",
	"counters_limited",
	"counters_pending",
	"counters_unreadable",
	"counters_unsent",
	"credit_loop",
	"design",
	"dump_incomplete",
	"duplicate_guid",
	"duplicate_lid",
	"errors",
	"errors_rising",
	"fabric_missing",
	"hcas_missing",
	"history_stale",
	"history_unreadable",
	"host_on_spine",
	"lids_changing",
	"link_degraded",
	"link_down",
	"link_flapping",
	"link_half_rate",
	"link_limited",
	"link_slow",
	"link_stuck",
	"mcast_loop",
	"mcast_no_table",
	"mcast_one_way",
	"mcast_pieces",
	"mcast_port_down",
	"mixed_firmware",
	"muted",
	"no_pattern",
	"no_sm",
	"node_lost",
	"node_replaced",
	"node_silent",
	"offline",
	"out_of_sight",
	"oversubscription",
	"partial",
	"plan_partial",
	"ports_unread",
	"rail_crossed",
	"rate_unknown",
	"route_above_top",
	"route_bad_port",
	"route_loop",
	"route_no_entry",
	"route_not_linear",
	"route_port_down",
	"route_unknown_peer",
	"route_wrong_end",
	"routing_incomplete",
	"saturated",
	"sm_master_silent",
	"sm_no_master",
	"sm_several_masters",
	"stale",
	"starting",
	"switch_lost",
	"truncated",
	"unexpected",
	"unknown_host",
	"unnamed",
	"uplink_crossed",
	"uplinks_uneven",
	"wait_saturated",
};

bool kind_exists(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(kinds[i], name))
			return true;
	}
	return false;
}

const char *kinds_str(void)
{
	size_t column = LINE_WIDTH;
	const char *text = "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		bool full = column + strlen(kinds[i]) >= LINE_WIDTH;

		column = (full ? 2 : column + 1) + strlen(kinds[i]);
		text = strf("%s%s%s", text, full ? "\n  " : " ", kinds[i]);
	}
	return text;
}
