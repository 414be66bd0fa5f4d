// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/board.h"
#include "model/lookup.h"
#include "model/namemap.h"
#include "source/part.h"
#include "store/part.h"

/* With more, the part would cost as much as the whole. */
#define MAX_CLUES	16
#define MAX_SEEDS	128

/* What every name that lookup.c could match has in it; or a node's GUID. */
struct clue {
	char stem[65];
	bool open;			/* a glob: digits may follow */
	u64 guid;
};

struct ids {
	struct ib_fabric_port_id *list;
	size_t count;
};

/*
 * The named nodes; their peers, by whose other links theirs are judged slow; the far ends
 * of those links; and those of such an adapter's other planes.
 */
enum ring { NAMED, PEERS, SIBLINGS, PLANES, NUM_RINGS };

struct part {
	struct fabric *fabric;
	const struct part_request *request;
	u64 stored;
	struct clue clues[MAX_CLUES];
	size_t num_clues;
	struct ids asked, next;
	enum ring ring;			/* of @next */
	bool too_small;
};

static void add_clue(struct part *part, struct clue clue)
{
	for (const struct clue *c = part->clues; c < part->clues + part->num_clues; c++) {
		if (!strcasecmp(c->stem, clue.stem) && c->open == clue.open && c->guid == clue.guid)
			return;
	}
	if (part->num_clues == MAX_CLUES || (!*clue.stem && !clue.guid))
		part->too_small = true;
	else
		part->clues[part->num_clues++] = clue;
}

static struct clue stem_of(const char *name)
{
	size_t len = strcspn(name, " .:/*?[\\");
	struct clue clue = { .open = len >= sizeof(clue.stem) };

	clue.open |= name[len] && strchr("*?[\\", name[len]);
	memcpy(clue.stem, name, MIN(len, sizeof(clue.stem) - 1));
	return clue;
}

static void read_name(struct part *part, const char *name)
{
	const struct clue stem = stem_of(name);
	const char *colon = strrchr(name, ':');
	const char * const forms[] = {
		stem.stem, clean_str(name), strf("%.*s", colon ? (int)(colon - name) : 0, name),
	};
	u64 number;

	add_clue(part, stem);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		/* Only ports have LIDs. */
		if (parse_number(forms[i], MAX_UNICAST_LID, &number))
			part->too_small = true;
		else if (parse_guid(forms[i], &number))
			add_clue(part, (struct clue){ .guid = number });
	}
}

static void read_names(struct part *part)
{
	for (size_t i = 0; i < part->request->count && !part->too_small; i++) {
		char *all = xstrdup(part->request->names[i]), *rest = all;

		for (char *name; !part->too_small && (name = strsep(&rest, ",\t\r\n"));)
			read_name(part, name);
		free(all);
	}
}

bool part_possible(const struct part_request *request)
{
	struct part part = { .request = request };

	read_names(&part);
	return request->count && !part.too_small;
}

/* gpu1 is no short form of gpu14. */
static bool fits(const struct clue *c, const char *name)
{
	size_t len = strlen(c->stem);

	/* Cheaper than strcasestr() for names this short; 0x20 is the bit of an ASCII case. */
	for (const char *at = name; at && *at; at++) {
		if ((*at | 0x20) != (*c->stem | 0x20) || strncasecmp(at, c->stem, len))
			continue;
		if (c->open || !isdigit((u8)c->stem[len - 1]) || !isdigit((u8)at[len]))
			return true;
	}
	return false;
}

/* Whatever a lost switch took with it may be far away, and so may what mutes it. */
static void want(struct ib_fabric_port_id id, void *data)
{
	struct part *part = data;
	const struct node *n = fabric_node(part->fabric, id.guid);
	bool is_switch = (n ? n->type : store_part_type(part->stored, id.guid)) ==
			 IB_FABRIC_NODE_SWITCH;

	if (part->ring <= PEERS && is_switch && !(n && n->reachable))
		part->too_small = true;
	/* The outages of a link are judged by all links of its host, so that must be named. */
	if (part->request->outages && part->ring == PEERS && n && !is_switch)
		part->too_small = true;
	if (part->ring <= PEERS || !is_switch)
		id.port = 0;
	*array_push(part->next.list, part->next.count) = id;
}

static void consider(const struct node *n, void *data)
{
	const char *mapped = namemap_lookup(n->guid) ?: n->given_name;
	struct part *part = data;

	for (size_t i = 0; i < part->num_clues && !part->too_small; i++) {
		const struct clue *c = &part->clues[i];

		if (c->guid ? c->guid != n->guid : !fits(c, n->desc) && !fits(c, mapped))
			continue;
		want((struct ib_fabric_port_id){ .guid = n->guid }, part);
		if (part->request->outages)
			add_clue(part, stem_of(mapped ?: clean_str(n->desc)));
		part->too_small |= part->next.count > 2 * MAX_SEEDS;
		return;
	}
}

