/* SPDX-License-Identifier: GPL-2.0 */
/* A module from the firmware's digest of it, or from its own memory. Both are untrusted. */
#ifndef IBFABRIC_LIVE_MODULES_H
#define IBFABRIC_LIVE_MODULES_H

#include "model/fabric.h"
#include "model/module.h"

/* The parts of a module's memory that were read, at their addresses; the rest is 0. */
struct eeprom {
	u8 page0[256], page3[256];
};

/* False if the bytes make no sense. @p is the port that has the module. */
bool module_from_register(struct module *m, const struct port *p, const u8 *reg);
bool module_from_eeprom(struct module *m, const struct port *p, const struct eeprom *eeprom);

/* From its first and its identifying bytes: which other parts are there to be read? */
bool eeprom_has_monitors(const struct eeprom *eeprom);
bool eeprom_has_limits(const struct eeprom *eeprom);

#endif
