// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "live/bytes.h"
#include "live/modules.h"
#include "model/cable.h"
#include "model/names.h"

#define DARK_DBM		(-40)
#define MAX_DBM			8.5	/* a module counts tenths of a microwatt in 16 bits */
#define MAX_DEGREES		125
#define MIN_DEGREES		(-60)
#define LEAST_HEAT_LIMIT	40
#define EEPROM_LANES		4

#define FIRST_COPPER		0x0a	/* of the transmitter's technologies */
#define FIRST_ACTIVE_COPPER	0x0c
#define NOT_SEPARABLE		0x23	/* of the connectors */

/* Units of power: microwatts to the count, or this. */
#define WHOLE_DBM		0

/* Of PDDR's page 3. */
enum { TYPE_ACTIVE = 1, TYPE_SEPARABLE, TYPE_PASSIVE, TYPE_UNPLUGGED, TYPE_FIRST_CPO = 6,
	TYPE_LAST_CPO = 8 };
enum { HAS_TEMPERATURE = BIT(0), HAS_TX = BIT(2), HAS_RX = BIT(3) };

static const struct form {
	const char *name;
	bool cmis;
} forms[] = {
	{ "QSFP28", false }, { "QSFP+", false }, { "SFP", false }, { "QSA", false },
	{ "backplane", false }, { "SFP-DD", true }, { "QSFP-DD", true }, { "QSFP", true },
	{ "OSFP", true }, { "chip to chip", false }, { "DSFP", true }, { "QSFP splitter", false },
};

/* Padding is spaces or NULs, at either end. */
static void take_text(char text[MODULE_TEXT_SIZE], const u8 *at, size_t size)
{
	char raw[MODULE_TEXT_SIZE] = "";

	for (size_t i = 0; i < size; i++)
		raw[i] = at[i] ?: ' ';
	snprintf(text, MODULE_TEXT_SIZE, "%s", clean_str(raw));
}

static unsigned int length_dm(u8 code, bool cmis)
{
	static const unsigned int steps[] = { 1, 10, 100, 1000 };

	return cmis ? (code & 0x3f) * steps[code >> 6] : code * 10U;
}

/* @limits is the high alarm, then the low one. A reading of 0 is how modules say "none". */
static struct gauge heat_gauge(const u8 *value, const u8 *limits)
{
	struct gauge g = {
		.value = { get_signed_be16(value) / 256.0 },
		.high = get_signed_be16(limits) / 256.0,
		.low = get_signed_be16(limits + 2) / 256.0,
		.count = 1,
	};

	if (!get_be16(value) || g.value[0] < MIN_DEGREES || g.value[0] > MAX_DEGREES)
		return (struct gauge){};
	if (g.high < LEAST_HEAT_LIMIT || g.high > MAX_DEGREES || g.low < MIN_DEGREES ||
	    g.low >= LEAST_HEAT_LIMIT)
		g.high = g.low;
	return g;
}

static float dbm(const u8 *at, double unit)
{
	if (unit == WHOLE_DBM)
		return get_signed_be16(at);
	return get_be16(at) ? 10 * log10(get_be16(at) * unit / 1000) : DARK_DBM;
}

static bool possible(float power)
{
	return power >= DARK_DBM - 0.5 && power <= MAX_DBM;
}

/* A link that is up has light: if no lane has, it is not measured, or has just fallen. */
static struct gauge light_gauge(const struct port *p, const u8 *values, unsigned int lanes,
				const u8 *limits, double unit)
{
	struct gauge g = { .high = dbm(limits, unit), .low = dbm(limits + 2, unit) };
	bool any = false;

	if (!possible(g.high) || !possible(g.low))
		g.high = g.low;
	for (; g.count < lanes; g.count++) {
		const u8 *value = values + 2 * g.count;

		g.value[g.count] = dbm(value, unit);
		any |= get_be16(value) && g.value[g.count] > LEAST_LIVE_DBM;
		if (!possible(g.value[g.count]))
			return (struct gauge){};
	}
	return any || (!port_up(p) && gauge_has_limits(&g)) ? g : (struct gauge){};
}

