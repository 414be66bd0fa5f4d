// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>

#include "model/lookup.h"
#include "model/panel.h"
#include "util/hostlist.h"

#define MAX_CANDIDATES	8
#define MAX_GLOBS	1000		/* each is held against every node */
#define ANY_PORT	(-2)

/* The first kind that any node matches decides. */
enum match {
	BY_GUID, BY_LID, BY_NAME, BY_NAME_ANY_CASE, BY_HOST, BY_GLOB, BY_WORD, BY_PART, NO_MATCH
};

/* The nodes that one name fits best. */
struct found {
	struct pick *picks;
	size_t count;
	enum match match;
};

/* A node under its host name without the domain, so that long lists need no scans. */
struct keyed {
	char *key;
	struct node *node;
};

struct selection {
	struct fabric *list;
	enum ambiguity ambiguity;
	struct keyed *index;
	size_t indexed, globs;
	struct node_set set;
	/* Of the present argument: */
	size_t matched, missed;
	char *missing[MAX_CANDIDATES];
};

bool is_managed(const char *name)
{
	return !strncmp(name, "MF0;", 4);
}

const char *host_str(const char *clean)
{
	if (is_managed(clean))
		return strf("%.*s", (int)strcspn(clean + 4, ":"), clean + 4);
	return strf("%.*s", (int)strcspn(clean, " "), clean);
}

