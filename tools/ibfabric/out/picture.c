// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "model/place.h"
#include "out/picture.h"

#define MAX_UNFOLDED	40	/* end nodes in the whole picture */
#define MAX_SICK_SHOWN	6	/* beside a switch's box of folded hosts */
#define MAX_ROW		12	/* boxes side by side; a wider picture is turned */
#define LINE_POINTS	13
#define GAP_POINTS	16

enum health link_health(const struct port *p)
{
	struct slowness slow = link_slowness(p);

	if (link_broken(p))
		return BROKEN;
	return slow.cause == SLOW_DEGRADED || slow.below_siblings ||
	       link_state(p) != IB_FABRIC_PORT_ACTIVE ? SLOW : HEALTHY;
}

static void copy_tiers(struct picture *pic)
{
	struct tiers tiers = tiers_find(pic->fabric);

	for_each_node(n, pic->fabric)
		spot(pic, n)->tier = tier_of(&tiers, n);
	pic->tiers = tiers.count;
	tiers_free(&tiers);
}

static bool is_upper_end(const struct picture *pic, const struct port *p)
{
	int above = spot(pic, p->node)->tier - spot(pic, p->peer->node)->tier;

	return above ? above > 0 : port_leads(p);
}

static void bundle_link(struct bundle *b, const struct port *p)
{
	enum health h = link_health(p);
	struct rate rate = link_rate(p);

	b->links++;
	b->count[h]++;
	if (h == HEALTHY)
		b->rate = rate;
	if (h == SLOW && (b->count[h] == 1 || data_rate(rate.width, rate.speed) <
					      data_rate(b->slowest.width, b->slowest.speed)))
		b->slowest = rate;
}

static void bundle_node(struct picture *pic, const struct node *n)
{
	size_t first = pic->num_bundles;

	for_each_port(p, n) {
		size_t i = first;

		if (!port_cabled(p) || !spot(pic, p->peer->node)->drawn || !is_upper_end(pic, p))
			continue;
		while (i < pic->num_bundles && pic->bundles[i].to != p->peer->node)
			i++;
		if (i == pic->num_bundles)
			*array_push(pic->bundles, pic->num_bundles) =
				(struct bundle){ .from = n, .to = p->peer->node, .port = p };
		bundle_link(&pic->bundles[i], p);
	}
}

/* Returns the most boxes in one tier. */
static size_t choose_nodes(struct picture *pic)
{
	size_t *row = xcalloc(pic->tiers + 1, sizeof(*row)), widest = 0;

	for_each_node(n, pic->fabric) {
		bool on_switch = false, has_cable = false;

		for_each_port(p, n) {
			on_switch |= to_switch(p);
			has_cable |= port_cabled(p);
		}
		if ((n->reachable || has_cable) && !node_is_aggregation(n))
			spot(pic, n)->drawn = node_is_switch(n) || !pic->fold || !on_switch;
	}
	/* A few sick hosts are worth their own boxes; a rack of them is not. */
	for_each_node(n, pic->fabric) {
		unsigned int sick = 0;

		for_each_port(p, n)
			sick += node_is_switch(n) && to_host(p) && link_health(p) != HEALTHY;
		for_each_port(p, n) {
			if (sick && sick <= MAX_SICK_SHOWN && to_host(p) &&
			    link_health(p) != HEALTHY)
				spot(pic, p->peer->node)->drawn = true;
		}
	}
	for_each_fabric_port(p, pic->fabric)
		spot(pic, p->node)->folded += node_is_switch(p->node) && to_host(p) &&
					      !spot(pic, p->peer->node)->drawn;
	for_each_node(n, pic->fabric) {
		row[spot(pic, n)->tier] += spot(pic, n)->drawn;
		widest = MAX(widest, row[spot(pic, n)->tier]);
	}
	free(row);
	return widest;
}

static double box_height(const struct node *n)
{
	return GAP_POINTS + LINE_POINTS * (1 + !!node_place(n) + !n->reachable);
}

/* A leaf stands beside the middle of its hosts. Returns the next free height. */
static double place_with_hosts(struct picture *pic, const struct node *n, double top)
{
	struct spot *s = spot(pic, n);
	double y = top;

	if (s->folded) {
		double height = GAP_POINTS + LINE_POINTS * (n->reachable ? 1 : 2);

		s->folded_y = y + height / 2;
		y += height;
	}
	for_each_port(p, n) {
		struct spot *host = to_host(p) ? spot(pic, p->peer->node) : NULL;

		if (host && host->drawn && !host->y) {
			host->y = y + box_height(p->peer->node) / 2;
			y += box_height(p->peer->node);
		}
	}
	if (s->tier == 1) {
		double spare = MAX(top + box_height(n) - y, 0);

		y += spare;
		s->y = (top + y) / 2;
		s->folded_y += spare / 2;
	}
	return y;
}

/*
 * Graphviz scatters the switches of a large fat tree, as every order has as
 * many crossings as another. By name and evenly spaced, they can be looked up.
 */
static void place(struct picture *pic)
{
	size_t *total = xcalloc(pic->tiers + 1, sizeof(*total));
	size_t *done = xcalloc(pic->tiers + 1, sizeof(*done));
	double height = 0;

	for (int leaves = 1; leaves >= 0; leaves--) {
		for (size_t i = 0; i < pic->nodes.count; i++) {
			const struct node *n = pic->nodes.nodes[i];

			if (node_is_switch(n) && spot(pic, n)->drawn &&
			    (spot(pic, n)->tier == 1) == leaves) {
				height = place_with_hosts(pic, n, height);
				total[spot(pic, n)->tier]++;
			}
		}
	}
	for (size_t i = 0; i < pic->nodes.count; i++) {
		const struct node *n = pic->nodes.nodes[i];
		struct spot *s = spot(pic, n);

		if (s->drawn && s->tier > 1) {
			s->y = MAX(height / total[s->tier], GAP_POINTS + 3 * LINE_POINTS) *
			       (done[s->tier]++ + 0.5);
		} else if (s->drawn && !s->y) {
			s->y = height + box_height(n) / 2;
			height += box_height(n);
		}
	}
	free(total);
	free(done);
}

void picture_init(struct picture *pic, struct fabric *f, enum dot_hosts hosts)
{
	size_t end_nodes = 0;

	*pic = (struct picture){
		.fabric = f,
		.nodes = nodes_sorted(f),
		.spots = xcalloc(f->num_nodes, sizeof(*pic->spots)),
	};
	for_each_node(n, f)
		end_nodes += !node_is_switch(n) && !node_is_aggregation(n);
	pic->fold = hosts == DOT_HOSTS_AUTO ? end_nodes > MAX_UNFOLDED : hosts == DOT_HOSTS_FOLDED;
	copy_tiers(pic);
	pic->turned = choose_nodes(pic) > MAX_ROW || pic->fold;
	for (size_t i = 0; i < pic->nodes.count; i++) {
		if (spot(pic, pic->nodes.nodes[i])->drawn)
			bundle_node(pic, pic->nodes.nodes[i]);
	}

	/* A link within a tier, as in a torus, would run through the boxes between its ends. */
	pic->placed = pic->turned;
	for (size_t i = 0; i < pic->num_bundles; i++) {
		const struct bundle *b = &pic->bundles[i];

		if (b->from != b->to && spot(pic, b->from)->tier == spot(pic, b->to)->tier)
			pic->placed = false;
	}
	if (pic->placed)
		place(pic);
}

void picture_free(struct picture *pic)
{
	free(pic->bundles);
	free(pic->spots);
	free(pic->nodes.nodes);
}
