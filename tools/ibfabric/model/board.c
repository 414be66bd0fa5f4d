// SPDX-License-Identifier: GPL-2.0
#include "model/board.h"

/* How a spine model is wired: ports are dealt to the far boards in equal runs. */
struct spine_model {
	u16 device_id;
	const char *name;
	u8 ports;		/* of a spine chip, on the backplane */
	u8 per_line;		/* of those, to one line slot */
	u8 line_chips;
	u8 per_spine;		/* ports of a line chip to one spine slot */
	u8 spine_chips;
};

#define SPINE_4700_DOUBLE	0x5a5d
#define SPINE_4200		0x5a60
#define LINE_8			0x5a0d
#define LINE_2024		0x5a38
#define LINE_4018		0x5a5b

static const struct spine_model spine_models[] = {
	{ 0x5a0b,		"ISR9096", 24, 6, 2, 3, 1 },
	{ 0x5a33,		"ISR9096", 24, 6, 2, 3, 1 },
	{ 0x5a40,		"ISR2004", 24, 6, 2, 3, 1 },
	{ 0x5a08,		"ISR9288", 24, 2, 2, 3, 3 },
	{ 0x5a32,		"ISR9288", 24, 2, 2, 3, 3 },
	{ 0x5a37,		"ISR2012", 24, 2, 2, 3, 3 },
	{ 0x5a5c,		"ISR4700", 36, 2, 1, 2, 1 },
	{ SPINE_4700_DOUBLE,	"ISR4700", 18, 1, 1, 2, 2 },
	{ SPINE_4200,		"ISR4200", 36, 4, 1, 4, 1 },
};

static const struct spine_model *spine_model(const struct node *n)
{
	for (size_t i = 0; i < ARRAY_SIZE(spine_models); i++)
		if (spine_models[i].device_id == n->device_id)
			return &spine_models[i];
	return NULL;
}

enum board_kind voltaire_kind(const struct node *n)
{
	if (n->vendor_id != VENDOR_VOLTAIRE)
		return BOARD_OTHER;
	switch (n->device_id) {
	case 0x5a00:
	case 0x5a01:
		return BOARD_ROUTER;
	case 0x5a09:
	case 0x5a34:
	case 0x5a42:
	case LINE_8:
	case LINE_2024:
	case LINE_4018:
		return BOARD_LINE;
	}
	return spine_model(n) ? BOARD_SPINE : BOARD_OTHER;
}

bool voltaire_backplane(const struct port *p)
{
	switch (voltaire_kind(p->node)) {
	case BOARD_SPINE:
		return p->num && p->num <= spine_model(p->node)->ports;
	case BOARD_LINE:
		return p->num && p->num <= (p->node->device_id == LINE_4018 ? 18 : 12);
	case BOARD_ROUTER:
		return p->num;
	default:
		return false;
	}
}

static bool locate_spine(struct board *b, const struct spine_model *m, unsigned int line_port)
{
	unsigned int i = line_port - 1;

	if (m->device_id == SPINE_4200) {
		/* Line ports 5 and 6 lead to no slot. */
		if (line_port == 5 || line_port == 6)
			return false;
		if (line_port > 6)
			i -= 2;
	}
	b->slot = i / m->per_spine + 1;
	b->chip = m->device_id == SPINE_4700_DOUBLE ? 2 - i % 2 : i % m->spine_chips + 1;
	return true;
}

/* A router board holds three modules, each behind another spine port or spine chip. */
static unsigned int router_module(const struct spine_model *m, const struct port *spine)
{
	static const u8 by_guid[] = { 2, 3, 2, 1 };

	if (m->spine_chips == 3)
		return by_guid[spine->node->guid % 4];
	return 3 - (spine->num - 1) % 3;
}

bool voltaire_locate(struct board *b, const struct port *far)
{
	enum board_kind kind = voltaire_kind(b->node);
	const struct spine_model *m = spine_model(kind == BOARD_SPINE ? b->node : far->node);
	unsigned int i = far->num - 1;

	if (kind == BOARD_SPINE) {
		if (voltaire_kind(far->node) != BOARD_LINE || !locate_spine(b, m, far->num))
			return false;
	} else {
		if (voltaire_kind(far->node) != BOARD_SPINE)
			return false;
		b->slot = i / m->per_line + 1;
		b->chip = kind == BOARD_ROUTER ? router_module(m, far) :
			  i % m->per_line / (m->per_line / m->line_chips) + 1;
	}
	b->kind = kind;
	snprintf(b->model, sizeof(b->model), "%s", m->name);
	return true;
}

