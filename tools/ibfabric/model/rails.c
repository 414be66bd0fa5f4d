// SPDX-License-Identifier: GPL-2.0
#include "model/rails.h"
#include "util/vote.h"

static int port_to_adapter(const void *p, const void *element)
{
	return adapter_cmp(p, *(const struct port * const *)element);
}

const struct port *like_port(const struct host *h, const struct port *p)
{
	const struct port **found = search(p, h->ports, h->num_ports, sizeof(*h->ports),
					   port_to_adapter);

	return found ? *found : NULL;
}

/* Every port of @part has a like port in @whole. */
static bool adapters_within(const struct host *part, const struct host *whole)
{
	for (size_t i = 0; i < part->num_ports; i++) {
		if (!like_port(whole, part->ports[i]))
			return false;
	}
	return true;
}

/* The chips of an XDR switch, one for each plane, count as one. */
static bool first_on_switch(const struct host *h, size_t port)
{
	size_t first = 0;

	while (switch_of(h->ports[first]) != switch_of(h->ports[port]))
		first++;
	return first == port && starts_cable(h, port);
}

/* Which of the switches of @h is @n, from 1 and in the order of its ports; or 0. */
static size_t switch_number(const struct host *h, const struct node *n)
{
	size_t number = 0;

	for (size_t i = 0; i < h->num_ports; i++) {
		number += first_on_switch(h, i);
		if (switch_of(h->ports[i]) == n)
			return number;
	}
	return 0;
}

static bool is_on(const struct host *h, const struct node *n)
{
	for (size_t i = 0; i < h->num_ports; i++) {
		if (switch_of(h->ports[i]) == n)
			return true;
	}
	return false;
}

static size_t count_switches(const struct host *h)
{
	size_t count = 0;

	for (size_t i = 0; i < h->num_ports; i++)
		count += first_on_switch(h, i);
	return count;
}

static int adapters_cmp(const struct host *a, const struct host *b)
{
	int order = cmp_u64(a->num_ports, b->num_ports);

	for (size_t i = 0; !order && i < a->num_ports; i++)
		order = adapter_cmp(a->ports[i], b->ports[i]);
	return order;
}

static int wiring_cmp(const struct host *a, const struct host *b)
{
	int order = adapters_cmp(a, b);

	for (size_t i = 0; !order && i < a->num_ports; i++)
		order = cmp_u64(switch_of(a->ports[i])->guid, switch_of(b->ports[i])->guid);
	return order;
}

static int by_wiring(const void *pa, const void *pb)
{
	const struct host *a = *(const struct host * const *)pa;
	const struct host *b = *(const struct host * const *)pb;

	return wiring_cmp(a, b) ?: (a > b) - (a < b);
}

static int commonest_first(const void *pa, const void *pb)
{
	const struct wiring *a = *(struct wiring * const *)pa, *b = *(struct wiring * const *)pb;

	return cmp_u64(b->count, a->count) ?: cmp_u64(b->host->num_ports, a->host->num_ports) ?:
	       (a->host > b->host) - (a->host < b->host);
}

static void find_wirings(struct rails *r)
{
	const struct host **sorted = xcalloc(r->hosts->count, sizeof(*sorted));
	struct wiring *w = NULL;

	for (size_t i = 0; i < r->hosts->count; i++)
		sorted[i] = &r->hosts->list[i];
	sort(sorted, r->hosts->count, sizeof(*sorted), by_wiring);
	for (size_t i = 0; i < r->hosts->count; i++) {
		if (!w || wiring_cmp(w->host, sorted[i])) {
			w = xcalloc(1, sizeof(*w));
			w->host = sorted[i];
			*array_push(r->wirings, r->num_wirings) = w;
		}
		w->count++;
		r->wiring_of[sorted[i] - r->hosts->list] = w;
	}
	free(sorted);
}

/* While the wirings are still in the order of their adapters. */
static void find_usual(struct rails *r)
{
	for (size_t first = 0, end; first < r->num_wirings; first = end) {
		const struct wiring *best = r->wirings[first];
		size_t alike = 0;

		for (end = first; end < r->num_wirings &&
		     !adapters_cmp(best->host, r->wirings[end]->host); end++) {
			alike += r->wirings[end]->count;
			best = r->wirings[end]->count > best->count ? r->wirings[end] : best;
		}
		for (size_t i = first; i < end; i++)
			r->wirings[i]->with_adapters = alike;
		if (best->host->num_ports > 1 && !best->host->ambiguous && alike >= r->num_usual) {
			r->num_usual = alike;
			r->usual = best->host;
		}
	}
}

