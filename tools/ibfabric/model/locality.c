// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/locality.h"
#include "util/sets.h"

#define TOP		"top"
#define MAX_STEM	48
#define HOST_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

struct builder {
	const struct design *design;
	struct locality locality;
	char **names;			/* of switches, by node_index() */
	size_t *near;			/* sets of switches, which grow with each tier */
	struct branch **loose;		/* those with no branch above them yet */
	size_t num_loose;
};

/* It never has two signs in a row, which leaves "--" for what we add. */
static char *stem_of(const struct node *n)
{
	const char *text = short_name_str(n->type, n->name);
	char *stem = xcalloc(MAX_STEM + 1, 1);
	size_t length = 0;

	if (!n->mapped && desc_is_firmwares(n->desc))
		text = "";
	for (; *text && length < MAX_STEM; text++) {
		if (isascii(*text) && isalnum(*text))
			stem[length++] = *text;
		else if (length && isalnum(stem[length - 1]))
			stem[length++] = *text == '-' ? '-' : '_';
	}
	if (length && !isalnum(stem[length - 1]))
		stem[length - 1] = '\0';
	return stem;
}

static int by_text(const void *a, const void *b)
{
	return strcasecmp(**(char ** const *)a, **(char ** const *)b);
}

/* By its own name; with its GUID if that is not its alone. Neither depends on any order. */
static char **name_switches(const struct tiers *t)
{
	const struct fabric *f = t->fabric;
	char **names = xcalloc(f->num_nodes, sizeof(*names)), ***sorted = NULL;
	size_t count = 0, end;

	for_each_node(n, f) {
		/* A switch that was replaced has no cables, and leaves its name to the next. */
		if (!rank_of(t, n)->hosts && !rank_of(t, n)->num_neighbours)
			continue;
		names[node_index(n)] = stem_of(n);
		*array_push(sorted, count) = &names[node_index(n)];
	}
	sort(sorted, count, sizeof(*sorted), by_text);
	for (size_t i = 0; i < count; i = end) {
		for (end = i + 1; end < count && !by_text(&sorted[i], &sorted[end]);)
			end++;
		if (end - i == 1 && **sorted[i] && strcasecmp(*sorted[i], TOP))
			continue;
		for (size_t j = i; j < end; j++) {
			char *stem = *sorted[j];

			*sorted[j] = xasprintf("%s--%016" PRIx64, *stem ? stem : "switch",
					       f->nodes[sorted[j] - names].guid);
			free(stem);
		}
	}
	free(sorted);
	return names;
}

static struct branch *add_branch(struct builder *b, const struct node *n, const char *suffix)
{
	struct branch *branch = xcalloc(1, sizeof(*branch));

	branch->name = xasprintf("%s%s", n ? b->names[node_index(n)] : TOP, suffix);
	branch->node = n;
	*array_push(b->locality.branches, b->locality.count) = branch;
	return branch;
}

static void adopt(struct branch *parent, const struct branch *child)
{
	*array_push(parent->members, parent->count) = child->name;
	parent->level = MAX(parent->level, child->level + 1);
}

static bool schedulable(const struct host *h)
{
	return !host_has_default_name(h) && !h->name[strspn(h->name, HOST_LETTERS)] &&
	       isalnum((unsigned char)*h->name);
}

static int by_switch(const void *a, const void *b)
{
	return node_cmp((*(struct branch * const *)a)->node, (*(struct branch * const *)b)->node);
}

static void add_groups(struct builder *b)
{
	const struct design *d = b->design;
	struct branch **by_group = xcalloc(d->nodes.count, sizeof(*by_group));

	for_each_host(h, &d->hosts) {
		const struct node *group = wiring_of(&d->rails, h)->group;
		struct branch **branch = &by_group[node_index(group)];
		bool on_spine = tier_of(&d->tiers, group) > LEAF_TIER;

		if (!schedulable(h)) {
			*array_push(b->locality.left_out, b->locality.num_left_out) = h;
			continue;
		}
		/* Slurm's switches have either hosts or switches below them. */
		if (!*branch)
			*branch = add_branch(b, group, on_spine ? "--hosts" : "");
		*array_push((*branch)->members, (*branch)->count) = h->name;
	}
	sort(b->locality.branches, b->locality.count, sizeof(*by_group), by_switch);
	for (size_t i = 0; i < b->locality.count; i++)
		*array_push(b->loose, b->num_loose) = b->locality.branches[i];
	for_each_node(n, d->tiers.fabric) {
		const struct node *group = d->rails.group[node_index(n)];

		if (group)
			sets_join(b->near, node_index(n), node_index(group));
	}
	free(by_group);
}

/* What a set of switches that are near each other comes to, on one tier. */
struct crown {
	const struct node *first;	/* upper switch */
	size_t loose;
	struct branch *branch;
};

static struct crown *crown_of(struct builder *b, struct crown *crowns, const struct node *n)
{
	return &crowns[sets_find(b->near, node_index(n))];
}

static void join_pods(struct builder *b, unsigned int tier)
{
	const struct pods *pods = &b->design->pods;

	for_each_node(n, b->design->tiers.fabric) {
		const struct pod *pod = tier_of(&b->design->tiers, n) == tier ?
					pods->above[node_index(n)] : pods->below[node_index(n)];

		if (pod && pod->tier == tier)
			sets_join(b->near, node_index(n), node_index(pod->upper[0]));
	}
}

/* A branch for each set that has several loose ones, unless that is all: then it is the top. */
static void add_level(struct builder *b, unsigned int tier)
{
	const struct pods *pods = &b->design->pods;
	struct crown *crowns = xcalloc(b->design->nodes.count, sizeof(*crowns));
	size_t kept = 0;

	join_pods(b, tier);
	for (size_t i = 0; i < pods->count; i++) {
		struct crown *crown = crown_of(b, crowns, pods->list[i]->upper[0]);

		if (pods->list[i]->tier == tier && !crown->first)
			crown->first = pods->list[i]->upper[0];
	}
	for (size_t i = 0; i < b->num_loose; i++)
		crown_of(b, crowns, b->loose[i]->node)->loose++;
	for (size_t i = 0; i < b->num_loose; i++) {
		struct branch *child = b->loose[i];
		struct crown *crown = crown_of(b, crowns, child->node);

		if (!crown->first || crown->loose == 1 || crown->loose == b->num_loose) {
			b->loose[kept++] = child;
			continue;
		}
		if (!crown->branch) {
			crown->branch = add_branch(b, crown->first, "");
			b->loose[kept++] = crown->branch;
		}
		adopt(crown->branch, child);
	}
	b->num_loose = kept;
	free(crowns);
}

struct locality locality_find(const struct design *d)
{
	struct builder b = {
		.design = d,
		.names = name_switches(&d->tiers),
		.near = sets_new(d->nodes.count),
	};

	add_groups(&b);
	for (unsigned int tier = LEAF_TIER; tier < MIN(d->tiers.count, MAX_TREE_TIERS); tier++)
		add_level(&b, tier);
	if (b.num_loose > 1) {
		struct branch *top = add_branch(&b, NULL, "");

		for (size_t i = 0; i < b.num_loose; i++)
			adopt(top, b.loose[i]);
	}
	for (size_t i = 0; i < d->nodes.count; i++)
		free(b.names[i]);
	free(b.names);
	free(b.near);
	free(b.loose);
	return b.locality;
}

void locality_free(struct locality *l)
{
	for (size_t i = 0; i < l->count; i++) {
		free(l->branches[i]->name);
		free(l->branches[i]->members);
		free(l->branches[i]);
	}
	free(l->branches);
	free(l->left_out);
}
