// SPDX-License-Identifier: GPL-2.0
/* Hosts that are cabled unlike their neighbours, or lack adapters. */
#include "check/inspection.h"
#include "model/place.h"

#define MAX_EXCHANGED	8	/* cables in one circle */
#define RARE_RATIO	8

/* What its name says of a host and those of its model. Names only ever excuse. */
enum kinship { STRANGER, NOT_TOLD, KIN };

static const struct wiring *model_of(const struct design *d, const struct host *h)
{
	return d->rails.irregular ? NULL : wiring_of(&d->rails, h)->model;
}

/* The host of @w whose first cable is in @p; or NULL. */
static const struct host *host_at(const struct design *d, const struct wiring *w,
				  const struct port *p)
{
	const struct host *h = to_host(p) ? host_of(&d->hosts, p->peer->node) : NULL;

	return h && wiring_of(&d->rails, h) == w && h->ports[0] == p->peer ? h : NULL;
}

static enum kinship kinship_of(const struct design *d, const struct host *h)
{
	const struct wiring *model = model_of(d, h);
	const struct host *last = NULL;
	size_t like_it = 0, like_last = 0;

	for_each_port(p, switch_of(model->host->ports[0])) {
		const struct host *other = host_at(d, model, p);

		if (!other)
			continue;
		like_it += hosts_named_alike(h, other);
		like_last += last && hosts_named_alike(last, other);
		last = other;
	}
	if (like_it > 1)
		return KIN;
	return like_last * 3 < model->count || host_has_default_name(h) ? NOT_TOLD : STRANGER;
}

static void find_replugs(struct inspection *s, const struct host *h)
{
	const struct wiring *model = model_of(s->design, h);

	/* A server with two adapters may be on any two leaves. */
	if (!model || (host_cables(h) <= 2 && kinship_of(s->design, h) == STRANGER))
		return;
	for (size_t i = 0; i < h->num_ports; i++) {
		const struct port *p = h->ports[i];
		const struct node *leaf = switch_of(like_port(model->host, p));

		if (leaf != switch_of(p) && port_linked(p))
			s->replugs[port_index(p)] = (struct replug){ .to = leaf, .owner = h };
	}
}

/* Where a host cable on @leaf belongs that does not belong there; or NULL. */
static const struct node *home_of_stray(const struct inspection *s, const struct node *leaf)
{
	for_each_port(p, leaf) {
		if (to_host(p) && s->replugs[port_index(p->peer)].to)
			return s->replugs[port_index(p->peer)].to;
	}
	return NULL;
}

/* It and some others are in each other's places. */
static bool is_exchanged(const struct inspection *s, const struct port *p)
{
	const struct replug *replug = &s->replugs[port_index(p)];
	const struct node *leaf = replug->to;

	for (int i = 0; leaf && leaf != switch_of(p) && i < MAX_EXCHANGED; i++)
		leaf = home_of_stray(s, leaf);
	return replug->partner || leaf == switch_of(p);
}

static bool has_gap(const struct design *d, const struct host *model, const struct node *leaf)
{
	for (size_t i = 0; i < model->num_ports; i++) {
		if (rank_of(&d->tiers, switch_of(model->ports[i]))->hosts >
		    rank_of(&d->tiers, leaf)->hosts)
			return true;
	}
	return false;
}

/*
 * A cable may go to its rail's next leaf because its own is full, and a server may
 * be cabled in a way of its own. Neither puts another cable out of place.
 */
static bool is_crossed(const struct inspection *s, const struct host *h, const struct port *p)
{
	const struct design *d = s->design;
	const struct node *from = switch_of(p), *to = s->replugs[port_index(p)].to;
	unsigned int rail = d->rails.rail[node_index(from)];
	const struct wiring *model = model_of(d, h);
	enum kinship kinship;

	if (!to || tier_of(&d->tiers, from) != LEAF_TIER)
		return false;
	if (is_exchanged(s, p))
		return true;
	kinship = kinship_of(d, h);
	/* Some servers with two adapters agree by chance, unless the fabric has rails. */
	if (kinship == STRANGER || (host_cables(h) <= 2 && (kinship != KIN || !d->rails.count)))
		return false;
	return (rail && rail != d->rails.rail[node_index(to)]) || has_gap(d, model->host, to);
}

static void check_crossed(struct inspection *s)
{
	struct group crossed = GROUP(SEV_WARNING, "rail_crossed", "host cable",
				     "on the wrong leaf");

	for_each_host(h, &s->design->hosts)
		find_replugs(s, h);
	replugs_pair(s->replugs, s->c->fabric);
	for_each_host(h, &s->design->hosts) {
		for (size_t i = 0; i < h->num_ports; i++) {
			const struct port *p = h->ports[i];

			if (starts_cable(h, i) && is_crossed(s, h, p))
				finding_item(group_finding(s->c, &crossed), NULL, p, "%s",
					     replug_str(s->replugs, p));
		}
	}
	group_end(&crossed);
}

