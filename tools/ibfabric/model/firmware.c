// SPDX-License-Identifier: GPL-2.0
#include "model/firmware.h"

static int firmware_cmp(const struct node *a, const struct node *b)
{
	return strcmp(a->board_id, b->board_id) ?: strverscmp(b->fw_ver, a->fw_ver);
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
	       !*x->fw_ver - !*y->fw_ver ?: cmp_u64(b->count, a->count) ?: firmware_cmp(x, y);
}

struct firmware_groups firmware_group(const struct node_set *set)
{
	struct firmware_groups all = { .nodes = xcalloc(set->count, sizeof(*all.nodes)) };
	size_t count = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (set->nodes[i]->reachable && !node_is_aggregation(set->nodes[i]))
			all.nodes[count++] = set->nodes[i];
	}
	sort(all.nodes, count, sizeof(*all.nodes), by_firmware);
	for (size_t i = 0; i < count; i++) {
		if (!i || firmware_cmp(all.nodes[i - 1], all.nodes[i]))
			array_push(all.list, all.count)->nodes = &all.nodes[i];
		all.list[all.count - 1].count++;
	}
	sort(all.list, all.count, sizeof(*all.list), usual_first);
	for (size_t i = 1; i < all.count; i++) {
		const struct firmware_group *before = &all.list[i - 1];
		const struct node *n = all.list[i].nodes[0];

		if (*n->board_id && *n->fw_ver && !strcmp(n->board_id, before->nodes[0]->board_id))
			all.list[i].usual = before->usual ?: before->nodes[0]->fw_ver;
	}
	return all;
}

void firmware_groups_free(struct firmware_groups *groups)
{
	free(groups->list);
	free(groups->nodes);
}
