// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "source/headings.h"

#define MAX_HEADING 48

/* What the words of a heading say. */
enum {
	DEVICE	= BIT(0),
	PORT	= BIT(1),
	ADAPTER	= BIT(2),
	RATE	= BIT(3),
	WIDTH	= BIT(4),
	SIDE_A	= BIT(5),
	SIDE_B	= BIT(6),
	END	= BIT(7),	/* side B, unless another word gives a side: "A end" */
	LOOSE	= BIT(8),	/* alone, it stands for a device: "From" */
	HOST	= BIT(9),
	SWITCH	= BIT(10),
	LEAF	= BIT(11),
	SPINE	= BIT(12),
	KNOWN	= BIT(13),
};

#define SIDES	(SIDE_A | SIDE_B)
#define KINDS	(HOST | SWITCH | LEAF | SPINE)

static const struct {
	unsigned int meaning;
	const char *words;
} vocabulary[] = {
	{ DEVICE, "device dev system equipment" },
	{ DEVICE | HOST, "host node server" },
	{ DEVICE | SWITCH, "switch" },
	{ DEVICE | LEAF, "leaf" },
	{ DEVICE | SPINE, "spine core" },
	{ PORT, "port interface intf termination" },
	{ ADAPTER, "hca adapter nic" },
	{ RATE, "rate speed bandwidth" },
	{ WIDTH, "width" },
	{ SIDE_A | LOOSE, "source src from start local near" },
	{ SIDE_B | LOOSE, "destination dest dst to remote far peer target neighbor neighbour" },
	{ SIDE_A, "a 1" },
	{ SIDE_B, "b z 2" },
	{ END | LOOSE, "end" },
	{ LOOSE, "side" },
	{ 0, "name description desc number num no fields ib link data expected gbps gbs" },
};

/* Letters and digits alone, in lower case; empty if there are too many. */
static void squeeze(const char *text, size_t len, char out[MAX_HEADING + 1])
{
	size_t count = 0;

	for (size_t i = 0; i < len && count <= MAX_HEADING; i++) {
		if (text[i] & 0x80 || isalnum(text[i]))
			out[count++] = text[i] & 0x80 ? text[i] : tolower(text[i]);
	}
	out[count <= MAX_HEADING ? count : 0] = '\0';
}

/* 0 unless it is made of known words: "StartDeviceLocation" is no device. */
static unsigned int meaning_of(const char *heading)
{
	unsigned int said[MAX_HEADING + 1] = { KNOWN }, meaning;
	char text[MAX_HEADING + 1];

	squeeze(heading, strlen(heading), text);
	for (size_t at = 0; text[at]; at++) {
		for (size_t i = 0; said[at] && i < ARRAY_SIZE(vocabulary); i++) {
			for (const char *word = vocabulary[i].words; *word;) {
				size_t len = strcspn(word, " ");

				if (!strncmp(text + at, word, len) && !said[at + len])
					said[at + len] = said[at] | vocabulary[i].meaning;
				word += len + !!word[len];
			}
		}
	}
	meaning = said[strlen(text)];
	return meaning & END && !(meaning & SIDES) ? meaning | SIDE_B : meaning;
}

static unsigned int role_of(unsigned int meaning)
{
	static const unsigned int roles[] = { RATE, WIDTH, PORT, ADAPTER, DEVICE };

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (meaning & roles[i])
			return roles[i];
	}
	return meaning & LOOSE && meaning & SIDES ? LOOSE : 0;
}

struct header {
	const struct sheet_row *row;
	unsigned int meaning[MAX_COLUMNS + 1];		/* by column */
};

/* Returns how many columns of one of @roles have a bit of @mask, and takes the first two. */
static unsigned int take_devices(const struct header *h, unsigned int roles, unsigned int mask,
				 struct columns *columns)
{
	unsigned int count = 0;

	for (unsigned int i = 1; i <= h->row->count; i++) {
		if (!(role_of(h->meaning[i]) & roles) || !(h->meaning[i] & mask))
			continue;
		if (count < 2)
			columns->end[count].device = i;
		count++;
	}
	return count;
}