static unsigned int count_unnamed(const struct design *d, const struct node *leaf)
{
	unsigned int count = 0;

	for_each_port(p, leaf)
		count += to_host(p) && !host_of(&d->hosts, p->peer->node);
	return count;
}

/* An adapter that was never given its host's name is there all the same. */
static bool may_be_unnamed(const struct design *d, const struct host *h, const struct node *leaf)
{
	unsigned int fewest = MAX_PORT;

	for (size_t i = 0; i < h->num_ports; i++)
		fewest = MIN(fewest, count_unnamed(d, switch_of(h->ports[i])));
	return count_unnamed(d, leaf) > (lacks_leaf(&d->rails, h) ? fewest : 0);
}

/* Port @i of @model begins a cable of which @h has no plane. */
static bool lacks_cable(const struct host *h, const struct host *model, size_t i)
{
	if (!starts_cable(model, i))
		return false;
	for (size_t j = i; j < model->num_ports; j++) {
		if (ports_one_address(model->ports[i], model->ports[j]) &&
		    like_port(h, model->ports[j]))
			return false;
	}
	return true;
}

/* With half of their adapters or fewer, it must be named as they are, and be a rare case. */
static bool should_have_all(const struct design *d, const struct host *h)
{
	const struct wiring *model = model_of(d, h);

	if (!model)
		return false;
	if (has_most_of(h, model->host))
		return kinship_of(d, h) != STRANGER;
	return kinship_of(d, h) == KIN &&
	       wiring_of(&d->rails, h)->with_adapters * RARE_RATIO <= model->with_adapters;
}

static void check_host(struct inspection *s, struct group *group, const struct host *h)
{
	const struct host *model = model_of(s->design, h)->host;
	const char *lacks = NULL;

	for (size_t i = 0; i < model->num_ports; i++) {
		const struct port *p = model->ports[i];

		if (lacks_cable(h, model, i) && !may_be_unnamed(s->design, h, switch_of(p)))
			lacks = strf("%s%s%s on %s", lacks ?: "", lacks ? ", " : "", adapter_str(p),
				     switch_of(p)->name);
	}
	if (lacks)
		finding_item(group_finding(s->c, group), h->ports[0]->node, NULL,
			     "%s has %zu of %zu, and lacks %s", h->name, host_cables(h),
			     host_cables(model), lacks);
}

static bool has_nameless_leaf(const struct design *d, size_t hosts)
{
	for_each_node(n, d->tiers.fabric) {
		unsigned int all = rank_of(&d->tiers, n)->hosts;

		if (all >= hosts && count_unnamed(d, n) == all)
			return true;
	}
	return false;
}

/* Hosts that all lack the same adapters, for want of a leaf. */
static bool lacks_rail(const struct design *d, const struct wiring *w)
{
	return !w->model && w->count > 1 && w->count * 2 <= d->rails.num_usual && d->rails.count &&
	       lacks_leaf(&d->rails, w->host) && !has_nameless_leaf(d, w->count);
}

static void report_rail(struct inspection *s, const struct wiring *w)
{
	const struct design *d = s->design;
	const struct host *usual = d->rails.usual;
	struct group group = GROUP(SEV_WARNING, "hcas_missing", "host", NULL);
	const char *adapters = NULL, *rails = NULL;

	for (size_t i = 0; i < usual->num_ports; i++) {
		const struct port *p = usual->ports[i];

		if (!lacks_cable(w->host, usual, i))
			continue;
		adapters = adapters ? strf("%s, %s", adapters, adapter_str(p)) : adapter_str(p);
		rails = strf("%s%s%u", rails ?: "", rails ? ", " : "",
			     d->rails.rail[node_index(switch_of(p))]);
	}
	if (!adapters)
		return;
	group.text = xasprintf("with %zu of the usual %zu HCAs: no leaf of rail %s beside %s",
			       host_cables(w->host), host_cables(usual), rails, w->group->name);
	for_each_port(p, switch_of(w->host->ports[0])) {
		const struct host *h = host_at(d, w, p);

		if (h)
			finding_item(group_finding(s->c, &group), p->peer->node, NULL,
				     "%s lacks %s", h->name, adapters);
	}
	group_end(&group);
	free((char *)group.text);
}

static void check_missing(struct inspection *s)
{
	struct group missing = GROUP(SEV_WARNING, "hcas_missing", "host",
				     "with fewer HCAs than the others on the same leaves");
	const struct rails *r = &s->design->rails;

	for (size_t i = 0; i < r->num_wirings; i++) {
		if (lacks_rail(s->design, r->wirings[i]))
			report_rail(s, r->wirings[i]);
	}
	for_each_host(h, &s->design->hosts) {
		if (should_have_all(s->design, h))
			check_host(s, &missing, h);
	}
	group_end(&missing);
}

void check_rails(struct inspection *s)
{
	check_crossed(s);
	if (!s->partial)
		check_missing(s);
}
