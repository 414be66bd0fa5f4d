/* SPDX-License-Identifier: GPL-2.0 */
/* What the store adds to a fabric, beside nodes, cables and events. */
#ifndef IBFABRIC_MODEL_HISTORY_H
#define IBFABRIC_MODEL_HISTORY_H

#include "model/counter.h"
#include "util/when.h"

/* Records that are further apart than this leave a gap. */
#define LONGEST_INTERVAL_MS	(5 * MINUTE_MS + 30000)

/* What a port's counters gained between two readings that were recorded. */
struct interval {
	u64 to_ms, span_ms;
	u64 age_ms;			/* of its end, whatever the wall clock has done since */
	u64 gain[NUM_COUNTERS];
};

/* These numbers are stored. */
enum gap_kind {
	GAP_UNWATCHED,		/* no module, or no local port */
	GAP_UNRECORDED,		/* events are whole, but counters are known only as a sum */
	GAP_EVENTS,		/* the ring wrapped */
	GAP_CLOCK,		/* the clock stepped over this time, forward or back */
	GAP_NOT_KEPT,		/* before the oldest record */
	GAP_TRAFFIC,		/* no traffic is kept */
	NUM_GAP_KINDS
};

struct gap_kind_info {
	const char *name, *text;
};

extern const struct gap_kind_info gap_kinds[NUM_GAP_KINDS];

struct record_gap {
	struct period period;
	enum gap_kind kind;
};

/* One that was recorded, and that no local port is on. */
struct missing_fabric {
	char observer[80];		/* mlx5_1:1; clean */
	u64 seen_ms;
};

/* These numbers are stored. An ack excuses all that came before it, and mutes nothing. */
enum excuse_kind { EXCUSE_MUTE, EXCUSE_ACK };

struct excuse {
	u64 guid;			/* of a node */
	struct period period;
	char *reason;			/* clean */
	enum excuse_kind kind;
	u8 port;			/* 0: all */
};

/* All 0 where there is no store. */
struct history {
	u64 id;				/* in the store; 0: it was never recorded */
	u64 first_ms, last_ms;		/* its records */
	u64 idle_ms, spacing_ms;	/* watched without a record: now, and before the last */
	struct period period;		/* to be judged; with to_ms 0, the last day */
	struct record_gap *gaps;	/* of that period */
	struct missing_fabric *missing;
	struct excuse *excuses;		/* by GUID; see excuse.h */
	size_t num_gaps, num_missing, num_excuses;
	struct timeline *timeline;	/* of that period; NULL: no LOAD_TIMELINE */
	char *trouble;			/* why the store cannot be read; clean */
};

#endif
