// SPDX-License-Identifier: GPL-2.0
/* The cabling, against the pattern that most of it follows. */
#include "check/rules.h"
#include "check/inspection.h"
#include "model/place.h"

static bool is_first_link(const struct port *p)
{
	for (const struct port *q = p->node->ports; q < p; q++) {
		if (port_linked(q))
			return false;
	}
	return true;
}

static void check_factory_names(struct inspection *s)
{
	struct group unnamed = GROUP(SEV_WARNING, "unnamed", "HCA", "with the factory description");
	size_t named = 0;

	for_each_checked_port(p, s->c) {
		if (!node_is_switch(p->node) || !port_linked(p) || !to_host(p))
			continue;
		if (node_has_host(p->peer->node))
			named++;
		else if (p->peer->node->type == IB_FABRIC_NODE_CA && is_first_link(p->peer))
			finding_item(group_finding(s->c, &unnamed), NULL, p->peer,
				     GUID_FMT " on %s", p->peer->node->guid, port_str(p));
	}
	/* Then it is the site's custom. */
	if (unnamed.finding && unnamed.finding->num_items > named)
		unnamed.finding->severity = SEV_OK;
	group_end(&unnamed);
}

static void check_default_names(struct inspection *s)
{
	struct group unnamed = GROUP(SEV_WARNING, "unnamed", "host name", "left by an installer");

	for_each_host(h, &s->design->hosts) {
		const struct port *p = h->ports[0];

		if (host_has_default_name(h) && port_linked(p))
			finding_item(group_finding(s->c, &unnamed), NULL, p,
				     "%s, with %s; %s is on %s", h->name,
				     count_str(host_cables(h), "cable"), adapter_str(p),
				     port_str(p->peer));
	}
	group_end(&unnamed);
}

struct loaded {
	const struct node *leaf;
	struct leaf_load load;
};

static int worst_first(const void *pa, const void *pb)
{
	const struct loaded *a = pa, *b = pb;

	return (a->load.ratio < b->load.ratio) - (a->load.ratio > b->load.ratio) ?:
	       node_cmp(a->leaf, b->leaf);
}

static void note_oversubscription(struct inspection *s)
{
	struct loaded *all = NULL;
	struct finding *note;
	size_t count = 0;

	for_each_node(n, s->c->fabric) {
		struct loaded l = { n, leaf_load(s->design, n) };

		if (l.load.ratio)
			*array_push(all, count) = l;
	}
	if (!count)
		return;
	sort(all, count, sizeof(*all), worst_first);
	note = finding_add(s->c->findings, s->c->fabric, SEV_OK, "oversubscription",
			   "leaves are oversubscribed %.2f:1 at most, and %.2f:1 at least",
			   all->load.ratio, all[count - 1].load.ratio);
	for (size_t i = 0; i < count; i++)
		finding_item(note, all[i].leaf, NULL, "%s: %.2f:1, %.0f Gb/s to hosts and %.0f up",
			     all[i].leaf->name, all[i].load.ratio, all[i].load.down / 1e9,
			     all[i].load.up / 1e9);
	free(all);
}

static size_t count_hosts_with(const struct design *d, size_t cables)
{
	size_t count = 0;

	for_each_host(h, &d->hosts)
		count += host_cables(h) == cables;
	return count;
}

static void note_design(struct inspection *s)
{
	const struct design *d = s->design;
	const char *sizes = "";
	struct finding *note;

	for (unsigned int tier = LEAF_TIER; tier <= d->tiers.count; tier++) {
		size_t count = 0;

		for_each_node(n, s->c->fabric)
			count += tier_of(&d->tiers, n) == tier && n->reachable;
		sizes = strf("%s%s%zu", sizes, tier == LEAF_TIER ? "" : " + ", count);
	}
	note = finding_add(s->c->findings, s->c->fabric, SEV_OK, "design",
			   "a tree of %s switches, with %s%s", sizes,
			   count_str(d->hosts.count, "named host"),
			   d->rails.count ? strf(" on %s", count_str(d->rails.count, "rail")) : "");
	if (d->rails.count)
		finding_item(note, NULL, NULL, "%zu hosts have the usual %zu HCAs",
			     count_hosts_with(d, host_cables(d->rails.usual)),
			     host_cables(d->rails.usual));
	if (d->rails.irregular)
		finding_item(note, NULL, NULL,
			     "hosts follow no clear pattern, so their cables are not judged");
	if (s->partial)
		finding_item(note, NULL, NULL,
			     "a part was not seen, so uplinks and HCAs are not counted");
}

static void note_no_pattern(struct check *c, const char *why)
{
	size_t loops = 0;

	for_each_fabric_port(p, c->fabric)
		loops += port_linked(p) && port_leads(p) && p->peer->node == p->node;
	finding_add(c->findings, c->fabric, SEV_OK, "no_pattern",
		    "no clear pattern, so the cabling is not judged: %s%s", why,
		    loops ? strf("; it has %s from a switch to itself", count_str(loops, "cable")) :
		    "");
}

void check_design(struct check *c)
{
	struct design *d = design_find(c->fabric);
	struct inspection s = {
		.c = c,
		.design = d,
		.replugs = replugs_new(c->fabric),
		.strays = xcalloc(c->fabric->num_nodes, sizeof(*s.strays)),
		.partial = c->fabric->status != IB_FABRIC_STATUS_OK,
	};

	if (d->no_tree) {
		note_no_pattern(c, d->no_tree);
	} else {
		check_rails(&s);
		check_tiers(&s);
		check_uplinks(&s);
		check_factory_names(&s);
		check_default_names(&s);
		note_design(&s);
		note_oversubscription(&s);
	}
	free(s.strays);
	free(s.replugs);
	design_free(d);
}