static bool enables(const struct port *p, unsigned int width)
{
	return p->width_supported & p->width_enabled & BIT(width);
}

/* A link gives up a dead lane, which is still its own. A split port enables only its half. */
static unsigned int lanes_of(const struct port *p)
{
	const struct port *far = port_linked(p) ? p->peer : p;
	unsigned int lanes = width_lanes(port_up(p) ? p->width : p->last_width);

	for (unsigned int width = IB_FABRIC_WIDTH_1X; width <= IB_FABRIC_WIDTH_4X; width++) {
		if (enables(p, width) && enables(far, width))
			lanes = MAX(lanes, width_lanes(width));
	}
	return lanes ?: EEPROM_LANES;
}

static bool has_optics(const struct module *m)
{
	return m->kind >= MODULE_OPTICAL_CABLE;
}

static enum module_kind register_kind(unsigned int type, unsigned int technology)
{
	switch (type) {
	case TYPE_ACTIVE:
		return technology >= FIRST_COPPER ? MODULE_ACTIVE_COPPER : MODULE_OPTICAL_CABLE;
	case TYPE_SEPARABLE:
		return MODULE_TRANSCEIVER;
	case TYPE_PASSIVE:
		return technology >= FIRST_ACTIVE_COPPER ? MODULE_ACTIVE_COPPER :
							   MODULE_PASSIVE_COPPER;
	case TYPE_UNPLUGGED:
		return MODULE_NONE;
	case TYPE_FIRST_CPO ... TYPE_LAST_CPO:
		return MODULE_CO_PACKAGED;
	default:
		return MODULE_UNKNOWN;
	}
}

/*
 * Some firmware gives whole dBm though it was asked for microwatts. The receiver's
 * limits tell which: no high one is 40 dBm or more, nor 40 microwatts or less.
 */
static void register_light(struct module *m, const struct port *p, const u8 *reg, u8 monitors)
{
	double unit = get_signed_be16(reg + 144) > -DARK_DBM ? 1 : WHOLE_DBM;
	unsigned int lanes = MIN(lanes_of(p), MAX_LANES);

	if (unit == WHOLE_DBM && get_signed_be16(reg + 146) >= 0)
		return;
	if (monitors & HAS_RX)
		m->rx = light_gauge(p, reg + 88, lanes, reg + 144, unit);
	if (monitors & HAS_TX)
		m->tx = light_gauge(p, reg + 104, lanes, reg + 148, unit);
}

bool module_from_register(struct module *m, const struct port *p, const u8 *reg)
{
	const struct form *form = reg[14] < ARRAY_SIZE(forms) ? &forms[reg[14]] : NULL;
	/* Older firmware does not say which there are. */
	u8 monitors = reg[166] ?: HAS_TEMPERATURE | HAS_TX | HAS_RX;

	*m = (struct module){
		.kind = register_kind(reg[12] >> 4, form && form->cmis ? reg[8] : reg[8] >> 4),
	};
	if (m->kind == MODULE_NONE)
		return true;
	take_text(m->vendor, reg + 28, 16);
	take_text(m->part, reg + 44, 16);
	take_text(m->revision, reg + 60, 4);
	take_text(m->serial, reg + 68, 16);
	/* A garbled serial number would pass for a repair. */
	if (strchr(m->serial, '?') && strchr(m->vendor, '?')) {
		*m = (struct module){};
		return false;
	}
	if (m->kind == MODULE_UNKNOWN)
		return true;
	m->form = form ? form->name : NULL;
	if (get_be32(reg + 64))
		snprintf(m->firmware, sizeof(m->firmware), "%u.%u.%u", reg[64], reg[65],
			 get_be16(reg + 66));
	/* A transceiver knows its reach, and not the length of the fibre. */
	if (form && m->kind < MODULE_TRANSCEIVER)
		m->length_dm = length_dm(reg[13], form->cmis);
	if (m->kind != MODULE_PASSIVE_COPPER && (monitors & HAS_TEMPERATURE))
		m->temperature = heat_gauge(reg + 84, reg + 136);
	if (has_optics(m)) {
		m->wavelength_nm = get_be16(reg + 158);
		register_light(m, p, reg, monitors);
	}
	return true;
}

