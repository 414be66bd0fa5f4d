/* SPDX-License-Identifier: GPL-2.0 */
/* What the readings of one end of a cable add up to. It never grows, and is what is stored. */
#ifndef IBFABRIC_MODEL_CABLE_LOG_H
#define IBFABRIC_MODEL_CABLE_LOG_H

#include "model/ber.h"
#include "model/fabric.h"
#include "model/module.h"

#define EXCESS_SIZE 96

/* Worst first. */
enum concern { CONCERN_BER, CONCERN_LIGHT, CONCERN_HEAT, CONCERN_WORSENING, NUM_CONCERNS };

/* Its text is clean. */
struct cable_log {
	u64 read_ms;			/* 0: never */
	u64 replaced_ms;		/* when another serial number was first seen */
	char serial[MODULE_TEXT_SIZE], old_serial[MODULE_TEXT_SIZE];
	char light[EXCESS_SIZE], heat[EXCESS_SIZE];	/* outside its limits, when last read */
	u64 light_ms, heat_ms;				/* when that was */
	u64 peer_guid, speed, last_change;		/* of the link, when @total was read */
	u64 lanes;			/* the most that the link has used */
	u64 lacks_effective;		/* the device has no counter of them */
	struct bit_errors total;	/* since the device's counters were cleared */
	/* Differences: the hour that is being filled, and the one before. */
	struct bit_errors recent, previous;
	struct bit_errors best;		/* the hour of the lowest raw BER */
	struct bit_errors burst;	/* the last that was over the limit; it is kept for a day */
	u64 burst_speed;		/* whose limit that was */
	/* A worsening that was seen before an interruption; it is kept until a clean hour. */
	struct bit_errors rose_from, rose_to;
};

/* After a repair, nothing before it counts. */
void cable_log_forget(struct cable_log *log);
/* Begin the differences anew: what was counted since may be of training. Findings stand. */
void cable_log_interrupt(struct cable_log *log);
/* True if it is another module than the last. */
bool cable_log_add_serial(struct cable_log *log, const char *serial);
void cable_log_add_module(struct cable_log *log, const struct port *p, const struct module *m);
/* Has the link stayed as it was, and were the counters left alone, up to this reading? */
bool cable_log_continues(const struct cable_log *log, const struct port *p,
			 const struct bit_errors *total);
void cable_log_add_errors(struct cable_log *log, const struct port *p,
			  const struct bit_errors *total);

/* The latest differences, of an hour or more if there are so many; or empty. */
struct bit_errors cable_log_present(const struct cable_log *log);
bool cable_log_has(const struct cable_log *log, enum concern concern);
bool cable_log_has_any(const struct cable_log *log);
const char *concern_str(const struct cable_log *log, enum concern concern);
u64 concern_age_ms(const struct cable_log *log, enum concern concern);	/* of its reading */
const char *concern_name(enum concern concern);		/* its kind of finding */

#endif
