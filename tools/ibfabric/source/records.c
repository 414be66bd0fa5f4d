// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "source/records.h"
#include "source/scan.h"

/* [7], then perhaps [ext 3] and (port GUID) */
static bool take_port(char **s, struct end *end)
{
	u64 value, ext;

	if (!take(s, "[") || !take_number(s, 10, MAX_PORT, &value) || !value || !take(s, "]"))
		return false;
	end->num = value;
	if (take(s, "[ext") && !(take_number(s, 10, UINT16_MAX, &ext) && take(s, "]")))
		return false;
	return !take(s, "(") ||
	       (take_number(s, 16, UINT64_MAX, &end->address.guid) && take(s, ")"));
}

/* "lid 5 lmc 0", as far as it is there. True if all of it is. */
static bool take_lid(struct lines *lines, char **s, struct address *address)
{
	u64 value;

	if (!take(s, "lid"))
		return false;
	if (!take_number(s, 10, UINT16_MAX, &value))
		return fail_expected(lines, "a LID up to 65535", *s);
	address->lid = value;
	address->has_lid = true;
	if (!take(s, "lmc"))
		return false;
	if (!take_number(s, 10, 7, &value))
		return fail_expected(lines, "an LMC up to 7", *s);
	address->lmc = value;
	return true;
}

/* A description may hold quotes of its own, unescaped: the last one ends it. */
static char *take_quoted(struct lines *lines, char **s)
{
	char *open = skip_blanks(*s), *close = strrchr(open, '"');

	if (*open != '"')
		return NULL;
	if (close == open) {
		fail_short(lines);
		return NULL;
	}
	*close = '\0';
	*s = close + 1;
	return open + 1;
}

static void note_short(struct records *r)
{
	r->first_short = r->first_short ?: r->draft->lines.number;
}

static bool parse_port(struct records *r, char *s)
{
	struct end own = { .rate = { IB_FABRIC_WIDTH_UNKNOWN, IB_FABRIC_SPEED_UNKNOWN } }, far = {};
	struct lines *lines = &r->draft->lines;
	const char *line = s;
	bool begun = false;

	if (!r->in_record)
		return lines_fail(lines, "a port with no Switch, Ca or Rt line before it");
	if (!take_port(&s, &own) || !take_node_id(&s, &far.node_guid) || !take_port(&s, &far))
		return fail_expected(lines, "[port] \"S-<guid>\"[port], with ports from 1 to 254",
				     *skip_blanks(s) ? line : s);
	if (!far.node_guid)
		return fail_zero_guid(lines);
	if (take(&s, "#")) {
		take_lid(lines, &s, &own.address);
		far.label = take_quoted(lines, &s);
		take_lid(lines, &s, &far.address);
		begun = own.address.has_lid || far.label || !*s;
	}
	/* A file need not give rates, but one that it gives must be understood. */
	s = skip_blanks(s);
	own.has_rate = take_rate(&s, &own.rate);
	if (!own.has_rate && (isdigit((unsigned char)*s) || has_rate(s)))
		return fail_rate(lines, s);
	if (!own.has_rate && begun)
		note_short(r);
	r->unnamed = 0;
	r->any_rate |= own.has_rate;
	r->draft->last_unrated = own.has_rate ? 0 : lines->number;
	own.node_guid = r->draft->records[r->draft->num_records - 1].node.guid;
	return draft_add_cable(r->draft, own, far);
}

static bool parse_node(struct records *r, char *s, u8 type)
{
	struct lines *lines = &r->draft->lines;
	struct record record = r->next;
	const char *desc = NULL;
	bool begun;
	u64 value;

	if (!take_number(&s, 10, MAX_PORT, &value))
		return lines_fail(lines, "a node has at most %u ports", MAX_PORT);
	record.node.num_ports = value;
	record.node.type = type;
	if (!take_node_id(&s, &record.node.guid))
		return fail_expected(lines, "a GUID such as \"S-0002c90300a1b2c3\"", s);
	if (!record.node.guid)
		return fail_zero_guid(lines);
	if (take(&s, "#"))
		desc = take_quoted(lines, &s);
	record.node.enhanced_port0 = take(&s, "enhanced");
	begun = record.node.enhanced_port0 || take(&s, "base");
	if (!(take(&s, "port") && take(&s, "0") && take_lid(lines, &s, &record.address)) && begun)
		note_short(r);

	r->next = (struct record){};
	r->unnamed = desc ? 0 : lines->number;
	r->draft->last_unrated = 0;
	r->in_record = draft_add_node(r->draft, record, desc);
	return r->in_record;
}