/* By side, else by kind ("Switch port"), else it is of the device to its left. */
static int end_of(const struct header *h, const struct columns *columns, unsigned int column)
{
	static const unsigned int marks[] = { SIDES, KINDS };
	unsigned int own = h->meaning[column] | (h->meaning[column] & ADAPTER ? HOST : 0);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		bool first = own & marks[i] & h->meaning[columns->end[0].device];
		bool second = own & marks[i] & h->meaning[columns->end[1].device];

		if (first != second)
			return second;
	}
	return column > columns->end[1].device;
}

/* Some NDT files have a second StartPort, for the label on the cable. */
static bool take(const struct header *h, unsigned int *slot, unsigned int column)
{
	*slot = *slot ?: column;
	return !strcasecmp(h->row->cell[*slot - 1], h->row->cell[column - 1]);
}

enum headings headings_guess(const struct sheet_row *row, struct columns *columns)
{
	struct header h = { .row = row };
	unsigned int ports = 0;
	bool clear;

	*columns = (struct columns){};
	for (unsigned int i = 1; i <= row->count; i++) {
		h.meaning[i] = meaning_of(row->cell[i - 1]);
		ports += !!(role_of(h.meaning[i]) & (PORT | ADAPTER));
	}
	if (ports < 2 || take_devices(&h, DEVICE | LOOSE, KNOWN, columns) < 2)
		return NO_HEADINGS;
	clear = take_devices(&h, DEVICE, SIDES, columns) == 2 ||
		take_devices(&h, DEVICE | LOOSE, KNOWN, columns) == 2;
	for (unsigned int i = 1; clear && i <= row->count; i++) {
		unsigned int role = role_of(h.meaning[i]);

		if (role == PORT)
			clear = take(&h, &columns->end[end_of(&h, columns, i)].port, i);
		else if (role == ADAPTER)
			clear = take(&h, &columns->end[end_of(&h, columns, i)].adapter, i);
		else if (role == RATE)
			columns->rate = columns->rate ?: i;
		else if (role == WIDTH)
			columns->width = columns->width ?: i;
	}
	for (int i = 0; i < 2; i++)
		clear &= columns->end[i].port || columns->end[i].adapter;
	return clear ? HEADINGS_FOUND : HEADINGS_UNCLEAR;
}

/* The first column from @from on, and then round, that goes by the @len bytes of @name. */
static unsigned int named_column(const struct sheet_row *row, const char *name, size_t len,
				 unsigned int from)
{
	char wanted[MAX_HEADING + 1], heading[MAX_HEADING + 1];
	u64 number;

	squeeze(name, len, wanted);
	if (parse_number(wanted, MAX_COLUMNS, &number))
		return number <= row->count ? number : 0;
	for (unsigned int i = 0; *wanted && i < row->count; i++) {
		const char *cell = row->cell[(from + i) % row->count];

		squeeze(cell, strlen(cell), heading);
		if (!strcmp(heading, wanted))
			return (from + i) % row->count + 1;
	}
	return 0;
}

enum headings headings_named(const struct sheet_row *row, const char *names,
			     struct columns *columns)
{
	unsigned int *slots[] = {
		&columns->end[0].device, &columns->end[0].port,
		&columns->end[1].device, &columns->end[1].port, &columns->rate,
	};

	*columns = (struct columns){};
	for (size_t i = 0; i < ARRAY_SIZE(slots) && *names; i++) {
		size_t len = strcspn(names, ",");

		/* So both ports may be headed "Port". */
		*slots[i] = named_column(row, names, len, i ? *slots[i - 1] : 0);
		if (!*slots[i])
			return NO_HEADINGS;
		for (size_t j = 0; j < i; j++) {
			if (*slots[j] == *slots[i])
				return NO_HEADINGS;
		}
		names += len + !!names[len];
	}
	return HEADINGS_FOUND;
}

bool headings_names_valid(const char *names)
{
	unsigned int count = 0;

	for (const char *s = names; s; s = strchr(s, ',')) {
		s += !!count++;
		if (!*s || *s == ',')
			return false;
	}
	return count == 4 || count == 5;
}

bool headings_only_numbers(const char *names)
{
	return !names[strspn(names, "0123456789, ")];
}
