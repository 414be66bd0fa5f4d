// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "source/portlist.h"
#include "source/scan.h"

#define BETWEEN_NAMES "' - '"

/* "SW 1 7 0x0002c90300a1b2c3": type, LID, port and port GUID. Returns the type, or 0. */
static u8 take_end(char **s, struct end *end)
{
	for (u8 type = IB_FABRIC_NODE_CA; type <= IB_FABRIC_NODE_ROUTER; type++) {
		u64 lid, num, guid;
		char *at = *s;

		if (!take(&at, node_type_abbrev(type)) || !take_number(&at, 10, UINT16_MAX, &lid) ||
		    !take_number(&at, 10, MAX_PORT, &num) || !num || !take(&at, "0x") ||
		    !take_number(&at, 16, UINT64_MAX, &guid))
			continue;
		*end = (struct end){ .address = { guid, lid, 0, true }, .node_guid = guid,
				     .num = num };
		*s = at;
		return type;
	}
	return 0;
}

bool has_portlist_line(char *text)
{
	struct end end;

	for (text = strpbrk(text, "SCR"); text; text = strpbrk(text + 1, "SCR")) {
		if (take_end(&text, &end))
			return true;
	}
	return false;
}

/* The first name of ( 'a' - 'b' ). A host chooses its own, so that may hold anything. */
static const char *take_own_name(char *s, u8 type)
{
	char *close = strrchr(s, '\''), *middle = NULL;

	if (!take(&s, "(") || !take(&s, "'") || *skip_blanks(close + 1) != ')')
		return NULL;
	for (char *at = strstr(s, BETWEEN_NAMES); at; at = strstr(at + 1, BETWEEN_NAMES)) {
		if (!middle || type != IB_FABRIC_NODE_SWITCH)
			middle = at;
	}
	if (!middle)
		return NULL;
	*middle = '\0';
	return s;
}

static bool parse_rest(struct draft *d, char *s, u8 type, struct end own)
{
	struct record record = { .address = own.address };
	const char *name;
	struct end far;

	if (!own.node_guid)
		return fail_zero_guid(&d->lines);
	if (!take_rate(&s, &own.rate))
		return fail_rate(&d->lines, s);
	own.has_rate = true;
	record.node = (struct node){ .guid = own.node_guid, .type = type, .num_ports = own.num };
	if (take(&s, "'")) {
		if (!strchr(s, '\''))
			return fail_short(&d->lines);
		if (strchr(s, '\'') != strrchr(s, '\'') && has_portlist_line(s))
			return fail_joined(&d->lines);
		*strrchr(s, '\'') = '\0';
		return draft_add_node(d, record, s);
	}
	if (!take(&s, "-") || !take_end(&s, &far))
		return fail_expected(&d->lines, "the whole far end, as in - SW 1 7 0x<guid>", s);
	if (!far.node_guid)
		return fail_zero_guid(&d->lines);
	if (strstr(s, "' )") && has_portlist_line(strstr(s, "' )")))
		return fail_joined(&d->lines);
	name = take_own_name(s, type);
	if (!name)
		return fail_short(&d->lines);
	return draft_add_node(d, record, name) && draft_add_cable(d, own, far);
}

bool portlist_line(struct draft *d, char *s)
{
	struct end own;
	u8 type = take_end(&s, &own);

	if (!type)
		return false;
	d->generated = true;
	d->fabric->guids_guessed = true;
	parse_rest(d, s, type, own);
	return true;
}

void portlist_end(struct draft *d)
{
	size_t kept = 0;

	for (size_t i = 0; i < d->num_records; i++) {
		struct node *n = &d->records[i].node;
		struct node *last = kept ? &d->records[kept - 1].node : NULL;

		if (last && last->guid == n->guid && last->type == n->type &&
		    !strcmp(last->desc, n->desc)) {
			last->num_ports = MAX(last->num_ports, n->num_ports);
			free(n->desc);
		} else {
			d->records[kept++] = d->records[i];
		}
	}
	d->num_records = kept;
}