static unsigned int voltaire_panel_port(const struct board *b, unsigned int port)
{
	static const u8 sockets_4x[] = { 6, 5, 4, 18, 17, 16, 1, 2, 3, 13, 14, 15 };
	static const u8 sockets_12x[] = { 2, 6, 1, 5 };
	u16 device = b->node->device_id;
	bool second = b->chip == 2;

	if (device == SPINE_4700_DOUBLE || device == LINE_4018) {
		if (port < 19 || port > 36)
			return 0;
		return device == LINE_4018 ? port - 18 : (port - 19) / 3 + (second ? 1 : 7);
	}
	if (b->kind != BOARD_LINE || port < 13 || port > 24)
		return 0;
	if (device == LINE_2024)
		return second ? port - 12 : port;
	if (device == LINE_8)
		return sockets_12x[(port - 13) / 3] + (second ? 2 : 0);
	return sockets_4x[port - 13] + (second ? 6 : 0);
}

unsigned int board_panel_port(const struct board *b, unsigned int port)
{
	if (b->straight_panel)
		return port <= 18 ? port : 0;
	if (b->slot && voltaire_kind(b->node) != BOARD_OTHER)
		return voltaire_panel_port(b, port);
	return 0;
}

static bool set_slot(struct board *b, char letter, const char *digits)
{
	b->kind = letter == 'L' ? BOARD_LINE : BOARD_SPINE;
	b->slot = atoi(digits);
	return b->slot;
}

/* MF0;host:model/L07/U1, with :board allowed after the slot; MF0;host:model/U1 has no slots. */
static bool parse_mellanox(struct board *b, const char *desc)
{
	char letter[2], digits[4];
	int used = 0;

	if (sscanf(desc, "MF0;%64[^:]:%64[^/]/%n", b->host, b->model, &used) != 2 || !used)
		return false;
	desc += used;
	if (sscanf(desc, "%1[LS]%3[0-9]", letter, digits) == 2) {
		desc = strchr(desc, '/');
		if (!desc || !set_slot(b, *letter, digits))
			return false;
		desc++;
	}
	if (sscanf(desc, "U%3[0-9]", digits) != 1)
		return false;
	b->chip = atoi(digits);
	/* Later line boards have several chips, or two ports to a cage. */
	b->straight_panel = b->kind == BOARD_LINE &&
			    (b->node->device_id == DEVICE_INFINISCALE4 ||
			     !strncmp(b->model, "SX", 2));
	return true;
}

/* "QLogic 12800-180 GUID=0x... L112" or "S201A"; "SilverStorm 9120 GUID=0x... Leaf 1, Chip A" */
static bool parse_qlogic(struct board *b, const char *desc)
{
	char vendor[17], model[33], guid[17], letter[2], digits[4], chip[2] = "";
	int used = 0;

	if (sscanf(desc, "%16s %32s GUID=0x%16[0-9a-fA-F] %n", vendor, model, guid, &used) != 3 ||
	    !used)
		return false;
	desc += used;
	if (sscanf(desc, "%1[LS]%3[0-9]%1[A-D]", letter, digits, chip) >= 2)
		b->straight_panel = *letter == 'L' && !*chip && b->node->num_ports == 36;
	else if (sscanf(desc, "%1[LS]%*[a-z] %3[0-9], Chip %1[A-D]", letter, digits, chip) < 2)
		return false;
	b->chip = *chip ? *chip - 'A' + 1 : 1;
	b->key = strtoull(guid, NULL, 16);
	snprintf(b->model, sizeof(b->model), "%s %s", vendor, model);
	return b->key && set_slot(b, *letter, digits);
}

bool board_parse(struct board *b, const char *desc)
{
	struct board parsed = *b;

	if (!(strncmp(desc, "MF0;", 4) ? parse_qlogic : parse_mellanox)(&parsed, desc))
		return false;
	*b = parsed;
	return true;
}

static const struct {
	const char *name, *slot_letter;
} kinds[] = {
	[BOARD_SPINE] = { "spine", "S" },
	[BOARD_LINE] = { "line", "L" },
	[BOARD_ROUTER] = { "router", "L" },	/* they sit in line slots */
	[BOARD_OTHER] = { "other", "" },
};

static_assert(ARRAY_SIZE(kinds) == NUM_BOARD_KINDS, "a kind of board lacks its row");

const char *board_kind_name(enum board_kind kind)
{
	return kinds[kind].name;
}

const char *board_slot_str(const struct board *b)
{
	/* Router boards sit in line slots. */
	static const char * const letters[] = { "S", "L", "L", "" };

	return b->slot ? strf("%s%02u", letters[b->kind], b->slot) : NULL;
}
