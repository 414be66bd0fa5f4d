// SPDX-License-Identifier: GPL-2.0
#include "live/bytes.h"
#include "live/questions.h"

#define ATTR_GENERAL_INFO	0x0017
#define ATTR_ACCESS_REGISTER	0x0051
#define ATTR_SMP_GENERAL_INFO	0xff17
#define ATTR_CABLE_INFO		0xff60

#define PPCNT			0x5008
#define PLIB			0x500a
#define PDDR			0x5031
#define MTMP			0x900a

/* Bytes of a request's data, by their place in the register. */
#define R(byte)			(REGISTER_OFFSET + (byte))
#define R_PORT			R(1)
#define R_PORT_KIND		R(2)
#define R_GROUP			R(3)	/* of PPCNT */
#define R_UNIT			R(4)	/* of PDDR */
#define R_PAGE			R(7)	/* of PDDR */

#define KIND_INFINIBAND		0x40
#define GROUP_MASK		0x3f
#define UNIT_MICROWATTS		0x20

#define STATUS_BUSY		BIT(0)
#define STATUS_REDIRECT		BIT(1)
#define FIRST_BUS_TROUBLE	8	/* in the upper byte, of a module's memory */

#define CAPABILITIES_AT		128
#define CAP_ACCESS_REGISTER	BIT(20)
#define SMP_CAP_CABLE_INFO	BIT(6)

#define PORT_REGISTER(subject, id, ...) \
	{ subject, ATTR_ACCESS_REGISTER, id, .by_lid = true, .of_port = true, \
	  .request = { __VA_ARGS__ } }
#define EEPROM(page, address, length) \
	{ "modules", ATTR_CABLE_INFO, .of_port = true, \
	  .request = { 0x50, page, 0, address, 0, 0, 0, length } }

static const struct {
	const char *subject;
	u16 attr, modifier;
	bool by_lid, of_port;
	u8 request[REQUEST_SIZE];
} questions[] = {
	[ASK_GENERAL_INFO] = { "devices", ATTR_GENERAL_INFO, .by_lid = true },
	[ASK_CHIP_TEMPERATURE] = { "temperatures", ATTR_ACCESS_REGISTER, MTMP, .by_lid = true },
	[ASK_PORT_NUMBER] = PORT_REGISTER("port numbers", PLIB, 0),
	[ASK_MODULE] = PORT_REGISTER("modules", PDDR, [R_UNIT] = UNIT_MICROWATTS, [R_PAGE] = 3),
	[ASK_FEC] = PORT_REGISTER("FEC", PDDR, [R_PAGE] = 0),
	[ASK_STATUS] = PORT_REGISTER("link states", PDDR, [R_PAGE] = 1),
	[ASK_LAST_DOWN] = PORT_REGISTER("outages", PDDR, [R_PAGE] = 6),
	[ASK_BIT_ERRORS] = PORT_REGISTER("bit errors", PPCNT, [R_GROUP] = 0x16),

	[ASK_SMP_CAPABILITIES] = { "devices", ATTR_SMP_GENERAL_INFO, .modifier = 4 },
	/* The latched flags are bytes 3 to 21. */
	[ASK_EEPROM_HEAD] = EEPROM(0, 0, 3),
	[ASK_EEPROM_VENDOR] = EEPROM(0, 128, 48),
	[ASK_EEPROM_SERIAL] = EEPROM(0, 176, 48),
	[ASK_EEPROM_MONITORS] = EEPROM(0, 22, 36),
	[ASK_EEPROM_HEAT_LIMITS] = EEPROM(3, 128, 4),
	[ASK_EEPROM_LIGHT_LIMITS] = EEPROM(3, 176, 20),
};

static_assert(ARRAY_SIZE(questions) == NUM_QUESTIONS, "a question lacks its row");

/* An adapter has one local port for each address, however many planes that has. */
static unsigned int adapter_port(const struct port *p)
{
	const struct port *first = p->node->ports;

	while (!ports_one_address(first, p))
		first++;
	return first->num;
}

struct smp_read question_read(enum question question, const struct port *p, unsigned int local,
			      u8 *data)
{
	struct smp_read read = {
		.port = p,
		.data = data,
		.attr = questions[question].attr,
		.first = questions[question].modifier,
		.count = 1,
		.by_lid = questions[question].by_lid,
	};

	memcpy(read.request, questions[question].request, REQUEST_SIZE);
	if (!questions[question].of_port)
		return read;
	if (!read.by_lid) {
		read.first = p->num;
	} else if (local || !node_is_switch(p->node)) {
		read.request[R_PORT] = local ?: adapter_port(p);
	} else {
		read.request[R_PORT] = p->num;
		read.request[R_PORT_KIND] = KIND_INFINIBAND;
	}
	return read;
}

const char *question_subject(enum question question)
{
	return questions[question].subject;
}

bool question_answered(const struct smp_read *read)
{
	if (read->attr == ATTR_ACCESS_REGISTER && read->first == PDDR)
		return read->data[R_PAGE] == read->request[R_PAGE];
	if (read->attr == ATTR_ACCESS_REGISTER && read->first == PPCNT)
		return (read->data[R_GROUP] & GROUP_MASK) == read->request[R_GROUP];
	return true;
}

bool question_not_offered(const struct smp_read *read)
{
	unsigned int status = read->status;

	if (read->result != SMP_REFUSED || (status & (STATUS_BUSY | STATUS_REDIRECT)))
		return false;
	return status && status >> 8 < FIRST_BUS_TROUBLE;
}

struct eeprom_part question_part(enum question question)
{
	const u8 *request = questions[question].request;

	return (struct eeprom_part){ request[1], request[3], request[7] };
}

bool offers_registers(const u8 *data)
{
	return get_be32(data + CAPABILITIES_AT) & CAP_ACCESS_REGISTER;
}

bool offers_eeprom(const u8 *data)
{
	return get_be32(data) & SMP_CAP_CABLE_INFO;
}
