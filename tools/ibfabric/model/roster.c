// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/lookup.h"
#include "model/roster.h"
#include "util/paste.h"

/* Of the entries with one key, the first rank decides. */
enum rank { PORT_GUID, NAME, NAME_LESS_DOMAIN, HOST, HOST_LESS_DOMAIN };

struct roster_entry {
	char *key;
	const struct node *node;
	enum rank rank;
};

char *roster_key(const char *name)
{
	char *key = xstrdup(name), *end = key;

	paste_plain(key);
	for (const char *s = key; *s; s++) {
		if (*s != '\'' && (*s != ' ' || (end > key && end[-1] != ' ')))
			*end++ = *s & 0x80 ? *s : tolower(*s);
	}
	end -= end > key && end[-1] == ' ';
	*end = '\0';
	return key;
}

/* "gpu1 mlx5_0" for "gpu1.example.org mlx5_0"; NULL if it has no domain. */
static const char *less_domain_str(const char *name)
{
	int host = strcspn(name, ". ");

	if (name[host] != '.' || !isalpha((unsigned char)name[host + 1]))
		return NULL;
	return strf("%.*s%s", host, name, strchrnul(name, ' '));
}

static void add(struct roster *r, const struct node *n, const char *name, enum rank rank)
{
	if (!name || !*name)
		return;
	*array_push(r->entries, r->count) = (struct roster_entry){ roster_key(name), n, rank };
}

static void add_names(struct roster *r, const struct node *n, const char *name)
{
	const char *host = host_str(name);

	add(r, n, name, NAME);
	add(r, n, less_domain_str(name), NAME_LESS_DOMAIN);
	if (n->type == IB_FABRIC_NODE_CA && !node_has_host(n))
		return;
	add(r, n, host, HOST);
	add(r, n, less_domain_str(host), HOST_LESS_DOMAIN);
}

static int entry_cmp(const void *pa, const void *pb)
{
	const struct roster_entry *a = pa, *b = pb;

	return strcmp(a->key, b->key) ?: cmp_u64(a->rank, b->rank) ?:
	       b->node->reachable - a->node->reachable ?: cmp_u64(a->node->guid, b->node->guid);
}

struct roster roster_new(const struct fabric *f)
{
	struct roster r = { .fabric = f };
	size_t kept = 0;

	for_each_node(n, f) {
		add_names(&r, n, n->name);
		if (n->mapped)
			add_names(&r, n, clean_str(n->desc));
		for_each_port(p, n) {
			if (!node_is_switch(n) && p->guid && p->guid != n->guid)
				add(&r, n, guid_str(p->guid), PORT_GUID);
		}
	}
	sort(r.entries, r.count, sizeof(*r.entries), entry_cmp);
	for (size_t i = 0; i < r.count; i++) {
		if (kept && !entry_cmp(&r.entries[kept - 1], &r.entries[i]))
			free(r.entries[i].key);
		else
			r.entries[kept++] = r.entries[i];
	}
	r.count = kept;
	return r;
}

void roster_free(struct roster *r)
{
	for (size_t i = 0; i < r->count; i++)
		free(r->entries[i].key);
	free(r->entries);
}

static int key_cmp(const void *key, const void *e)
{
	return strcmp(key, ((const struct roster_entry *)e)->key);
}

/* The first entry with @key, or NULL; bsearch() gives any. */
static const struct roster_entry *first_entry(const struct roster *r, const char *key)
{
	const struct roster_entry *e = lower_bound(key, r->entries, r->count, sizeof(*e), key_cmp);

	return e && !key_cmp(key, e) ? e : NULL;
}

/* A replaced device leaves a lost node of the same name, which is no rival. */
static const struct node *rival_of(const struct roster *r, const struct roster_entry *e)
{
	const struct roster_entry *next = e + 1;

	if (next == r->entries + r->count || next->rank != e->rank || strcmp(next->key, e->key))
		return NULL;
	return next->node->reachable || strcmp(next->node->name, e->node->name) ? next->node : NULL;
}

static const struct roster_entry *find_less_domain(const struct roster *r, const char *key)
{
	const char *bare = less_domain_str(key);
	const struct roster_entry *e = bare ? first_entry(r, bare) : NULL;

	/* Another domain makes it another host. */
	return e && (e->rank == NAME || e->rank == HOST) ? e : NULL;
}

struct roster_match roster_find(const struct roster *r, const char *name)
{
	const char *key = short_lived(roster_key(name));
	const struct roster_entry *e = NULL;
	u64 guid;

	if (parse_guid(key, &guid)) {
		const struct node *n = fabric_node(r->fabric, guid);

		if (n)
			return (struct roster_match){ .node = n };
		e = first_entry(r, guid_str(guid));
	}
	e = e ?: first_entry(r, key) ?: find_less_domain(r, key);
	if (!e)
		return (struct roster_match){};
	return (struct roster_match){ e->node, rival_of(r, e), e->rank >= HOST };
}

static bool finds_alone(const struct roster *r, const char *name, const struct node *n)
{
	struct roster_match match = roster_find(r, name);

	return match.node == n && !match.rival && !names_aggregation_node(name);
}

bool names_aggregation_node(const char *text)
{
	return strcasestr(text, "Technologies Aggregation Node");
}

const char *roster_name_str(const struct roster *r, const struct node *n)
{
	/* MF0;leaf1:MQM9700/U1 is leaf1 to people, and stays so when the model changes. */
	if (node_is_switch(n) && is_managed(n->name) && finds_alone(r, host_str(n->name), n))
		return host_str(n->name);
	return finds_alone(r, n->name, n) ? n->name : guid_str(n->guid);
}
