// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/lookup.h"

#define MAX_CANDIDATES 8

/* The first kind that any node matches decides. */
enum match { BY_GUID, BY_LID, BY_NAME, BY_NAME_ANY_CASE, BY_HOST, BY_WORD, BY_PART, NO_MATCH };

struct query {
	const char *text;
	u64 guid, lid;		/* 0 if it cannot be one */
};

/* A managed switch calls itself MF0;host:model/U1. */
static bool is_managed(const char *name)
{
	return !strncmp(name, "MF0;", 4);
}

const char *host_str(const char *clean)
{
	if (is_managed(clean))
		return strf("%.*s", (int)strcspn(clean + 4, ":"), clean + 4);
	return strf("%.*s", (int)strcspn(clean, " "), clean);
}

static bool desc_has_host(const struct node *n)
{
	return !strstr(n->desc, "Mellanox Technologies");
}

bool node_has_host(const struct node *n)
{
	return n->type == IB_FABRIC_NODE_CA && (n->mapped || desc_has_host(n));
}

/* Either may have a domain that the other lacks. */
static bool same_host(const char *a, const char *b)
{
	size_t len = MIN(strlen(a), strlen(b));

	return len && !strncasecmp(a, b, len) && strchr(".", a[len]) && strchr(".", b[len]);
}

static enum match match_text(const char *name, const char *text)
{
	enum match best = NO_MATCH;
	size_t len = strlen(text);

	if (!strcasecmp(name, text))
		return strcmp(name, text) ? BY_NAME_ANY_CASE : BY_NAME;
	if (same_host(host_str(name), text))
		return BY_HOST;
	for (const char *at = strcasestr(name, text); at; at = strcasestr(at + 1, text)) {
		if ((at == name || !isalnum((unsigned char)at[-1])) &&
		    !isalnum((unsigned char)at[len]))
			return BY_WORD;
		/* gpu1 is not a short form of gpu14, even when there is no gpu1. */
		if (!isdigit((unsigned char)text[len - 1]) || !isdigit((unsigned char)at[len]))
			best = BY_PART;
	}
	return best;
}

static enum match match_node(const struct node *n, const struct query *q, int *port)
{
	enum match by_name, by_desc;
	enum match by_address = NO_MATCH;

	*port = -1;
	if (q->guid && n->guid == q->guid)
		return BY_GUID;
	for_each_port(p, n) {
		bool guid = q->guid && p->guid == q->guid;

		if (guid || (q->lid && p->lid && q->lid - p->lid < BIT(p->lmc & 7))) {
			/* A switch's ports have one address, and so have an adapter's planes. */
			*port = node_is_switch(n) || by_address != NO_MATCH ? -1 : p->num;
			by_address = guid ? BY_GUID : BY_LID;
		}
	}
	if (by_address != NO_MATCH)
		return by_address;
	by_name = match_text(n->name, q->text);
	by_desc = n->mapped ? match_text(clean_str(n->desc), q->text) : NO_MATCH;
	/* A LID that nobody has must not find the node that has it in its name. */
	if (q->lid && MIN(by_name, by_desc) > BY_HOST)
		return NO_MATCH;
	return MIN(by_name, by_desc);
}

static enum match collect(struct fabric *list, const char *text, struct node_set *set)
{
	struct query q = { .text = text };
	enum match best = NO_MATCH;

	*set = (struct node_set){ .port = -1 };
	if (!*text)
		return NO_MATCH;
	if (!parse_guid(text, &q.guid))
		q.guid = 0;
	if (!parse_number(text, MAX_UNICAST_LID, &q.lid))
		q.lid = 0;
	for_each_fabric(f, list) {
		for_each_node(n, f) {
			int port;
			enum match match = match_node(n, &q, &port);

			if (match == NO_MATCH || match > best)
				continue;
			if (match < best)
				set->count = 0;
			if (!set->count || n->reachable)
				set->port = port;
			best = match;
			*array_push(set->nodes, set->count) = n;
		}
	}
	return best;
}

static bool one_host(const struct node *a, const struct node *b)
{
	return node_has_host(a) && node_has_host(b) &&
	       (!strcasecmp(host_str(a->name), host_str(b->name)) ||
		(*a->desc && desc_has_host(a) &&
		 !strcasecmp(host_str(a->desc), host_str(b->desc))));
}

