// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/link.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/place.h"
#include "out/print.h"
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

struct row {
	const struct port *port;
	struct slowness slow;
	u32 last_24h;
};

/* A link that went down once and stayed there is merely down. */
static bool has_flapped(const struct port *p)
{
	return link_down_count(p) > (link_broken(p) ? 1U : 0U);
}

static bool wanted(const struct row *row)
{
	if (!want_down && !want_slow && !want_flapping)
		return true;
	return (want_down && link_broken(row->port)) || (want_slow && row->slow.cause) ||
	       (want_flapping && has_flapped(row->port));
}

static int worst_first(const void *pa, const void *pb)
{
	const struct row *a = pa, *b = pb;

	return cmp_u64(b->last_24h, a->last_24h) ?:
	       cmp_u64(link_down_count(b->port), link_down_count(a->port)) ?:
	       port_cmp(a->port, b->port);
}

static const char *note_str(const struct row *row)
{
	const struct port *p = row->port;
	const struct node *lost = NULL;

	if (!link_broken(p))
		return slowness_str(p, &row->slow);
	if (p->conflict_guid)
		return strf("the far end has another node's GUID, " GUID_FMT, p->conflict_guid);
	if (p->peer && !port_cabled(p) && !p->peer_silent)
		return "its last peer is now cabled to another port";
	if (p->peer && !p->peer->node->reachable)
		lost = p->peer->node;
	if (!p->node->reachable && (!lost || node_is_switch(p->node)))
		lost = p->node;
	if (link_silent(p))
		return lost ? strf("%s does not answer; last seen %s", lost->name,
				   time_str(lost->last_seen)) : "the far end does not answer";
	if (lost)
		return strf("%s is lost; last seen %s", lost->name, time_str(lost->last_seen));
	return p->phys_state ? phys_state_name(p->phys_state) : NULL;
}

static void add_row(struct table *t, const struct row *row, bool several)
{
	const struct port *p = row->port, *q = p->peer;
	bool broken = link_broken(p), active = link_state(p) == IB_FABRIC_PORT_ACTIVE;
	bool show_since = link_last_change(p) && (broken || !active || want_flapping);
	struct rate rate = link_rate(p);

	table_row(t, broken ? RED : !active || row->slow.cause ? YELLOW : PLAIN,
		  several ? p->node->fabric->name : NULL,
		  p->node->name, small_str(p->num), port_place(p),
		  q ? q->node->name : "?", q ? small_str(q->num) : "?", q ? port_place(q) : NULL,
		  state_name(link_state(p)), rate_str(rate.width, rate.speed),
		  want_flapping ? strf("%u", row->last_24h) : NULL,
		  want_flapping ? strf("%u", link_down_count(p)) : NULL,
		  show_since ? since_str(link_last_change(p)) : NULL, note_str(row));
}

static void print_json(const struct row *row)
{
	struct json_object *obj = json_object_new_object();
	const struct port *p = row->port;

	jadd_str(obj, "fabric", p->node->fabric->name);
	jadd(obj, "node", json_port(p));
	jadd(obj, "peer", json_port(p->peer));
	jadd_link(obj, p);
	if (want_flapping)
		jadd_u64(obj, "outages_24h", row->last_24h);
	jout_item(obj);
}

/* With a NODE, each of its links is shown from its own side. */
static bool shown_from(const struct port *p, const struct node_set *named)
{
	if (!named)
		return link_listed(p);
	return node_set_has(named, p) &&
	       (link_listed(p) || (p->peer && !node_set_has(named, p->peer)));
}

static size_t find_rows(struct fabric *list, const char *name, struct row **rows)
{
	struct node_set set = name ? nodes_lookup(list, name) : nodes_sorted(list);
	size_t count = 0;

	for_each_fabric(f, list) {
		struct outages *outages = want_flapping ? fabric_outages(f) : NULL;

		for (size_t i = 0; i < set.count; i++) {
			for_each_port(p, set.nodes[i]) {
				struct row row = { .port = p };

				if (p->node->fabric != f || !shown_from(p, name ? &set : NULL))
					continue;
				row.slow = link_slowness(p);
				row.last_24h = outages ? outages[port_index(p)].last_24h : 0;
				if (wanted(&row))
					*array_push(*rows, count) = row;
			}
		}
		free(outages);
	}
	if (want_flapping)
		sort(*rows, count, sizeof(**rows), worst_first);
	free(set.nodes);
	return count;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS | (want_flapping ? LOAD_EVENTS : 0));
	struct row *rows = NULL;
	size_t count = find_rows(list, argc ? argv[0] : NULL, &rows);

	if (json_output) {
		jout_list("links");
		for (size_t i = 0; i < count; i++)
			print_json(&rows[i]);
		jout_end();
	} else {
		struct table *t = table_new("FABRIC", "NODE", ">PORT", "PLACE", "PEER", ">PORT",
					    "PLACE", "STATE", "RATE", ">OUTAGES/24H", ">TOTAL",
					    "SINCE", "NOTE", NULL);

		for (size_t i = 0; i < count; i++)
			add_row(t, &rows[i], list->next);
		table_print(t);
		if (!count)
			remark("No such links.");
	}
	free(rows);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_links = {
	.name = "links",
	.args = "[--down] [--degraded] [--flapping] [NODE[:PORT]]",
	.summary = "list cables: all, or those that are down, slow or flapping",
	.help = "List each link once. One that is down keeps its last peer; ports that were\n"
		"never cabled are left out. Several options give the links of any of them.\n\n"
		"Options:\n"
		"      --down      down, silent or out of sight, and since when\n"
		"      --degraded  below what both ends enable, limited by configuration, or\n"
		"                  slower than like links of the same switch\n"
		"      --flapping  went down and came back, worst first\n\n"
		"Examples:\n"
		"  ibfabric links gpu14              where a host is, or was, cabled\n"
		"  ibfabric links --down leaf3\n"
		"  ibfabric links --degraded --from saved.topo\n",
	.options = options,
	.option = option,
	.max_args = 1,
	.run = run,
};
