/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that is ever asked of NVIDIA's devices beyond the standard. In these registers
 * a Get can clear counters or a module's latched flags, so a request is made
 * from this list and a port's number, and from nothing else.
 */
#ifndef IBFABRIC_LIVE_QUESTIONS_H
#define IBFABRIC_LIVE_QUESTIONS_H

#include "live/smp.h"

#define VENDOR_NVIDIA		0x2c9
#define REGISTER_OFFSET		4	/* in a reply's data */
#define REGISTER_SIZE		(VENDOR_DATA_SIZE - REGISTER_OFFSET)
#define EEPROM_OFFSET		16	/* likewise */

enum question {
	/* Of the vendor class, by LID. */
	ASK_GENERAL_INFO,
	ASK_CHIP_TEMPERATURE,
	ASK_PORT_NUMBER,
	ASK_MODULE,
	ASK_FEC,
	ASK_STATUS,
	ASK_LAST_DOWN,
	ASK_BIT_ERRORS,
	/* SMPs, for devices that lack those registers. */
	ASK_SMP_CAPABILITIES,
	ASK_EEPROM_HEAD,
	ASK_EEPROM_VENDOR,
	ASK_EEPROM_SERIAL,
	ASK_EEPROM_MONITORS,
	ASK_EEPROM_HEAT_LIMITS,
	ASK_EEPROM_LIGHT_LIMITS,
	NUM_QUESTIONS
};

/* @data has VENDOR_DATA_SIZE bytes. @local is the chip's own number for @p, or 0. */
struct smp_read question_read(enum question question, const struct port *p, unsigned int local,
			      u8 *data);
const char *question_subject(enum question question);	/* for the progress line */
/* False if a good reply is of another page than was asked for. */
bool question_answered(const struct smp_read *read);
/* Is a failure the device's word that it has no such thing? */
bool question_not_offered(const struct smp_read *read);

struct eeprom_part {
	u8 page, address, length;
};

struct eeprom_part question_part(enum question question);	/* of ASK_EEPROM_* */

/* From the replies to ASK_GENERAL_INFO and ASK_SMP_CAPABILITIES. */
bool offers_registers(const u8 *data);
bool offers_eeprom(const u8 *data);

#endif
