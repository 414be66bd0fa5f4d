/* SPDX-License-Identifier: GPL-2.0 */
/* The outages of each link that point at its cable, and not at a reboot or a power cycle. */
#ifndef IBFABRIC_MODEL_OUTAGES_H
#define IBFABRIC_MODEL_OUTAGES_H

#include "model/fabric.h"

struct outages {
	u32 last_12h, last_24h, all;
};

/* A port's outages of which only totals are known. */
struct untold {
	u32 with_switch, others;
};

/* Those that @e tells of, unless a switch was lost. */
u32 outages_in(const struct event *e);
/* Takes from the .others of each port, by port_index(), as many as reboots can explain. */
void outages_let_off_reboots(const struct fabric *f, struct untold *untold);

/* A malloc()ed array by port_index(), filled at both ends. Needs LOAD_EVENTS. */
struct outages *fabric_outages(const struct fabric *f);
/*
 * Likewise, for links that are active again: their outages of the last @ms. Those of a host
 * that reboots count here. NULL if there were none.
 */
u32 *fabric_bounces(const struct fabric *f, u64 ms);
/* Often enough for a finding. */
bool outages_flapping(const struct outages *o);
/* Where a link's outages are shown. One that never stays up may have no known far end. */
bool outages_listed(const struct port *p, const struct outages *o);
/* A link that went down once and stayed there is merely down. */
bool link_flapped(const struct port *p, const struct outages *o);

#endif