static bool take_key(char **s, const char *key)
{
	char *at = *s;

	if (!take(&at, key) || !take(&at, "="))
		return false;
	*s = at;
	return true;
}

static u64 parse_value(struct records *r, char **s, u64 max)
{
	u64 value = 0;

	r->in_record = false;
	if (!take_number(s, 16, max, &value) || isalnum((unsigned char)**s))
		lines_fail(&r->draft->lines,
			   "expected a hexadecimal number up to 0x%" PRIx64 " after '='", max);
	return value;
}

static bool parse_key(struct records *r, char *s)
{
	struct node *next = &r->next.node;

	if (take_key(&s, "vendid")) {
		next->vendor_id = parse_value(r, &s, 0xffffff);
	} else if (take_key(&s, "devid")) {
		next->device_id = parse_value(r, &s, UINT16_MAX);
	} else if (take_key(&s, "sysimgguid")) {
		next->sys_image_guid = parse_value(r, &s, UINT64_MAX);
	} else if (take_key(&s, "switchguid") || take_key(&s, "caguid") || take_key(&s, "rtguid")) {
		parse_value(r, &s, UINT64_MAX);
		if (take(&s, "("))
			r->next.address.guid = parse_value(r, &s, UINT64_MAX);
	} else {
		return false;
	}
	if (s[strcspn(s, "#=")] == '=')
		fail_joined(&r->draft->lines);
	return true;
}

/* The type, if the line starts as "Switch 36" does, and is no sentence. */
static u8 take_node_type(char **s)
{
	static const struct {
		const char *word;
		u8 type;
	} words[] = {
		{ "Switch", IB_FABRIC_NODE_SWITCH }, { "Ca", IB_FABRIC_NODE_CA },
		{ "Hca", IB_FABRIC_NODE_CA }, { "Rt", IB_FABRIC_NODE_ROUTER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		char *at = *s;

		if (take(&at, words[i].word) && isblank((unsigned char)*at) &&
		    isdigit((unsigned char)*skip_blanks(at)) &&
		    !islower((unsigned char)at[strspn(at, "0123456789 \t")])) {
			*s = at;
			return words[i].type;
		}
	}
	return 0;
}

static void parse_origin(struct draft *d, char *s)
{
	if (!take(&s, "#") || !take(&s, "Initiated from node") ||
	    !take_number(&s, 16, UINT64_MAX, &d->fabric->node_guid))
		return;
	if (take(&s, "port"))
		take_number(&s, 16, UINT64_MAX, &d->fabric->port_guid);
	d->generated = true;
	/* That is how 'ibfabric topology' copies a file that was written by hand. */
	d->made_up_lids = !d->fabric->node_guid;
}

/* The rest of a wrapped line gives it away, even if that now reads as a comment. */
static void check_wrapped(struct records *r, char *s)
{
	struct draft *d = r->draft;
	unsigned int line = 0;

	if (d->last_unrated && has_rate(s))
		line = r->first_short ?: d->last_unrated;
	else if (s[strspn(s, "# \t")] == '"')
		line = r->unnamed;
	if (line && !has_node_id(s)) {
		d->lines.number = line;
		fail_short(&d->lines);
	}
}

bool records_line(struct records *r, char *s)
{
	u8 type = take_node_type(&s);

	if (type) {
		parse_node(r, s, type);
	} else if (*s == '[' && strchr(s, ']') == s + 1 + strspn(s + 1, "0123456789 ")) {
		parse_port(r, s);
	} else if (!parse_key(r, s)) {
		parse_origin(r->draft, s);
		check_wrapped(r, s);
		return false;
	}
	return true;
}

/* Only old or handwritten files lack rates, and then all their lines do. */
void records_end(struct records *r)
{
	if (r->any_rate && r->first_short) {
		r->draft->lines.number = r->first_short;
		fail_short(&r->draft->lines);
	}
}
