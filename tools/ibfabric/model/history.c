// SPDX-License-Identifier: GPL-2.0
#include "model/history.h"

const struct gap_kind_info gap_kinds[NUM_GAP_KINDS] = {
	[GAP_UNWATCHED] = { "unwatched", "the fabric was not watched" },
	[GAP_UNRECORDED] = { "unrecorded", "not recorded, so counters are known only as a sum" },
	[GAP_EVENTS] = { "events_lost", "events are no longer remembered" },
	[GAP_CLOCK] = { "clock_stepped", "the clock stepped over this time" },
	[GAP_NOT_KEPT] = { "not_kept", "before the oldest record" },
	[GAP_TRAFFIC] = { "no_traffic", "no traffic is kept" },
};
