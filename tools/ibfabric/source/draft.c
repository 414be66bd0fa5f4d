// SPDX-License-Identifier: GPL-2.0
#include "source/draft.h"
#include "source/scan.h"

bool draft_add_node(struct draft *d, struct record record, const char *desc)
{
	if (d->num_records >= MAX_FILE_PORTS)
		return lines_fail(&d->lines, "more than the limit of %u nodes", MAX_FILE_PORTS);
	record.node.reachable = true;
	record.node.desc = must(strndup(desc ?: "", MAX_FILE_NAME));
	record.line = d->lines.number;
	*array_push(d->records, d->num_records) = record;
	return true;
}

bool draft_add_cable(struct draft *d, struct end own, struct end far)
{
	if (d->num_ends >= 2 * MAX_FILE_PORTS)
		return lines_fail(&d->lines, "more than the limit of %u ports", MAX_FILE_PORTS);
	own.line = d->lines.number;
	own.peer_guid = far.node_guid;
	own.peer_num = far.num;
	far.line = own.line;
	far.peer_guid = own.node_guid;
	far.peer_num = own.num;
	far.rate = own.rate;
	far.has_rate = own.has_rate;
	far.from_peer = true;
	*array_push(d->ends, d->num_ends) = own;
	*array_push(d->ends, d->num_ends) = far;
	return true;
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

void draft_sort(struct draft *d)
{
	sort(d->records, d->num_records, sizeof(*d->records), record_order);
	sort(d->ends, d->num_ends, sizeof(*d->ends), end_order);
}

static bool check_records(struct draft *d)
{
	size_t ports = 0;

	for (size_t i = 0; i < d->num_records; i++) {
		const struct record *r = &d->records[i];

		d->lines.number = r->line;
		if (i && r->node.guid == r[-1].node.guid)
			return lines_fail(&d->lines, "node " GUID_FMT " is also at line %u",
					  r->node.guid, r[-1].line);
		ports += r->node.num_ports;
		if (ports > MAX_FILE_PORTS)
			return lines_fail(&d->lines, "more than the limit of %u ports",
					  MAX_FILE_PORTS);
	}
	/* Only the node that the dump was made from can be found with no cable to another. */
	if ((!d->num_ends || d->num_records == 1) && !fabric_node(d->fabric, d->fabric->node_guid))
		return lines_fail(&d->lines, "no cable to another node; is the file cut short?");
	return true;
}

/* Whether the end at @i is another account of the one before it. */
static bool repeats(const struct draft *d, size_t i)
{
	return i && i < d->num_ends && d->ends[i].node_guid == d->ends[i - 1].node_guid &&
	       d->ends[i].num == d->ends[i - 1].num;
}

/* The last quote of a line ends a name, so a line that was joined or cut gives another. */
static bool check_label(struct draft *d, char *label, const struct node *n)
{
	size_t len = strlen(n->desc);
	bool begins = !strncmp(label, n->desc, len);

	if (begins && !label[len])
		return true;
	if (has_node_id(label))
		return fail_joined(&d->lines);
	if (!begins || label[len] != '"' || !len)
		return true;
	d->lines.number = d->records[n - d->fabric->nodes].line;
	return fail_short(&d->lines);
}

static bool check_ends(struct draft *d)
{
	for (size_t i = 0; i < d->num_ends; i++) {
		const struct end *e = &d->ends[i];
		const struct node *n = fabric_node(d->fabric, e->node_guid);

		d->lines.number = e->line;
		if (!n)
			return lines_fail(&d->lines,
					  "node %s has no record; is the file cut short?",
					  guid_str(e->node_guid));
		/* A list of ports gives their number only through their lines. */
		if (e->num > n->num_ports && !d->fabric->guids_guessed)
			return lines_fail(&d->lines, "port %u of " GUID_FMT ", which has only %s",
					  e->num, n->guid, count_str(n->num_ports, "port"));
		if (e->label && !check_label(d, e->label, n))
			return false;
		if (repeats(d, i) &&
		    (e->peer_guid != e[-1].peer_guid || e->peer_num != e[-1].peer_num))
			return lines_fail(&d->lines,
					  "port %u of %s has another cable at line %u",
					  e->num, guid_str(n->guid), e[-1].line);
	}
	return true;
}

/* A person may write a cable at one end. In a dump, that means that a line was lost. */
static bool check_both_ends(struct draft *d)
{
	bool both = d->generated;

	for (size_t i = 0; i < d->num_ends; i++)
		both |= repeats(d, i);
	for (size_t i = 0; i < d->num_ends; i++) {
		const struct end *e = &d->ends[i];

		d->lines.number = e->line;
		if (both && e->from_peer && e->has_rate && !repeats(d, i))
			return lines_fail(&d->lines,
					  "port %u of %s has no line of its own; is the file cut short?",
					  e->num, guid_str(e->node_guid));
		if (!e->from_peer && e->line == d->last_unrated && repeats(d, i + 1) &&
		    e[1].has_rate)
			return fail_short(&d->lines);
		/* The one rate that is the start of another. */
		if (!e->from_peer && e->rate.speed == IB_FABRIC_SPEED_FDR && repeats(d, i + 1) &&
		    e[1].rate.speed == IB_FABRIC_SPEED_FDR10)
			return lines_fail(&d->lines, "FDR, but FDR10 at line %u; was the line cut?",
					  e[1].line);
	}
	return true;
}

static void complete_address(struct address *address, const struct address *more)
{
	address->guid = address->guid ?: more->guid;
	if (!address->has_lid && more->has_lid)
		*address = (struct address){ address->guid, more->lid, more->lmc, true };
}

static bool lacks_lid(const struct address *address)
{
	return address->has_lid && (!address->lid || address->lid > MAX_UNICAST_LID);
}

static bool any_lid(const struct draft *d)
{
	bool any = false;

	for (size_t i = 0; i < d->num_records; i++)
		any |= d->records[i].address.has_lid && !lacks_lid(&d->records[i].address);
	for (size_t i = 0; i < d->num_ends; i++)
		any |= d->ends[i].address.has_lid && !lacks_lid(&d->ends[i].address);
	return any;
}

/* A dump has no states, but a port gets its LID before it leaves INIT. */
static u8 state_of(const struct draft *d, const struct address *address, const struct end *end)
{
	bool was_read = end->rate.width != IB_FABRIC_WIDTH_UNKNOWN;

	return lacks_lid(address) && was_read && !d->made_up_lids ? IB_FABRIC_PORT_INIT :
								    IB_FABRIC_PORT_ACTIVE;
}

/* @ends are the @count of this node. */
static void add_ports(struct draft *d, struct node *n, struct address base,
		      const struct end *ends, size_t count, bool managed)
{
	const struct end *e = ends;

	for (size_t i = 0; i < count && node_is_switch(n); i++)
		complete_address(&base, &ends[i].address);
	base.guid = base.guid ?: n->guid;
	for (unsigned int num = 0; num <= n->num_ports; num++) {
		const struct end *end = e < ends + count && e->num == num ? e : NULL;
		struct address address = end && !node_is_switch(n) ? end->address : base;
		struct port port = { .node = n, .num = num };

		for (; e < ends + count && e->num == num; e++)
			complete_address(&address, &e->address);
		if (!end && !node_is_switch(n))
			continue;
		port.state = num ? IB_FABRIC_PORT_DOWN : IB_FABRIC_PORT_ACTIVE;
		if (end) {
			/* A switch's LID is of port 0, which may be all that did not answer. */
			port.state = node_is_switch(n) && managed ? IB_FABRIC_PORT_ACTIVE :
								    state_of(d, &address, end);
			port.peer_guid = end->peer_guid;
			port.peer_num = end->peer_num;
			port.width = end->rate.width;
			port.speed = end->rate.speed;
			port.degraded = IB_FABRIC_DEGRADED_UNKNOWN;
		}
		port.guid = address.guid;
		port.lid = address.lid;
		port.lmc = address.lmc;
		*array_push(d->fabric->ports, d->fabric->num_ports) = port;
	}
}

/* With --node-name-map, ibnetdiscover gives a host's name only on the lines of its peers. */
static void take_label(struct node *n, const char *label)
{
	char *raw, *name;

	if (!label || n->mapped || (node_is_switch(n) && *n->desc) || !strcmp(label, n->desc))
		return;
	raw = must(strndup(label, MAX_FILE_NAME));
	name = text_clean(raw);
	if (*name && strcmp(name, n->name)) {
		free(n->name);
		n->name = xstrdup(name);
		n->mapped = true;
	}
	free(name);
	free(raw);
}

void draft_build(struct draft *d)
{
	struct fabric *f = d->fabric;
	bool managed = any_lid(d);
	size_t e = 0;

	f->nodes = xcalloc(d->num_records, sizeof(*f->nodes));
	f->num_nodes = d->num_records;
	for (size_t i = 0; i < f->num_nodes; i++) {
		f->nodes[i] = d->records[i].node;
		d->records[i].node.desc = NULL;
	}
	if (!check_records(d) || !check_ends(d) || !check_both_ends(d))
		return;

	for (size_t i = 0; i < f->num_nodes; i++) {
		size_t first = e;

		while (e < d->num_ends && d->ends[e].node_guid == f->nodes[i].guid)
			e++;
		add_ports(d, &f->nodes[i], d->records[i].address,
			  e > first ? &d->ends[first] : &(struct end){}, e - first, managed);
	}
	fabric_connect(f);
	for (e = 0; e < d->num_ends; e++)
		take_label(fabric_node(f, d->ends[e].node_guid), d->ends[e].label);
	fabric_count(f);
}

void draft_free(struct draft *d)
{
	for (size_t i = 0; i < d->num_records; i++)
		free(d->records[i].node.desc);
	free(d->records);
	free(d->ends);
}
