/* SPDX-License-Identifier: GPL-2.0 */
/* Times for which an operator has said that a link's outages and errors do not count. */
#ifndef IBFABRIC_MODEL_EXCUSE_H
#define IBFABRIC_MODEL_EXCUSE_H

#include "model/fabric.h"

static inline bool excuse_mutes_now(const struct excuse *e)
{
	return e->kind == EXCUSE_MUTE && e->period.from_ms <= now_ms() &&
	       now_ms() < e->period.to_ms;
}

#define for_each_excuse(e, f) \
	for (const struct excuse *e = (f)->history.excuses; \
	     e && e < (f)->history.excuses + (f)->history.num_excuses; e++)

/* Does an outage that began at @e->time_ms not count at @p, which is one end of its link? */
bool outage_excused(const struct port *p, const struct event *e);
/* Nor do the errors that @p counted in between? */
bool errors_excused(const struct port *p, u64 from_ms, u64 to_ms);
/* For any part of that time. */
bool link_was_muted(const struct port *p, u64 from_ms, u64 to_ms);
/* When its link was last acknowledged; or 0. */
u64 port_acked_ms(const struct port *p);

#endif
