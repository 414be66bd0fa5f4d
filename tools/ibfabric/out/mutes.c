// SPDX-License-Identifier: GPL-2.0
#include "model/excuse.h"
#include "model/panel.h"
#include "out/common.h"
#include "out/mutes.h"
#include "out/print.h"
#include "out/table.h"

struct row {
	const struct node *node;
	const struct excuse *mute;
};

static int by_name(const void *pa, const void *pb)
{
	const struct row *a = pa, *b = pb;

	return node_cmp(a->node, b->node) ?: a->mute->port - b->mute->port;
}

static void print_row(const struct node *n, const struct excuse *e)
{
	const char *label = panel_label_at_str(n, e->port);
	u64 until = e->period.to_ms / 1000;

	row_begin();
	print_str("fabric", "FABRIC", n->fabric->name);
	print_node("node", "NODE", n);
	print_nonzero("port", "PORT", e->port);
	print_str("panel", NULL, label);
	print_cell("PORT", label ? strf(" (%s)", label) : NULL);
	print_u64("since", NULL, e->period.from_ms / 1000);
	print_number("until", "UNTIL", until, "%s (in %s)", time_str(until),
		     duration_str(e->period.to_ms - MIN(now_ms(), e->period.to_ms)));
	print_bool("reachable", n->reachable);
	print_cell("NOTE", n->reachable ? NULL : "lost");
	print_str("reason", "REASON", *e->reason ? e->reason : NULL);
	row_end(PLAIN);
}

void print_mutes(struct fabric *list)
{
	struct row *rows = NULL;
	size_t count = 0;

	for_each_fabric(f, list) {
		for_each_excuse(e, f) {
			const struct node *n = fabric_node(f, e->guid);

			if (n && excuse_mutes_now(e))
				*array_push(rows, count) = (struct row){ n, e };
		}
	}
	sort(rows, count, sizeof(*rows), by_name);
	open_list("mutes");
	table_begin(list->next ? "FABRIC" : "", "NODE", ">PORT", "UNTIL", "NOTE", "REASON", NULL);
	for (size_t i = 0; i < count; i++)
		print_row(rows[i].node, rows[i].mute);
	table_print();
	close_list();
	if (!count)
		remark("Nothing is muted.");
	free(rows);
}
