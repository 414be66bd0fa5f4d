// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/names.h"
#include "source/topofile.h"
#include "util/textfile.h"

#define MAX_FILE_PORTS 1000000

/* One end of a cable, as its own line or its peer's line gives it. */
struct end {
	u64 node_guid, port_guid, peer_guid;
	unsigned int line;
	u16 lid;
	u8 num, peer_num, lmc, width, speed;
	bool from_peer;
};

struct record {
	struct node node;
	u64 port_guid;		/* these three are of a switch's port 0 */
	u16 lid;
	u8 lmc;
	unsigned int line;
};

struct parser {
	struct lines lines;
	struct fabric *fabric;
	struct record *records;
	struct end *ends;
	size_t num_records, num_ends;
	struct record next;	/* the key=value lines before a node's own */
	bool in_record;
	const char *looks_like;	/* if it is no topology */
};

/* The scanners skip blanks first, and move *s only on success. */
static bool take(char **s, const char *word)
{
	char *at = skip_blanks(*s);
	size_t len = strlen(word);

	if (strncasecmp(at, word, len))
		return false;
	*s = at + len;
	return true;
}

static bool take_number(char **s, int base, u64 max, u64 *value)
{
	char *at = skip_blanks(*s), *end;

	if (!isxdigit((unsigned char)*at))
		return false;
	*value = strtoull(at, &end, base);
	if (end == at || *value > max || *value == UINT64_MAX)
		return false;
	*s = end;
	return true;
}

/* "S-0002c90300a1b2c3" */
static bool take_node_id(char **s, u64 *guid)
{
	char *at = *s;

	if (!take(&at, "\"") || !(take(&at, "S-") || take(&at, "H-") || take(&at, "R-")) ||
	    !take_number(&at, 16, UINT64_MAX, guid) || !*guid || !take(&at, "\""))
		return false;
	*s = at;
	return true;
}

/* [7], then perhaps [ext 3] and (port GUID) */
static bool take_port(char **s, u8 *num, u64 *guid)
{
	u64 value, ext;

	if (!take(s, "[") || !take_number(s, 10, MAX_PORT, &value) || !value || !take(s, "]"))
		return false;
	*num = value;
	if (take(s, "[ext") && !(take_number(s, 10, UINT16_MAX, &ext) && take(s, "]")))
		return false;
	return !take(s, "(") || (take_number(s, 16, UINT64_MAX, guid) && take(s, ")"));
}

/* "lid 5 lmc 0", as far as it is there */
static void take_lid(struct parser *p, char **s, u16 *lid, u8 *lmc)
{
	u64 value = *lid, bits = *lmc;

	if (take(s, "lid") && !take_number(s, 10, UINT16_MAX, &value))
		lines_fail(&p->lines, "expected a LID up to 65535, but found '%s'",
			   excerpt_str(*s));
	if (take(s, "lmc") && !take_number(s, 10, 7, &bits))
		lines_fail(&p->lines, "expected an LMC up to 7, but found '%s'", excerpt_str(*s));
	*lid = value;
	*lmc = bits;
}

/* A description may hold quotes of its own, unescaped: the last one ends it. */
static const char *take_quoted(char **s)
{
	char *open = skip_blanks(*s), *close = strrchr(open, '"');

	if (*open != '"' || close == open)
		return NULL;
	*close = '\0';
	*s = close + 1;
	return open + 1;
}

/* 4xEDR. A file need not give rates, but one that it gives must be understood. */
static bool parse_rate(struct parser *p, char *s, struct end *end)
{
	const char *rate = skip_blanks(s);
	size_t len;
	u64 lanes;

	end->width = IB_FABRIC_WIDTH_UNKNOWN;
	end->speed = IB_FABRIC_SPEED_UNKNOWN;
	if (isdigit((unsigned char)*rate) && take_number(&s, 10, UINT32_MAX, &lanes)) {
		for (unsigned int w = IB_FABRIC_WIDTH_1X; width_lanes(w); w++) {
			if (width_lanes(w) == lanes)
				end->width = w;
		}
		if (end->width == IB_FABRIC_WIDTH_UNKNOWN || !take(&s, "x"))
			goto bad;
	} else if (!take(&s, "??")) {
		return true;
	}
	s = skip_blanks(s);
	len = strcspn(s, " \t#");
	for (unsigned int i = IB_FABRIC_SPEED_SDR; data_rate(IB_FABRIC_WIDTH_1X, i); i++) {
		if (len == strlen(speed_name(i)) && !strncasecmp(s, speed_name(i), len))
			end->speed = i;
	}
	if (end->speed != IB_FABRIC_SPEED_UNKNOWN || *s == '?')
		return true;
bad:
	return lines_fail(&p->lines, "'%s' is not a width and speed such as 4xEDR",
			  excerpt_str(rate));
}

