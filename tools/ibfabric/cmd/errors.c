// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/period.h"
#include "model/errors.h"
#include "model/lookup.h"
#include "out/errors.h"
#include "source/baseline.h"
#include "source/load.h"

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	UNTIL_OPTION,
	{}
};

static int worst_first(const void *pa, const void *pb)
{
	const struct error_row *a = pa, *b = pb;

	return (a->total < b->total) - (a->total > b->total) ?: port_cmp(a->port, b->port);
}

static struct fabric *load_period(struct baseline *base)
{
	struct fabric *list = fabrics_load(LOAD_COUNTERS | LOAD_EVENTS | LOAD_FORGOTTEN);

	period_require_history(list);
	period_warn_of_gaps(list);
	base->time = load_opts.period.from_ms / 1000;
	base->until = MIN(load_opts.period.to_ms, now_ms()) / 1000 ?: 1;
	return list;
}

static int run(int argc, char **argv)
{
	const char *file = period_baseline();
	bool past = period_begin();
	struct baseline saved = {}, *base = file || past ? &saved : NULL;
	size_t count = 0, read = 0, unread = 0;
	struct node_set set;
	struct error_row *rows = NULL;
	struct fabric *list;

	if (file)
		baseline_load(base, file);
	list = past ? load_period(base) : fabrics_load(LOAD_COUNTERS);
	set = nodes_select(list, argc, argv, TAKE_ALL);
	for_each_fabric(f, list) {
		for_each_fabric_port(p, f) {
			struct error_row row = { .port = p };
			struct port_errors errors;

			if (!argc || node_set_has(&set, p))
				unread += port_linked(p) && p->pma_status != IB_FABRIC_PMA_OK;
			if (!(p->counters || p->errors) || !node_set_touches(&set, p))
				continue;
			read++;
			errors = port_errors(p, base);
			for_each_counter(c)
				row.total += errors.value[c];
			if (row.total || !counter_set_empty(&errors.saturated))
				*array_push(rows, count) = row;
		}
	}
	if (!read && !past)
		die("no counters have been read yet.\n"
		    "They need a subnet manager; 'ibfabric status' shows the last attempt.");
	if (unread && !past)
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
	.args = "[--since WHEN|FILE] [--until WHEN] [NODES[:PORT]]",
	.summary = "list ports with errors, or with new ones since a time or a baseline",
	.help = "List the ports whose error counters are not zero, worst first. With NODES, show\n"
		"both ends of their links. No counter is cleared: save a baseline instead.\n"
		WHEN_HELP
		"Options:\n"
		"  -s, --since FILE  only what was gained since 'errors --json' wrote FILE\n"
		"      --since WHEN  only what the history has from then on\n"
		"      --until WHEN  and up to then\n\n"
		"Examples:\n"
		"  ibfabric errors --since 22:00 --until 06:00\n"
		"  ibfabric errors --json > before.json\n"
		"  ibfabric errors --since before.json\n",
	.options = options,
	.option = period_option,
	.max_args = INT_MAX,
	.live = true,
	.snapshot = true,
	.run = run,
};
