/* SPDX-License-Identifier: GPL-2.0 */
/* All that is known of a cable: as text for a ticket, or as JSON. */
#ifndef IBFABRIC_OUT_CABLE_H
#define IBFABRIC_OUT_CABLE_H

#include "model/cable.h"

void print_tickets(const struct cables *all);

/* What stands for a fact that @e lacks. */
static inline const char *lack_text(const struct cable_end *e)
{
	return e->unread ? "not read" : "not offered";
}

const char *end_ber_str(const struct cable_end *e, enum ber_kind kind);	/* it must have bits */
const char *end_concern_str(const struct cable_end *e, enum concern concern);	/* or NULL */
/* Such as "replaced by (a time); it was MT1234"; or NULL. */
const char *replaced_str(const struct cable_end *e);

#endif
