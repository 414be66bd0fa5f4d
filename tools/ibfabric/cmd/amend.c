// SPDX-License-Identifier: GPL-2.0
#include "cmd/amend.h"
#include "model/names.h"
#include "source/load.h"

struct fabric *amend_begin(int argc, char **argv, struct node_set *set)
{
	struct fabric *list;

	if (load_opts.from)
		die("a snapshot cannot be changed; run this where the module is, without --from");
	/* So that no interval of errors lies half before this moment and half after it. */
	fabrics_record(false);
	list = fabrics_load(LOAD_PORTS);
	*set = nodes_select(list, argc, argv, REFUSE_AMBIGUOUS);
	for (size_t i = 0; i < set->count; i++) {
		const struct fabric *f = set->nodes[i]->fabric;

		if (!f->history.id)
			die("%s cannot be recorded while it is %s", f->name,
			    status_name(f->status));
	}
	return list;
}