static bool parse_port(struct parser *p, char *s)
{
	struct end own = { .line = p->lines.number }, far = own;
	const struct node *node;
	const char *line = s;

	if (!p->in_record)
		return lines_fail(&p->lines, "a port with no Switch, Ca or Rt line before it");
	node = &p->records[p->num_records - 1].node;
	if (!take_port(&s, &own.num, &own.port_guid) || !take_node_id(&s, &far.node_guid) ||
	    !take_port(&s, &far.num, &far.port_guid))
		return lines_fail(&p->lines,
				  "expected [port] \"S-<guid>\"[port], with ports from 1 to %u, but found '%s'",
				  MAX_PORT, excerpt_str(line));
	if (take(&s, "#")) {
		take_lid(p, &s, &own.lid, &own.lmc);
		take_quoted(&s);
		take_lid(p, &s, &far.lid, &far.lmc);
	}
	if (!parse_rate(p, s, &own))
		return false;
	if (p->num_ends >= 2 * MAX_FILE_PORTS)
		return lines_fail(&p->lines, "more than the limit of %u ports", MAX_FILE_PORTS);

	own.node_guid = node->guid;
	own.peer_guid = far.node_guid;
	own.peer_num = far.num;
	far.peer_guid = own.node_guid;
	far.peer_num = own.num;
	far.width = own.width;
	far.speed = own.speed;
	far.from_peer = true;
	*array_push(p->ends, p->num_ends) = own;
	*array_push(p->ends, p->num_ends) = far;
	return true;
}

static bool parse_node(struct parser *p, char *s, u8 type)
{
	struct record record = p->next;
	const char *desc = NULL;
	u64 value;

	if (!take_number(&s, 10, MAX_PORT, &value))
		return lines_fail(&p->lines, "a node has at most %u ports", MAX_PORT);
	record.node.num_ports = value;
	if (!take_node_id(&s, &record.node.guid))
		return lines_fail(&p->lines,
				  "expected a GUID such as \"S-0002c90300a1b2c3\", but found '%s'",
				  excerpt_str(s));
	if (p->num_records >= MAX_FILE_PORTS)
		return lines_fail(&p->lines, "more than the limit of %u nodes", MAX_FILE_PORTS);
	if (take(&s, "#"))
		desc = take_quoted(&s);
	record.node.enhanced_port0 = take(&s, "enhanced");
	take(&s, "base");
	if (take(&s, "port") && take(&s, "0"))
		take_lid(p, &s, &record.lid, &record.lmc);

	record.node.type = type;
	record.node.reachable = true;
	record.node.desc = must(strndup(desc ?: "", 255));
	record.line = p->lines.number;
	*array_push(p->records, p->num_records) = record;
	p->next = (struct record){};
	p->in_record = true;
	return true;
}

static bool take_key(char **s, const char *key)
{
	char *at = *s;

	if (!take(&at, key) || !take(&at, "="))
		return false;
	*s = at;
	return true;
}

static u64 parse_value(struct parser *p, char **s, u64 max)
{
	u64 value = 0;

	p->in_record = false;
	if (!take_number(s, 16, max, &value) || isalnum((unsigned char)**s))
		lines_fail(&p->lines, "expected a hexadecimal number up to 0x%" PRIx64 " after '='",
			   max);
	return value;
}

/* The type, if the line starts as "Switch 36" does. */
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
		    isdigit((unsigned char)*skip_blanks(at))) {
			*s = at;
			return words[i].type;
		}
	}
	return 0;
}

