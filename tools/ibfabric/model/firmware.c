// SPDX-License-Identifier: GPL-2.0
#include "model/firmware.h"

static int firmware_cmp(const struct node *a, const struct node *b)
{
	return strcmp(a->board_id, b->board_id) ?: b->reachable - a->reachable ?:
	       strverscmp(b->fw_ver, a->fw_ver);
}

static int by_firmware(const void *pa, const void *pb)
{
	const struct node *a = *(struct node * const *)pa, *b = *(struct node * const *)pb;

	return firmware_cmp(a, b) ?: node_cmp(a, b);
}

/* Of two versions that are as common, the newer is taken for the usual one. */
static int usual_first(const void *pa, const void *pb)
{
	const struct firmware_group *a = pa, *b = pb;
	const struct node *x = a->nodes[0], *y = b->nodes[0];

	return !*x->board_id - !*y->board_id ?: strcmp(x->board_id, y->board_id) ?:
	       y->reachable - x->reachable ?: !*x->fw_ver - !*y->fw_ver ?:
	       !!a->usual - !!b->usual ?: cmp_u64(b->count, a->count) ?: firmware_cmp(x, y);
}

static struct firmware_groups group(const struct node_set *set, bool lost_too)
{
	struct firmware_groups all = { .nodes = xcalloc(set->count, sizeof(*all.nodes)) };
	size_t count = 0;

	for (size_t i = 0; i < set->count; i++) {
		if ((lost_too || set->nodes[i]->reachable) && !node_is_aggregation(set->nodes[i]))
			all.nodes[count++] = set->nodes[i];
	}
	sort(all.nodes, count, sizeof(*all.nodes), by_firmware);
	for (size_t i = 0; i < count; i++) {
		if (!i || firmware_cmp(all.nodes[i - 1], all.nodes[i]))
			array_push(all.list, all.count)->nodes = &all.nodes[i];
		all.list[all.count - 1].count++;
	}
	sort(all.list, all.count, sizeof(*all.list), usual_first);
	return all;
}

/* The first group of a board has its usual version. */
static const char *usual_of(const struct node *n, const struct firmware_groups *voters)
{
	for (size_t i = 0; *n->board_id && *n->fw_ver && i < voters->count; i++) {
		const struct node *most = voters->list[i].nodes[0];

		if (*most->fw_ver && !strcmp(most->board_id, n->board_id))
			return strcmp(most->fw_ver, n->fw_ver) ? most->fw_ver : NULL;
	}
	return NULL;
}

struct firmware_groups firmware_group(const struct node_set *all, const struct node_set *named)
{
	struct firmware_groups voters = group(all, false);
	struct firmware_groups groups = named ? group(named, true) : voters;

	for (size_t i = 0; i < groups.count; i++)
		groups.list[i].usual = usual_of(groups.list[i].nodes[0], &voters);
	sort(groups.list, groups.count, sizeof(*groups.list), usual_first);
	if (named)
		firmware_groups_free(&voters);
	return groups;
}

void firmware_groups_free(struct firmware_groups *groups)
{
	free(groups->list);
	free(groups->nodes);
}
