// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/errors.h"
#include "model/lookup.h"
#include "out/errors.h"
#include "source/baseline.h"
#include "source/load.h"

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	{}
};

static const char *since;

static void option(int val __maybe_unused, const char *arg)
{
	since = arg;
}

static int worst_first(const void *pa, const void *pb)
{
	const struct error_row *a = pa, *b = pb;

	return (a->total < b->total) - (a->total > b->total) ?: port_cmp(a->port, b->port);
}

static int run(int argc, char **argv)
{
	struct baseline saved = {}, *base = since ? &saved : NULL;
	size_t count = 0, read = 0, unread = 0;
	struct node_set set;
	struct error_row *rows = NULL;
	struct fabric *list;

	if (base)
		baseline_load(base, since);
	list = fabrics_load(LOAD_COUNTERS);
	set = nodes_select(list, argc, argv, TAKE_ALL);
	for_each_fabric(f, list) {
		for_each_fabric_port(p, f) {
			struct error_row row = { .port = p };
			struct port_errors errors;

			if (!argc || node_set_has(&set, p))
				unread += port_linked(p) && p->pma_status != IB_FABRIC_PMA_OK;
			if (!p->counters || !node_set_touches(&set, p))
				continue;
			read++;
			errors = port_errors(p, base);
			for_each_counter(c)
				row.total += errors.value[c];
			if (row.total || !counter_set_empty(&errors.saturated))
				*array_push(rows, count) = row;
		}
	}
	if (!read)
		die("no counters have been read yet.\n"
		    "They need a subnet manager; 'ibfabric status' shows the last attempt.");
	if (unread)
		warning("the last round did not read the counters of %s",
			count_str(unread, "linked port"));

	sort(rows, count, sizeof(*rows), worst_first);
	print_errors(rows, count, base);
	if (!base)
		print_clean_ports(list, &set);
	free(rows);
	node_set_free(&set);
	baseline_free(&saved);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_errors = {
	.name = "errors",
	.args = "[--since FILE] [NODES[:PORT]]",
	.summary = "list ports with errors, or with new ones since a baseline",
	.help = "List the ports whose error counters are not zero, worst first. With NODES, show\n"
		"both ends of their links. No counter is cleared: save a baseline instead.\n\n"
		"Options:\n"
		"  -s, --since FILE  only what was gained since 'errors --json' wrote FILE\n\n"
		"Examples:\n"
		"  ibfabric errors --json > before.json\n"
		"  ibfabric errors --since before.json\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.live = true,
	.run = run,
};
