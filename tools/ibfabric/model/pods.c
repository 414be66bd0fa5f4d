// SPDX-License-Identifier: GPL-2.0
#include "model/pods.h"
#include "util/sets.h"
#include "util/vote.h"

/* Twins have more than half of their uplinks to the same switches. @shared is left all 0. */
static void join_twins(const struct tiers *t, const struct node *n, const unsigned int *uplinks,
		       unsigned int *shared, size_t *twins)
{
	size_t self = node_index(n);

	for_each_neighbour(up, t, n) {
		if (!right_above(t, up->node, n))
			continue;
		for_each_neighbour(down, t, up->node) {
			size_t other = node_index(down->node);
			unsigned int half = MAX(uplinks[self], uplinks[other]) / 2;
			bool joined = shared[other] > half;

			shared[other] += MIN(up->cables, down->cables);
			if (!joined && shared[other] > half && right_above(t, up->node, down->node))
				sets_join(twins, self, other);
		}
	}
	for_each_neighbour(up, t, n) {
		for_each_neighbour(down, t, up->node)
			shared[node_index(down->node)] = 0;
	}
}

static size_t *find_twins(const struct tiers *t)
{
	size_t count = t->fabric->num_nodes, *twins = sets_new(count);
	unsigned int *uplinks = xcalloc(count, sizeof(*uplinks));
	unsigned int *shared = xcalloc(count, sizeof(*shared));

	for_each_node(n, t->fabric)
		uplinks[node_index(n)] = count_uplinks(t, n);
	for_each_node(n, t->fabric)
		join_twins(t, n, uplinks, shared, twins);
	for (size_t i = 0; i < count; i++)
		twins[i] = sets_find(twins, i);
	free(shared);
	free(uplinks);
	return twins;
}

/* The label that most cables from @n to @tier lead to. */
static struct majority commonest(const struct tiers *t, const struct node *n, unsigned int tier,
				 const size_t *labels)
{
	struct ballot ballot = {};

	for_each_port(p, n) {
		if (to_switch(p) && tier_of(t, p->peer->node) == tier)
			vote(&ballot, labels[node_index(p->peer->node)]);
	}
	return count_votes(&ballot);
}

struct pods pods_find(const struct tiers *t, const struct node_set *sorted)
{
	size_t count = t->fabric->num_nodes, *twins = find_twins(t);
	size_t *serves = xcalloc(count, sizeof(*serves));
	struct pod **by_label = xcalloc(count, sizeof(*by_label));
	struct pods pods = {
		.above = xcalloc(count, sizeof(*pods.above)),
		.below = xcalloc(count, sizeof(*pods.below)),
		.has_twin = xcalloc(count, sizeof(*pods.has_twin)),
	};

	for (size_t i = 0; i < count; i++) {
		pods.has_twin[i] |= twins[i] != i;
		pods.has_twin[twins[i]] |= twins[i] != i;
	}
	for (size_t i = 0; i < sorted->count; i++) {
		const struct node *n = sorted->nodes[i];
		struct majority label;
		struct pod *pod;

		if (tier_of(t, n) <= LEAF_TIER)
			continue;
		label = commonest(t, n, tier_of(t, n) - 1, twins);
		if (!label.total)
			continue;
		serves[node_index(n)] = label.value;
		if (!by_label[label.value]) {
			by_label[label.value] = xcalloc(1, sizeof(*pod));
			*array_push(pods.list, pods.count) = by_label[label.value];
		}
		pod = by_label[label.value];
		pod->tier = tier_of(t, n) - 1;
		*array_push(pod->upper, pod->num_upper) = n;
		pods.below[node_index(n)] = pod;
	}
	for (size_t i = 0; i < sorted->count; i++) {
		const struct node *n = sorted->nodes[i];
		struct pod *pod;

		if (!count_uplinks(t, n))
			continue;
		pod = by_label[commonest(t, n, tier_of(t, n) + 1, serves).value];
		*array_push(pod->lower, pod->num_lower) = n;
		pods.above[node_index(n)] = pod;
	}
	free(by_label);
	free(serves);
	free(twins);
	return pods;
}

void pods_free(struct pods *pods)
{
	for (size_t i = 0; i < pods->count; i++) {
		free(pods->list[i]->lower);
		free(pods->list[i]->upper);
		free(pods->list[i]);
	}
	free(pods->list);
	free(pods->above);
	free(pods->below);
	free(pods->has_twin);
}