/* Where SFF-8636 and CMIS keep the same facts. */
struct map {
	u8 vendor, part, revision, serial, length, connector, technology;
	bool cmis;
};

static const struct map sff8636 = { 148, 168, 184, 196, 146, 130, 147, false };
static const struct map cmis = { 129, 148, 164, 166, 202, 203, 212, true };

static const struct identifier {
	u8 code;
	const char *form;
	const struct map *map;
} identifiers[] = {
	{ 0x0c, "QSFP", &sff8636 }, { 0x0d, "QSFP+", &sff8636 }, { 0x11, "QSFP28", &sff8636 },
	{ 0x18, "QSFP-DD", &cmis }, { 0x19, "OSFP", &cmis }, { 0x1e, "QSFP", &cmis },
};

static const struct identifier *identify(const struct eeprom *eeprom)
{
	for (size_t i = 0; i < ARRAY_SIZE(identifiers); i++) {
		if (identifiers[i].code == eeprom->page0[0])
			return &identifiers[i];
	}
	return NULL;
}

static enum module_kind eeprom_kind(const u8 *page, const struct map *map)
{
	unsigned int technology = page[map->technology] >> (map->cmis ? 0 : 4);

	if (technology < FIRST_COPPER)
		return page[map->connector] == NOT_SEPARABLE ? MODULE_OPTICAL_CABLE :
							       MODULE_TRANSCEIVER;
	return technology < FIRST_ACTIVE_COPPER ? MODULE_PASSIVE_COPPER : MODULE_ACTIVE_COPPER;
}

/* CMIS keeps its monitors on a page that this way cannot reach. */
bool eeprom_has_monitors(const struct eeprom *eeprom)
{
	const struct identifier *id = identify(eeprom);

	return id && !id->map->cmis && eeprom_kind(eeprom->page0, id->map) != MODULE_PASSIVE_COPPER;
}

/* Memory that is flat gives page 0 for any page. */
bool eeprom_has_limits(const struct eeprom *eeprom)
{
	return eeprom_has_monitors(eeprom) && !(eeprom->page0[2] & BIT(2));
}

static bool sums_to(const u8 *page, unsigned int first, unsigned int checksum)
{
	u8 sum = 0;

	while (first < checksum)
		sum += page[first++];
	return sum == page[checksum];
}

bool module_from_eeprom(struct module *m, const struct port *p, const struct eeprom *eeprom)
{
	const struct identifier *id = identify(eeprom);
	const struct map *map = id ? id->map : NULL;
	const u8 *page = eeprom->page0;

	*m = (struct module){};
	if (!id || !(map->cmis ? sums_to(page, 128, 222) :
				 sums_to(page, 128, 191) && sums_to(page, 192, 223)))
		return false;
	m->kind = eeprom_kind(page, map);
	m->form = id->form;
	take_text(m->vendor, page + map->vendor, 16);
	take_text(m->part, page + map->part, 16);
	take_text(m->revision, page + map->revision, 2);
	take_text(m->serial, page + map->serial, 16);
	if (m->kind < MODULE_TRANSCEIVER)
		m->length_dm = length_dm(page[map->length], map->cmis);
	if (!eeprom_has_monitors(eeprom))
		return true;
	m->temperature = heat_gauge(page + 22, eeprom->page3 + 128);
	/* Of a port with a part of the module, it is not known which lanes it has. */
	if (has_optics(m) && lanes_of(p) == EEPROM_LANES && !may_have_half_a_cable(p)) {
		m->rx = light_gauge(p, page + 34, EEPROM_LANES, eeprom->page3 + 176, 0.1);
		m->tx = light_gauge(p, page + 50, EEPROM_LANES, eeprom->page3 + 192, 0.1);
	}
	return true;
}
