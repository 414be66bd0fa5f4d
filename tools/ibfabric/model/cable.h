/* SPDX-License-Identifier: GPL-2.0 */
/* A cable as the devices at its ends tell of it. */
#ifndef IBFABRIC_MODEL_CABLE_H
#define IBFABRIC_MODEL_CABLE_H

#include "model/cable_log.h"
#include "model/lookup.h"

/* Text is clean and malloc()ed, and NULL if it is not known. */
struct cable_end {
	const struct port *port;	/* NULL: the far end of a port that has none */
	const char *unread;		/* why facts are missing, if not for lack of an offer */
	bool has_module;
	struct module module;
	char *fec;
	char *status;			/* why the link is not up, or not well */
	char *last_down;		/* why it last fell */
	struct bit_errors total;	/* since the counters were cleared */
	struct bit_errors unjudged;	/* since the last reading, if that was interrupted */
	/* Older firmware counts no effective errors: its own ratio, or NAN. Else 0. */
	double stated_effective;
	struct cable_log log;
};

struct cable {
	struct cable_end end[2];
	bool named;			/* so it is shown even if the cage is empty */
};

struct cables {
	struct cable *list;
	size_t count;
};

#define for_each_cable(c, all) \
	for (struct cable *c = (all)->list; c && c < (all)->list + (all)->count; c++)
#define for_each_end(e, c) \
	for (__typeof__(&(c)->end[0]) e = (c)->end; e < (c)->end + 2 && e->port; e++)

/* Each cable that the set touches, and each of its ports that may hold one; all if it is empty. */
struct cables cables_select(struct fabric *list, const struct node_set *set);
void cables_drop_absent(struct cables *all);	/* once they are read */
/* @now is loaded after the reading. A falling link has errors and is dark, whatever its cable. */
void cables_discard_changed(struct cables *all, struct fabric *now);
void cables_sort(struct cables *all);		/* worst first */
void cables_free(struct cables *all);

/* A port that was not named, and in which neither a link nor a module was seen. */
bool cable_is_absent(const struct cable *c);
/* HDR100 and NDR200 adapters use two lanes, though they may enable four. */
bool may_have_half_a_cable(const struct port *p);
/* Add the readings to the logs of its ends. */
void cable_update_logs(struct cable *c);
/* From differences if there are any, else since the counters were cleared; or empty. */
struct bit_errors cable_end_errors(const struct cable_end *e);
double cable_end_ber(const struct cable_end *e, enum ber_kind kind);	/* or NAN */
const struct cable_end *cable_worse_end(const struct cable *c, enum ber_kind kind);
bool cable_at_fault(const struct cable *c);	/* outside a limit, and not muted */
/* From a register, or else the coarser word of PortInfoExtended; or NULL. */
const char *cable_fec_str(const struct cable *c);

#endif