/* The mute of a lost adapter passes to the one that took its place. */
static void consider_muted(struct ib_fabric_port_id id, void *data)
{
	struct part *part = data;
	const struct node *n = fabric_node(part->fabric, id.guid);

	if (!n || !(n->reachable || node_is_switch(n)))
		want(id, part);
	part->too_small |= part->next.count > 2 * MAX_SEEDS;
}

/* The places of these are found from cables, or from adapters. */
static bool in_old_director(const struct node *n)
{
	return n->vendor_id == VENDOR_VOLTAIRE || n->vendor_id == VENDOR_CISCO ||
	       n->vendor_id == VENDOR_SILVERSTORM || xsigo_kind(n->guid) ||
	       xsigo_kind(n->sys_image_guid);
}

static void find_seeds(struct part *part)
{
	size_t clues;

	read_names(part);
	/* Any other GUID may be a port's. */
	for (const struct clue *c = part->clues; c < part->clues + part->num_clues; c++)
		part->too_small |= c->guid && !fabric_node(part->fabric, c->guid);
	do {
		clues = part->num_clues;
		part->next.count = 0;
		for_each_node(n, part->fabric) {
			part->too_small |= in_old_director(n);
			consider(n, part);
		}
		store_part_nodes(part->stored, consider, part);
	} while (part->num_clues > clues && !part->too_small);
	store_part_mutes(part->stored, consider_muted, part);
}

static int by_id(const void *pa, const void *pb)
{
	const struct ib_fabric_port_id *a = pa, *b = pb;

	return cmp_u64(a->guid, b->guid) ?: a->port - b->port;
}

static bool was_asked(const struct part *part, u64 guid, u8 port)
{
	const struct ib_fabric_port_id id = { .guid = guid, .port = port };

	return search(&id, part->asked.list, part->asked.count, sizeof(id), by_id);
}

/* The next ring, without what has been asked for already. */
static struct ids take_next(struct part *part)
{
	struct ids all = part->next, new = {};

	part->next = (struct ids){};
	sort(all.list, all.count, sizeof(*all.list), by_id);
	for (size_t i = 0; i < all.count; i++) {
		const struct ib_fabric_port_id *id = &all.list[i];

		if (!(i && !by_id(id - 1, id)) && !was_asked(part, id->guid, 0) &&
		    !was_asked(part, id->guid, id->port))
			*array_push(new.list, new.count) = *id;
	}
	for (size_t i = 0; i < new.count; i++)
		*array_push(part->asked.list, part->asked.count) = new.list[i];
	sort(part->asked.list, part->asked.count, sizeof(*new.list), by_id);
	free(all.list);
	return new;
}

static void load_ring(struct part *part)
{
	const struct part_request *request = part->request;
	struct ids ids = take_next(part);
	struct fabric *f = part->fabric;
	size_t first = f->num_ports;
	enum ring ring = part->ring++;

	if (ids.count && !request->fetch(ids.list, ids.count, ring <= PEERS, request->data))
		part->too_small = true;
	for (size_t i = first; ring < PLANES && i < f->num_ports; i++) {
		const struct port *p = &f->ports[i];
		struct ib_fabric_port_id peer = { .guid = p->peer_guid, .port = p->peer_num };

		if (peer.guid)
			want(peer, part);
	}
	for (size_t i = 0; part->stored && i < ids.count; i++)
		store_part_add(part->stored, ids.list[i], ring < PLANES ? want : NULL, part);
	free(ids.list);
}

static int port_order(const void *pa, const void *pb)
{
	const struct port *a = pa, *b = pb;

	return cmp_u64(a->node->guid, b->node->guid) ?: a->num - b->num;
}

static void drop_the_rest(struct part *part)
{
	struct fabric *f = part->fabric;

	sort(f->ports, f->num_ports, sizeof(*f->ports), port_order);
	for_each_fabric_port(p, f) {
		if (!p->node->port_count++)
			p->node->ports = p;
	}
	for_each_node(n, f)
		n->forgotten = !node_is_switch(n) && !n->port_count && !was_asked(part, n->guid, 0);
	fabric_drop_forgotten(f);
}

bool part_load(struct fabric *f, const struct part_request *request)
{
	struct part part = { .fabric = f, .request = request, .stored = store_part_id(f) };

	find_seeds(&part);
	while (part.ring < NUM_RINGS && !part.too_small)
		load_ring(&part);
	if (!part.too_small)
		drop_the_rest(&part);
	free(part.asked.list);
	free(part.next.list);
	return !part.too_small;
}
