/* SPDX-License-Identifier: GPL-2.0 */
/* What is plugged into a port: the end of a cable, or a transceiver. */
#ifndef IBFABRIC_MODEL_MODULE_H
#define IBFABRIC_MODEL_MODULE_H

#include "util/util.h"

#define MAX_LANES		8
#define MODULE_TEXT_SIZE	17
#define LEAST_LIVE_DBM		(-25)	/* no receiver works on less */

enum module_kind {
	MODULE_UNKNOWN,
	MODULE_NONE,		/* the cage is empty */
	MODULE_PASSIVE_COPPER,
	MODULE_ACTIVE_COPPER,
	MODULE_OPTICAL_CABLE,
	MODULE_TRANSCEIVER,
	MODULE_CO_PACKAGED,
};

/* A monitor with the module's own alarm limits. It is not offered if it has no values. */
struct gauge {
	float value[MAX_LANES];
	float low, high;
	unsigned int count;
};

/* Its text is clean. A fact that is not known is 0. */
struct module {
	enum module_kind kind;
	const char *form;		/* OSFP */
	char vendor[MODULE_TEXT_SIZE], part[MODULE_TEXT_SIZE], revision[MODULE_TEXT_SIZE];
	char serial[MODULE_TEXT_SIZE], firmware[MODULE_TEXT_SIZE];
	unsigned int length_dm, wavelength_nm;
	struct gauge temperature;	/* degrees Celsius */
	struct gauge rx, tx;		/* dBm */
};

const char *module_kind_name(enum module_kind kind);	/* NULL if unknown */

static inline bool gauge_has_limits(const struct gauge *g)
{
	return g->low < g->high;
}

/* What is outside its limits, in words; or NULL. */
const char *module_heat_str(const struct module *m);
const char *module_light_str(const struct module *m);

#endif