/* Chips say so by their system image GUID, which 'ibnetdiscover -p' does not give. */
static bool one_box(const struct node *a, const struct node *b)
{
	if (!node_is_switch(a) || !node_is_switch(b) || a->sys_image_guid != b->sys_image_guid)
		return false;
	if (!strcmp(a->name, b->name))
		return a->sys_image_guid;
	return is_managed(a->desc) && is_managed(b->desc) && strcmp(a->desc, b->desc) &&
	       !strcmp(host_str(a->desc), host_str(b->desc));
}

static bool unambiguous(const struct node_set *set, enum match match)
{
	for (size_t i = 1; i < set->count; i++) {
		const struct node *a = set->nodes[0], *b = set->nodes[i];

		/* One adapter may be in two fabrics. */
		if (a->guid != b->guid && (match < BY_NAME || !one_box(a, b)) &&
		    (match < BY_HOST || !one_host(a, b)))
			return false;
	}
	return true;
}

/* A replaced device leaves a lost node with the same name or LID. */
static void prefer_reachable(struct node_set *set)
{
	size_t kept = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (set->nodes[i]->reachable)
			set->nodes[kept++] = set->nodes[i];
	}
	set->count = kept ?: set->count;
}

static int by_name(const void *a, const void *b)
{
	return node_cmp(*(struct node * const *)a, *(struct node * const *)b);
}

static __noreturn void die_ambiguous(const char *name, const struct node_set *set)
{
	const char *lines = "";

	for (size_t i = 0; i < MIN(set->count, MAX_CANDIDATES); i++) {
		const struct node *n = set->nodes[i];

		lines = strf("%s\n  " GUID_FMT "  %s%s", lines, n->guid, n->name,
			     n->reachable ? "" : " (lost)");
	}
	if (set->count > MAX_CANDIDATES)
		lines = strf("%s\n  and %zu more", lines, set->count - MAX_CANDIDATES);
	die("'%s' matches %zu nodes; give more of the name, or a GUID:%s", clean_str(name),
	    set->count, lines);
}

static void require_port(const struct node_set *set, u64 port)
{
	for (size_t i = 0; i < set->count; i++) {
		if (port <= MAX_PORT && node_port(set->nodes[i], port))
			return;
	}
	die("%s has no port %" PRIu64 " here; see 'ibfabric links " GUID_FMT "'",
	    set->nodes[0]->name, port, set->nodes[0]->guid);
}

struct node_set nodes_lookup(struct fabric *list, const char *name)
{
	const char *colon = strrchr(name, ':');
	struct node_set set;
	enum match match;
	bool has_port;
	u64 port = 0;

	/* GUIDs and descriptions have colons too, so the whole text gets the first try. */
	match = collect(list, name, &set);
	has_port = match > BY_WORD && colon && parse_number(colon + 1, UINT32_MAX, &port);
	if (has_port) {
		char *node = must(strndup(name, colon - name));

		free(set.nodes);
		match = collect(list, node, &set);
		free(node);
	}
	if (match == NO_MATCH)
		die("no node matches '%s'.\n"
		    "Give a GUID, LID, description or host name; 'ibfabric nodes' lists them.",
		    clean_str(name));

	sort(set.nodes, set.count, sizeof(*set.nodes), by_name);
	/* But a lost node may be the very one that a loose name was meant for. */
	if (match <= BY_HOST && !unambiguous(&set, match))
		prefer_reachable(&set);
	if (!unambiguous(&set, match))
		die_ambiguous(name, &set);
	if (has_port) {
		require_port(&set, port);
		set.port = port;
	}
	return set;
}

bool node_set_has(const struct node_set *set, const struct port *p)
{
	for (size_t i = 0; p && i < set->count; i++) {
		if (set->nodes[i] == p->node)
			return set->port < 0 || set->port == p->num;
	}
	return false;
}

static int switches_first(const void *pa, const void *pb)
{
	const struct node *a = *(struct node * const *)pa, *b = *(struct node * const *)pb;

	return node_is_switch(b) - node_is_switch(a) ?: node_cmp(a, b);
}

struct node_set nodes_sorted(struct fabric *list)
{
	struct node_set set = { .port = -1 };

	for_each_fabric(f, list) {
		for (size_t i = 0; i < f->num_nodes; i++)
			*array_push(set.nodes, set.count) = &f->nodes[i];
	}
	sort(set.nodes, set.count, sizeof(*set.nodes), switches_first);
	return set;
}

bool node_set_touches(const struct node_set *set, const struct port *p)
{
	return !set->count || node_set_has(set, p) || node_set_has(set, p->peer);
}