/* Headings of -g, warnings and notes are skipped; a damaged record is not. */
static void parse_other(struct parser *p, char *s)
{
	u64 guid;

	if (line_is_warning(s))
		return;
	for (char *at = strchr(s, '"'); at; at = strchr(at + 1, '"')) {
		if (take_node_id(&at, &guid)) {
			lines_fail(&p->lines, "expected Switch, Ca, Rt or [port], but found '%s'",
				   excerpt_str(s));
			return;
		}
	}
	if (p->looks_like)
		return;
	if (*s == '{')
		p->looks_like = "JSON";
	else if (strstr(s, " : 0x"))
		p->looks_like = "the output of 'ibnetdiscover -l'";
	else if (strstr(s, "==("))
		p->looks_like = "the output of iblinkinfo";
	else if ((take(&s, "SW ") || take(&s, "CA ")) && strstr(s, " 0x"))
		p->looks_like = "the output of 'ibnetdiscover -p'";
}

static void parse_line(struct parser *p, char *s)
{
	struct node *next = &p->next.node;
	u8 type;

	if (take(&s, "#")) {
		if (take(&s, "Initiated from node") &&
		    take_number(&s, 16, UINT64_MAX, &p->fabric->node_guid) && take(&s, "port"))
			take_number(&s, 16, UINT64_MAX, &p->fabric->port_guid);
	} else if (*s == '[' && strchr(s, ']') == s + 1 + strspn(s + 1, "0123456789 ")) {
		parse_port(p, s);
	} else if (take_key(&s, "vendid")) {
		next->vendor_id = parse_value(p, &s, 0xffffff);
	} else if (take_key(&s, "devid")) {
		next->device_id = parse_value(p, &s, UINT16_MAX);
	} else if (take_key(&s, "sysimgguid")) {
		next->sys_image_guid = parse_value(p, &s, UINT64_MAX);
	} else if (take_key(&s, "switchguid") || take_key(&s, "caguid") || take_key(&s, "rtguid")) {
		parse_value(p, &s, UINT64_MAX);
		if (take(&s, "("))
			p->next.port_guid = parse_value(p, &s, UINT64_MAX);
	} else {
		type = take_node_type(&s);
		if (type)
			parse_node(p, s, type);
		else
			parse_other(p, s);
	}
}

static int record_order(const void *pa, const void *pb)
{
	const struct record *a = pa, *b = pb;

	return cmp_u64(a->node.guid, b->node.guid) ?: cmp_u64(a->line, b->line);
}

/* A port's own line comes before what others say of it. */
static int end_order(const void *pa, const void *pb)
{
	const struct end *a = pa, *b = pb;

	return cmp_u64(a->node_guid, b->node_guid) ?: a->num - b->num ?:
	       a->from_peer - b->from_peer ?: cmp_u64(a->line, b->line);
}

static bool check_records(struct parser *p)
{
	size_t ports = 0;

	p->lines.number = 0;
	if (!p->num_records && p->looks_like)
		return lines_fail(&p->lines,
				  "this looks like %s; give the plain output of ibnetdiscover or 'ibfabric topology'",
				  p->looks_like);
	if (!p->num_records)
		return lines_fail(&p->lines,
				  "no Switch, Ca or Rt line; give the output of ibnetdiscover or 'ibfabric topology'");
	for (size_t i = 0; i < p->num_records; i++) {
		const struct record *r = &p->records[i];

		p->lines.number = r->line;
		if (i && r->node.guid == r[-1].node.guid)
			return lines_fail(&p->lines, "node " GUID_FMT " is also at line %u",
					  r->node.guid, r[-1].line);
		ports += r->node.num_ports;
		if (ports > MAX_FILE_PORTS)
			return lines_fail(&p->lines, "more than the limit of %u ports",
					  MAX_FILE_PORTS);
	}
	return true;
}

