// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/link.h"
#include "model/lookup.h"
#include "model/outages.h"
#include "out/links.h"
#include "source/load.h"

enum { OPT_DOWN = 256, OPT_DEGRADED, OPT_FLAPPING };

static const struct option options[] = {
	{ "down", no_argument, NULL, OPT_DOWN },
	{ "degraded", no_argument, NULL, OPT_DEGRADED },
	{ "flapping", no_argument, NULL, OPT_FLAPPING },
	{}
};

static bool want_down, want_slow, want_flapping;

static void option(int val, const char *arg __maybe_unused)
{
	want_down |= val == OPT_DOWN;
	want_slow |= val == OPT_DEGRADED;
	want_flapping |= val == OPT_FLAPPING;
}

static bool wanted(const struct link_row *row, const struct outages *outages)
{
	if (!want_down && !want_slow && !want_flapping)
		return true;
	return (want_down && link_broken(row->port)) || (want_slow && row->slow.cause) ||
	       (want_flapping && link_flapped(row->port, &outages[port_index(row->port)]));
}

static int worst_first(const void *pa, const void *pb)
{
	const struct link_row *a = pa, *b = pb;

	return cmp_u64(b->last_24h, a->last_24h) ?:
	       cmp_u64(link_down_count(b->port), link_down_count(a->port)) ?:
	       port_cmp(a->port, b->port);
}

/* With NODES, each of their links is shown from their own side. */
static bool shown_from(const struct port *p, const struct node_set *named,
		       const struct outages *outages)
{
	bool listed = outages ? outages_listed(p, &outages[port_index(p)]) : link_listed(p);

	if (!named)
		return listed;
	return node_set_has(named, p) && (listed || (p->peer && !node_set_has(named, p->peer)));
}

static size_t find_rows(struct fabric *list, int argc, char **argv, struct link_row **rows)
{
	struct node_set set = argc ? nodes_select(list, argc, argv, TAKE_ALL) : nodes_sorted(list);
	size_t count = 0;

	for_each_fabric(f, list) {
		struct outages *outages = want_flapping ? fabric_outages(f) : NULL;

		for (size_t i = 0; i < set.count; i++) {
			for_each_port(p, set.nodes[i]) {
				struct link_row row = { .port = p };

				if (p->node->fabric != f ||
				    !shown_from(p, argc ? &set : NULL, outages))
					continue;
				row.slow = link_slowness(p);
				row.last_24h = outages ? outages[port_index(p)].last_24h : 0;
				if (wanted(&row, outages))
					*array_push(*rows, count) = row;
			}
		}
		free(outages);
	}
	if (want_flapping)
		sort(*rows, count, sizeof(**rows), worst_first);
	node_set_free(&set);
	return count;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load_around(LOAD_PORTS | (want_flapping ? LOAD_EVENTS : 0),
						  argc, argv);
	struct link_row *rows = NULL;
	size_t count = find_rows(list, argc, argv, &rows);

	print_links(rows, count, list->next, want_flapping);
	free(rows);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_links = {
	.name = "links",
	.args = "[--down] [--degraded] [--flapping] [NODES[:PORT]]",
	.summary = "list cables: all, or those that are down, slow or flapping",
	.help = "List each link once. One that is down keeps its last peer; ports that were\n"
		"never cabled are left out. Several options give the links of any of them.\n\n"
		"Options:\n"
		"      --down      down, silent or out of sight, and since when\n"
		"      --degraded  below what both ends enable, limited by configuration, or\n"
		"                  slower than like links of the same switch\n"
		"      --flapping  went down and came back, not by a reboot; worst first\n\n"
		"Examples:\n"
		"  ibfabric links gpu14              where a host is, or was, cabled\n"
		"  ibfabric links --down leaf3\n"
		"  ibfabric links --degraded --from saved.topo\n",
	.options = options,
	.option = option,
	.max_args = INT_MAX,
	.run = run,
};