const char *short_name_str(u8 type, const char *clean)
{
	const char *host, *chip;

	if (type != IB_FABRIC_NODE_SWITCH || !is_managed(clean))
		return clean;
	host = host_str(clean);
	chip = strchrnul(clean + 4 + strlen(host), '/');
	return *host ? strf("%s%s", host, strcmp(chip, "/U1") ? chip : "") : clean;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

bool desc_is_firmwares(const char *desc)
{
	return !*desc || strstr(desc, "Mellanox Technologies") ||
	       (starts_with(desc, "MT") &&
		starts_with(desc + 2 + strspn(desc + 2, "0123456789"), " Connect")) ||
	       starts_with(desc, "Intel Infiniband HCA") ||
	       starts_with(desc, "QLogic Infiniband HCA");
}

bool desc_is_factory(const char *desc)
{
	return desc_is_firmwares(desc) || starts_with(desc, "localhost ") ||
	       starts_with(desc, "localhost.") || starts_with(desc, "(none) ");
}

bool node_has_host(const struct node *n)
{
	return n->type == IB_FABRIC_NODE_CA && (n->mapped || !desc_is_firmwares(n->desc));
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
	if (is_managed(name) && !strcasecmp(short_name_str(IB_FABRIC_NODE_SWITCH, name), text))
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

static bool is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

static const char *key_str(const char *name)
{
	const char *host = host_str(name);

	return strf("%.*s", (int)strcspn(host, "."), host);
}

static enum match match_glob(const char *name, const char *glob)
{
	const char * const forms[] = { name, host_str(name), key_str(name) };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (!fnmatch(glob, forms[i], FNM_CASEFOLD))
			return BY_GLOB;
	}
	return NO_MATCH;
}

static void consider(struct found *found, struct node *n, int port, enum match match)
{
	if (match == NO_MATCH || match > found->match)
		return;
	if (match < found->match)
		found->count = 0;
	found->match = match;
	*array_push(found->picks, found->count) = (struct pick){ n, port };
}

static void consider_names(struct found *found, struct node *n, const char *text,
			   enum match (*match)(const char *name, const char *text))
{
	enum match by_name = match(n->name, text);
	enum match by_desc = n->mapped ? match(clean_str(n->desc), text) : NO_MATCH;

	consider(found, n, WHOLE_NODE, MIN(by_name, by_desc));
}

/* @guid or @lid is 0 if the name cannot be one. */
static void consider_address(struct found *found, struct node *n, u64 guid, u64 lid)
{
	enum match match = NO_MATCH;
	int port = WHOLE_NODE;

	if (guid && n->guid == guid) {
		consider(found, n, WHOLE_NODE, BY_GUID);
		return;
	}
	for_each_port(p, n) {
		bool by_guid = guid && p->guid == guid;

		if (by_guid || (lid && p->lid && lid - p->lid < BIT(p->lmc & 7))) {
			/* A switch's ports have one address, and so have an adapter's planes. */
			port = node_is_switch(n) || match != NO_MATCH ? WHOLE_NODE : p->num;
			match = by_guid ? BY_GUID : BY_LID;
		}
	}
	consider(found, n, port, match);
}

static int by_key(const void *a, const void *b)
{
	return strcasecmp(((const struct keyed *)a)->key, ((const struct keyed *)b)->key);
}

static void index_nodes(struct selection *s)
{
	for_each_fabric(f, s->list) {
		for_each_node(n, f) {
			const char *key = key_str(n->name);
			const char *other = n->mapped ? key_str(clean_str(n->desc)) : key;

			*array_push(s->index, s->indexed) = (struct keyed){ xstrdup(key), n };
			if (strcasecmp(key, other))
				*array_push(s->index, s->indexed) =
					(struct keyed){ xstrdup(other), n };
		}
	}
	sort(s->index, s->indexed, sizeof(*s->index), by_key);
}

/* Finds all that match by their whole name or as a host. */
static void consider_indexed(struct found *found, const struct selection *s, const char *text)
{
	const struct keyed wanted = { .key = (char *)key_str(text) };
	const struct keyed *first = search(&wanted, s->index, s->indexed, sizeof(wanted), by_key);

	if (!first)
		return;
	while (first > s->index && !by_key(first - 1, first))
		first--;
	for (const struct keyed *k = first; k < s->index + s->indexed && !by_key(k, first); k++)
		consider_names(found, k->node, text, match_text);
	if (found->match > BY_HOST)
		*found = (struct found){ .picks = found->picks, .match = NO_MATCH };
}

/* What a range made is a whole name or a host's: never an address, nor a part of a name. */
static struct found find(struct selection *s, const char *text, bool ranged)
{
	struct found found = { .match = NO_MATCH };
	u64 guid, lid;

	if (!*text)
		return found;
	if (ranged || !parse_guid(text, &guid))
		guid = 0;
	if (ranged || !parse_number(text, MAX_UNICAST_LID, &lid))
		lid = 0;
	for_each_fabric(f, guid || lid ? s->list : NULL) {
		for_each_node(n, f)
			consider_address(&found, n, guid, lid);
	}
	if (!found.count)
		consider_indexed(&found, s, text);
	/* A LID that nobody has must not find the node that has it in its name. */
	if (found.count || lid || (ranged && !is_glob(text)))
		return found;
	if (is_glob(text) && ++s->globs > MAX_GLOBS)
		die("more than %d globs were given", MAX_GLOBS);
	for_each_fabric(f, s->list) {
		for_each_node(n, f)
			consider_names(&found, n, text, is_glob(text) ? match_glob : match_text);
	}
	if (s->ambiguity == WHOLE_NAMES && found.match > BY_GLOB)
		found = (struct found){ .picks = found.picks, .match = NO_MATCH };
	return found;
}

static bool one_host(const struct node *a, const struct node *b)
{
	return node_has_host(a) && node_has_host(b) &&
	       (!strcasecmp(host_str(a->name), host_str(b->name)) ||
		(!desc_is_firmwares(a->desc) &&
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

bool nodes_one_unit(const struct node *a, const struct node *b)
{
	return a->guid == b->guid || one_host(a, b) || one_box(a, b);
}

static bool unambiguous(const struct found *found)
{
	for (size_t i = 1; i < found->count; i++) {
		const struct node *a = found->picks[0].node, *b = found->picks[i].node;

		/* One adapter may be in two fabrics. */
		if (a->guid != b->guid && (found->match < BY_NAME || !one_box(a, b)) &&
		    (found->match < BY_HOST || !one_host(a, b)))
			return false;
	}
	return true;
}

/* A replaced device leaves a lost node with the same name or LID. */
static void prefer_reachable(struct found *found)
{
	size_t kept = 0;

	for (size_t i = 0; i < found->count; i++) {
		if (found->picks[i].node->reachable)
			found->picks[kept++] = found->picks[i];
	}
	found->count = kept ?: found->count;
}

static int picks_by_name(const void *a, const void *b)
{
	return node_cmp(((const struct pick *)a)->node, ((const struct pick *)b)->node);
}

static __noreturn void die_ambiguous(const char *name, const struct found *found)
{
	const char *lines = "";

	for (size_t i = 0; i < MIN(found->count, MAX_CANDIDATES); i++) {
		const struct node *n = found->picks[i].node;

		lines = strf("%s\n  " GUID_FMT "  %s%s", lines, n->guid, n->name,
			     n->reachable ? "" : " (lost)");
	}
	if (found->count > MAX_CANDIDATES)
		lines = strf("%s\n  and %zu more", lines, found->count - MAX_CANDIDATES);
	die("'%s' matches %zu nodes; give more of the name, a GUID, or a glob for all:%s",
	    clean_str(name), found->count, lines);
}

static void settle_ambiguity(const struct selection *s, const char *name, struct found *found)
{
	bool refuse = s->ambiguity == REFUSE_AMBIGUOUS && found->match != BY_GLOB;

	sort(found->picks, found->count, sizeof(*found->picks), picks_by_name);
	/* But a lost node may be the very one that a loose name was meant for. */
	if (found->match <= (refuse ? BY_HOST : BY_LID) && !unambiguous(found))
		prefer_reachable(found);
	if (refuse && !unambiguous(found))
		die_ambiguous(name, found);
}

/* A number, or what could be a panel label: not the SB7800/U1 that ends a description. */
static bool is_port(const char *text)
{
	u64 number;

	if (parse_number(text, UINT32_MAX, &number))
		return true;
	text += strncasecmp(text, "ib", 2) ? 0 : 2;
	return strchr(text, '/') && !text[strspn(text, "0123456789/ ")];
}

static const struct port *port_called(const struct node *n, const char *text)
{
	u64 number;

	if (parse_number(text, MAX_PORT, &number))
		return node_port(n, number);
	number = panel_port(n, text);
	return number ? node_port(n, number) : NULL;
}

static void narrow_to_port(struct found *found, const char *port)
{
	const struct node *first = found->picks[0].node;
	size_t kept = 0;

	for (size_t i = 0; i < found->count; i++) {
		const struct port *p = port_called(found->picks[i].node, port);

		if (p)
			found->picks[kept++] = (struct pick){ p->node, p->num };
	}
	if (!kept)
		die("%s has no port %s here; see 'ibfabric links " GUID_FMT "'", first->name,
		    clean_str(port), first->guid);
	found->count = kept;
}

static void select_name(const char *name, bool ranged, void *selection)
{
	struct selection *s = selection;
	const char *colon = strrchr(name, ':');
	/* GUIDs and descriptions have colons too, so the whole text gets the first try. */
	struct found found = find(s, name, ranged);
	bool has_port = colon && is_port(colon + 1) &&
			(found.match > BY_WORD || found.match == BY_HOST);

	if (has_port) {
		char *node = must(strndup(name, colon - name));

		free(found.picks);
		found = find(s, node, ranged);
		free(node);
	}
	if (found.count) {
		s->matched++;
		settle_ambiguity(s, name, &found);
		if (has_port)
			narrow_to_port(&found, colon + 1);
	} else if (s->missed++ < MAX_CANDIDATES) {
		s->missing[s->missed - 1] = text_clean(name);
	}
	for (size_t i = 0; i < found.count; i++)
		*array_push(s->set.picks, s->set.num_picks) = found.picks[i];
	free(found.picks);
}

/* A description may have commas and brackets of its own. */
static bool is_whole_name(const struct selection *s, const char *text)
{
	struct found found = { .match = NO_MATCH };

	consider_indexed(&found, s, text);
	free(found.picks);
	return found.match <= BY_NAME_ANY_CASE;
}

static void select_argument(struct selection *s, const char *argument)
{
	const char *missing = "";

	s->matched = 0;
	s->missed = 0;
	if (*argument && is_whole_name(s, argument))
		select_name(argument, false, s);
	else
		hostlist_expand(argument, select_name, s);
	if (!s->matched)
		die("no node matches '%s'.\n"
		    "Give a GUID, LID, description or host name; 'ibfabric nodes' lists them.",
		    clean_str(argument));

	for (size_t i = 0; i < MIN(s->missed, MAX_CANDIDATES); i++) {
		missing = strf("%s%s%s", missing, i ? ", " : "", s->missing[i]);
		free(s->missing[i]);
	}
	if (s->missed > MAX_CANDIDATES)
		missing = strf("%s and %zu more", missing, s->missed - MAX_CANDIDATES);
	s->set.missed += s->missed;
	if (s->missed)
		warning("no node matches %s", missing);
}

static int by_guid_and_port(const void *pa, const void *pb)
{
	const struct pick *a = pa, *b = pb;

	return cmp_u64(a->node->guid, b->node->guid) ?: a->port == ANY_PORT ? 0 : a->port - b->port;
}

static void list_picked_nodes(struct node_set *set)
{
	sort(set->picks, set->num_picks, sizeof(*set->picks), picks_by_name);
	for (size_t i = 0; i < set->num_picks; i++) {
		if (!i || set->picks[i].node != set->picks[i - 1].node)
			*array_push(set->nodes, set->count) = set->picks[i].node;
	}
	sort(set->picks, set->num_picks, sizeof(*set->picks), by_guid_and_port);
}

struct node_set nodes_select(struct fabric *list, int argc, char * const *argv,
			     enum ambiguity ambiguity)
{
	struct selection s = { .list = list, .ambiguity = ambiguity };

	if (argc)
		index_nodes(&s);
	for (int i = 0; i < argc; i++)
		select_argument(&s, argv[i]);
	list_picked_nodes(&s.set);

	for (size_t i = 0; i < s.indexed; i++)
		free(s.index[i].key);
	free(s.index);
	return s.set;
}

void node_set_free(struct node_set *set)
{
	free(set->nodes);
	free(set->picks);
}

static bool picked(const struct node_set *set, u64 guid, int port)
{
	struct node node = { .guid = guid };
	const struct pick pick = { &node, port };

	return search(&pick, set->picks, set->num_picks, sizeof(pick), by_guid_and_port);
}

bool node_set_has_whole(const struct node_set *set, const struct node *n)
{
	return picked(set, n->guid, WHOLE_NODE);
}

bool node_set_has_guid(const struct node_set *set, u64 guid, u8 port)
{
	return picked(set, guid, WHOLE_NODE) || picked(set, guid, port ?: ANY_PORT);
}

bool node_set_has(const struct node_set *set, const struct port *p)
{
	return p && (node_set_has_whole(set, p->node) || picked(set, p->node->guid, p->num));
}

bool node_set_stands_for(const struct node_set *set, const struct port *p)
{
	return p->peer && node_set_has(set, p) && (port_leads(p) || !node_set_has(set, p->peer));
}

static int switches_first(const void *pa, const void *pb)
{
	const struct node *a = *(struct node * const *)pa, *b = *(struct node * const *)pb;

	return node_is_switch(b) - node_is_switch(a) ?: node_cmp(a, b);
}

struct node_set nodes_sorted(struct fabric *list)
{
	struct node_set set = {};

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