static bool check_ends(struct parser *p)
{
	for (size_t i = 0; i < p->num_ends; i++) {
		const struct end *e = &p->ends[i];
		const struct node *n = fabric_node(p->fabric, e->node_guid);

		p->lines.number = e->line;
		if (!n)
			return lines_fail(&p->lines,
					  "node %s has no record; is the file cut short?",
					  guid_str(e->node_guid));
		if (e->num > n->num_ports)
			return lines_fail(&p->lines, "port %u of " GUID_FMT ", which has only %s",
					  e->num, n->guid, count_str(n->num_ports, "port"));
		if (i && e->node_guid == e[-1].node_guid && e->num == e[-1].num &&
		    (e->peer_guid != e[-1].peer_guid || e->peer_num != e[-1].peer_num))
			return lines_fail(&p->lines,
					  "port %u of %s has another cable at line %u",
					  e->num, guid_str(n->guid), e[-1].line);
	}
	return true;
}

/* @e is the first end that is not yet used; returns the next node's. */
static size_t add_ports(struct parser *p, struct node *n, const struct record *r, size_t e)
{
	struct fabric *f = p->fabric;

	for (unsigned int num = 0; num <= n->num_ports; num++) {
		struct port port = { .node = n, .num = num };
		const struct end *end = NULL;

		while (e < p->num_ends && p->ends[e].node_guid == n->guid &&
		       p->ends[e].num == num) {
			end = end ?: &p->ends[e];
			e++;
		}
		if (!end && !node_is_switch(n))
			continue;
		port.state = end || !num ? IB_FABRIC_PORT_ACTIVE : IB_FABRIC_PORT_DOWN;
		if (end) {
			port.peer_guid = end->peer_guid;
			port.peer_num = end->peer_num;
			port.width = end->width;
			port.speed = end->speed;
			port.degraded = IB_FABRIC_DEGRADED_UNKNOWN;
		}
		port.guid = node_is_switch(n) ? r->port_guid ?: n->guid : end->port_guid;
		port.lid = node_is_switch(n) ? r->lid : end->lid;
		port.lmc = node_is_switch(n) ? r->lmc : end->lmc;
		*array_push(f->ports, f->num_ports) = port;
	}
	return e;
}

static void build(struct parser *p)
{
	struct fabric *f = p->fabric;
	size_t e = 0;

	sort(p->records, p->num_records, sizeof(*p->records), record_order);
	sort(p->ends, p->num_ends, sizeof(*p->ends), end_order);
	f->nodes = xcalloc(p->num_records, sizeof(*f->nodes));
	f->num_nodes = p->num_records;
	for (size_t i = 0; i < f->num_nodes; i++)
		f->nodes[i] = p->records[i].node;
	if (p->lines.error || !check_records(p) || !check_ends(p))
		return;

	for (size_t i = 0; i < f->num_nodes; i++)
		e = add_ports(p, &f->nodes[i], &p->records[i], e);
	fabric_connect(f);
	for_each_node(n, f) {
		f->switch_count += n->type == IB_FABRIC_NODE_SWITCH;
		f->ca_count += n->type == IB_FABRIC_NODE_CA;
		f->router_count += n->type == IB_FABRIC_NODE_ROUTER;
	}
	for_each_fabric_port(port, f)
		f->link_count += port_leads(port);
}

struct fabric *topofile_parse(const char *path, char *text, size_t len, char **error)
{
	struct parser p = { .fabric = xcalloc(1, sizeof(*p.fabric)) };
	char *line;

	p.fabric->file = path;
	p.fabric->status = IB_FABRIC_STATUS_OK;
	snprintf(p.fabric->name, sizeof(p.fabric->name), "file");
	lines_init(&p.lines, path, text, len);
	while ((line = lines_next(&p.lines)))
		parse_line(&p, line);
	build(&p);
	free(p.records);
	free(p.ends);
	*error = p.lines.error;
	if (!*error)
		return p.fabric;
	fabrics_free(p.fabric);
	return NULL;
}

struct fabric *topofile_load(const char *path)
{
	struct fabric *f = NULL;
	char *text, *error;
	size_t len;

	text = textfile_read(path, &len, &error);
	if (text)
		f = topofile_parse(path, text, len, &error);
	free(text);
	if (!f)
		die("%s", error);
	return f;
}
