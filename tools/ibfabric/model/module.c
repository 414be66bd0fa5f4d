// SPDX-License-Identifier: GPL-2.0
#include "model/module.h"

const char *module_kind_name(enum module_kind kind)
{
	static const char * const names[] = {
		[MODULE_NONE] = "nothing plugged in",
		[MODULE_PASSIVE_COPPER] = "passive copper",
		[MODULE_ACTIVE_COPPER] = "active copper",
		[MODULE_OPTICAL_CABLE] = "active optical cable",
		[MODULE_TRANSCEIVER] = "optical transceiver",
		[MODULE_CO_PACKAGED] = "co-packaged optics",
	};

	return names[kind];
}

/* Of the lane that is furthest out. */
static const char *excess_str(const struct gauge *g, const char *what, const char *unit)
{
	unsigned int worst = 0;
	float most = 0;
	bool low;

	for (unsigned int i = 0; gauge_has_limits(g) && i < g->count; i++) {
		float excess = MAX(g->low - g->value[i], g->value[i] - g->high);

		if (excess > most) {
			most = excess;
			worst = i;
		}
	}
	if (!most)
		return NULL;
	low = g->value[worst] < g->low;
	return strf("%s %.1f %s%s, %s its limit of %.1f", what, g->value[worst], unit,
		    g->count > 1 ? strf(" on lane %u", worst + 1) : "", low ? "below" : "above",
		    low ? g->low : g->high);
}

const char *module_heat_str(const struct module *m)
{
	return excess_str(&m->temperature, "temperature", "C");
}

/* A weak laser is the cause of the far end's weak light, so it comes first. */
const char *module_light_str(const struct module *m)
{
	return excess_str(&m->tx, "Tx power", "dBm") ?: excess_str(&m->rx, "Rx power", "dBm");
}
