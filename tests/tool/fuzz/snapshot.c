// SPDX-License-Identifier: GPL-2.0
#include "check/check.h"
#include "fuzz.h"
#include "out/findings.h"
#include "out/port.h"
#include "out/print.h"
#include "out/snapshot.h"
#include "out/status.h"
#include "source/snapshot.h"

static void judge(struct fabric *list, const struct node_set *named)
{
	struct findings *all = check_fabrics(list, &(struct check_options){ .named = named });

	for (size_t i = 0; i < all->count; i++) {
		assert_clean(all->list[i]->text);
		for (size_t j = 0; j < all->list[i]->num_items; j++)
			assert_clean(all->list[i]->items[j].text);
	}
	if (named)
		print_named_findings(all, named, true);
	else
		print_snapshot(list, all);
	json_output = false;
	findings_free(all);
}

static void use(struct fabric *list)
{
	struct node_set all;

	judge(list, NULL);
	print_statuses(list);
	if (!list->num_nodes)
		return;
	all = nodes_select(list, 1, (char *[]){ "*" }, WHOLE_NAMES);
	judge(list, &all);
	print_ports(&all);
	node_set_free(&all);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = text_of(data, size);
	struct snapshot *s = snapshot_open("input", text, size);
	struct fabric *list = snapshot_fabrics(s);

	for_each_fabric(f, list) {
		snapshot_events(s, f);
		snapshot_nodes(s, f);
		/* Now and then only one port of each node. */
		for_each_node(n, f)
			snapshot_ports(s, n, size % 4 ? 0 : 2, (struct port_parts){ 1, 1, 1 });
		fabric_connect(f);
		snapshot_logs(s, f);
	}
	if (snapshot_error(s))
		check_error(xstrdup(snapshot_error(s)));
	else
		use(list);
	fabrics_free(list);
	snapshot_close(s);
	free(text);
	return 0;
}