/*
 * With two adapters in two groups, either could be the wrong one. Installers go by
 * name: so how many of the hosts before and after @h are beside it, and wired as @w?
 */
static size_t count_beside(const struct rails *r, const struct host *h, const struct wiring *w)
{
	size_t index = h - r->hosts->list, count = 0;

	for (size_t i = index ? index - 1 : 1; i <= index + 1 && i < r->hosts->count; i += 2) {
		bool beside = false;

		for (size_t j = 0; r->wiring_of[i] == w && j < h->num_ports; j++) {
			const struct port *own = h->ports[j]->peer;
			const struct port *other = like_port(&r->hosts->list[i], h->ports[j])->peer;

			beside |= own->node == other->node && abs(own->num - other->num) == 1;
		}
		count += beside;
	}
	return count;
}

/* As a number to compare; 0 if @h is no copy of @other. */
static size_t likeness(const struct host *h, const struct host *other)
{
	size_t count = h->num_ports, in_place = 0, near = 0;

	for (size_t i = 0; !other->ambiguous && i < count; i++)
		near += is_on(other, switch_of(h->ports[i]));
	if (near * 2 < count || !adapters_within(h, other))
		return 0;
	for (size_t i = 0; i < count; i++)
		in_place += switch_of(like_port(other, h->ports[i])) == switch_of(h->ports[i]);
	/* A service node's mlx5_0 and mlx5_1 may be on any rails. */
	if (!has_most_of(h, other) && in_place < count)
		return 0;
	return in_place * 2 >= count || near * 2 > count ? in_place * (count + 1) + near : 0;
}

/* On the same switches, of which there are too many for their order to be nobody's care. */
static bool is_shuffled(const struct host *h, const struct host *other)
{
	for (size_t i = 0; i < h->num_ports; i++) {
		if (!is_on(h, switch_of(like_port(other, h->ports[i]))))
			return false;
	}
	return h->num_ports == other->num_ports && count_switches(other) > 2;
}

static bool is_model(const struct rails *r, const struct wiring *w, const struct wiring *other)
{
	if (other->model)
		return false;
	/* Most of a rail's cables may be missing on one leaf. */
	if (r->usual && !adapters_cmp(other->host, r->usual) && r->num_usual > 2 * w->count &&
	    w->host->num_ports < r->usual->num_ports && has_most_of(w->host, r->usual))
		return true;
	/* An installer who crosses two rails may well do so for a whole rack. */
	if (other->count > w->count && is_shuffled(w->host, other->host))
		return true;
	return other->count >= MODEL_RATIO * w->count;
}

/* Among the wirings on its switches. Returns whether one with its adapters is as common. */
static bool find_model(const struct rails *r, struct wiring *w)
{
	bool disputed = false;
	size_t best = 0;

	for (size_t i = 0; i < w->host->num_ports; i++) {
		for_each_port(p, switch_of(w->host->ports[i])) {
			const struct host *h = to_host(p) ? host_of(r->hosts, p->peer->node) : NULL;
			const struct wiring *other = h ? wiring_of(r, h) : NULL;
			size_t score;

			if (!h || h != other->host || other == w)
				continue;
			score = likeness(w->host, h);
			disputed |= score && other->count >= w->count &&
				    h->num_ports == w->host->num_ports;
			if (!score || !is_model(r, w, other))
				continue;
			score = score * 3 + count_beside(r, w->host, other);
			if (score > best) {
				best = score;
				w->model = other;
			}
		}
	}
	return disputed;
}

static void find_models(struct rails *r)
{
	size_t total = 0, disputed = 0, lone = 0;

	for (size_t i = 0; i < r->num_wirings; i++) {
		struct wiring *w = r->wirings[i];

		if (w->host->ambiguous)
			continue;
		disputed += find_model(r, w) ? w->count : 0;
		total += w->host->num_ports > 1 ? w->count : 0;
		lone += w->count == 1 && !w->model && r->usual && !adapters_cmp(w->host, r->usual);
	}
	r->irregular = disputed * 4 > total || (lone > MODEL_RATIO && lone * 2 > r->num_usual);
}

/* A leaf goes to the commonest wiring on it, so a few hosts on two leaves do not join them. */
static void claim_leaves(struct rails *r, const struct tiers *t, const struct host *h)
{
	const struct node *first = NULL;

	for (size_t i = 0; i < h->num_ports; i++) {
		const struct node *leaf = switch_of(h->ports[i]);

		if (tier_of(t, leaf) == LEAF_TIER && !r->group[node_index(leaf)]) {
			first = first ?: leaf;
			r->group[node_index(leaf)] = first;
		}
	}
}

/* That of most of its leaves. */
static const struct node *group_of(const struct rails *r, const struct host *h)
{
	const struct fabric *f = h->ports[0]->node->fabric;
	struct ballot ballot = {};

	for (size_t i = 0; i < h->num_ports; i++) {
		const struct node *group = r->group[node_index(switch_of(h->ports[i]))];

		if (group)
			vote(&ballot, node_index(group));
	}
	return ballot.count ? &f->nodes[count_votes(&ballot).value] : switch_of(h->ports[0]);
}

static void find_groups(struct rails *r, const struct tiers *t)
{
	for (size_t i = 0; i < r->num_wirings; i++) {
		if (!r->wirings[i]->model)
			claim_leaves(r, t, r->wirings[i]->host);
	}
	for (size_t i = 0; i < r->num_wirings; i++) {
		struct wiring *w = r->wirings[i];

		w->group = group_of(r, w->model ? w->model->host : w->host);
	}
}

/* A group that lacks a leaf keeps the numbers that the others have. */
static void number_leaves(struct rails *r, const struct tiers *t, const struct host *h)
{
	const struct host *by = lacks_leaf(r, h) ? r->usual : h;

	for (size_t i = 0; i < h->num_ports; i++) {
		const struct node *leaf = switch_of(h->ports[i]);
		unsigned int *rail = &r->rail[node_index(leaf)];

		if (tier_of(t, leaf) == LEAF_TIER && !*rail)
			*rail = switch_number(by, switch_of(like_port(by, h->ports[i])));
		r->count = MAX(r->count, *rail);
	}
}

static void number_rails(struct rails *r, const struct tiers *t)
{
	size_t ports = 0;

	for (size_t i = 0; i < r->hosts->count; i++)
		ports += r->hosts->list[i].num_ports;
	/* Some servers with two adapters do not make a fabric of two rails. */
	if (r->irregular || r->num_usual < MODEL_RATIO || count_switches(r->usual) == 1 ||
	    r->num_usual * r->usual->num_ports * 4 < ports)
		return;
	for (size_t i = 0; i < r->num_wirings; i++) {
		const struct wiring *w = r->wirings[i];

		if (!w->model && !w->host->ambiguous && count_switches(w->host) > 1 &&
		    (w->count >= MODEL_RATIO || !adapters_cmp(w->host, r->usual)))
			number_leaves(r, t, w->host);
	}
}

bool lacks_leaf(const struct rails *r, const struct host *h)
{
	return r->usual && !h->ambiguous && has_most_of(h, r->usual) &&
	       adapters_within(h, r->usual) && h->num_ports < r->usual->num_ports &&
	       count_switches(h) > 1 && count_switches(h) < count_switches(r->usual);
}

struct rails rails_find(const struct tiers *t, const struct hosts *hosts)
{
	struct rails r = {
		.hosts = hosts,
		.wiring_of = xcalloc(hosts->count, sizeof(*r.wiring_of)),
		.group = xcalloc(t->fabric->num_nodes, sizeof(*r.group)),
		.rail = xcalloc(t->fabric->num_nodes, sizeof(*r.rail)),
	};

	find_wirings(&r);
	find_usual(&r);
	sort(r.wirings, r.num_wirings, sizeof(*r.wirings), commonest_first);
	find_models(&r);
	find_groups(&r, t);
	number_rails(&r, t);
	return r;
}

void rails_free(struct rails *r)
{
	for (size_t i = 0; i < r->num_wirings; i++)
		free(r->wirings[i]);
	free(r->wirings);
	free(r->wiring_of);
	free(r->group);
	free(r->rail);
}
