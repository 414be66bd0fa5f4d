// SPDX-License-Identifier: GPL-2.0
/* The fabric as a Graphviz picture. */
#include "link.h"
#include "names.h"
#include "topology.h"

#define MAX_UNFOLDED	40	/* end nodes in the whole picture */
#define MAX_SICK_SHOWN	6	/* beside a switch's box of folded hosts */
#define MAX_ROW		14	/* boxes side by side; a wider picture is turned */
#define MANY_BUNDLES	24	/* beyond this, only those unlike the rest are labelled */

#define GREY	"#8c98a4"
#define ORANGE	"#e07b00"
#define RED	"#d1242f"

enum health { HEALTHY, SLOW, BROKEN };

struct spot {
	int tier;		/* of a switch: 1 has the hosts; 0 until it is known */
	unsigned int hosts;
	bool drawn;
};

/* All links between two nodes. */
struct bundle {
	const struct node *from, *to;
	const struct port *port;	/* one of its links, from the upper end */
	unsigned int links, count[BROKEN + 1];
	struct rate rate, slowest;	/* of a healthy link, and of a slow one */
};

struct picture {
	struct fabric *fabric;
	struct node_set nodes;
	struct spot *spots;
	struct bundle *bundles;
	size_t num_bundles;
	int tiers;
	bool fold;
};

const char *dot_str(const char *clean)
{
	char *text = xcalloc(strlen(clean) + 1, strlen("&amp;")), *out = text;

	for (; *clean; clean++) {
		if (*clean == '"' || *clean == '\\')
			*out++ = '\\';
		*out++ = *clean;
		/* Graphviz decodes entities even in plain labels. */
		if (*clean == '&')
			out = stpcpy(out, "amp;");
	}
	return short_lived(text);
}

static struct spot *spot(const struct picture *pic, const struct node *n)
{
	return &pic->spots[node_index(n)];
}

static bool to_switch(const struct port *p)
{
	return port_cabled(p) && node_is_switch(p->peer->node);
}

static bool to_host(const struct port *p)
{
	return port_cabled(p) && !node_is_switch(p->peer->node) && !node_is_aggregation(p->peer->node);
}

static enum health health(const struct port *p)
{
	struct slowness slow = link_slowness(p);

	if (link_broken(p))
		return BROKEN;
	return slow.cause == SLOW_DEGRADED || slow.below_siblings ||
	       link_state(p) != IB_FABRIC_PORT_ACTIVE ? SLOW : HEALTHY;
}

/* A switch with hosts, unless it is a spine with a management host or two. */
static bool is_leaf(const struct picture *pic, const struct node *n)
{
	unsigned int busier = 0, neighbours = 0;

	for_each_port(p, n) {
		if (to_switch(p)) {
			neighbours++;
			busier += spot(pic, p->peer->node)->hosts > 2 * spot(pic, n)->hosts;
		}
	}
	return spot(pic, n)->hosts && busier * 2 <= neighbours;
}

static bool adjacent(const struct node *a, const struct node *b)
{
	for_each_port(p, a) {
		if (port_cabled(p) && p->peer->node == b)
			return true;
	}
	return false;
}

/* A leaf with no hosts yet would land above the spines. It is cabled as another leaf is. */
static bool is_empty_leaf(const struct picture *pic, const struct node *n)
{
	const struct node *twin = NULL;

	for_each_port(p, n) {
		if (!to_switch(p))
			continue;
		for_each_port(q, p->peer->node) {
			if (!twin && to_switch(q) && spot(pic, q->peer->node)->tier == 1)
				twin = q->peer->node;
		}
		if (!twin || !adjacent(twin, p->peer->node))
			return false;
	}
	return twin;
}

static void spread_tiers(struct picture *pic, const struct node **queue, size_t head, size_t tail)
{
	for (; head < tail; head++) {
		for_each_port(p, queue[head]) {
			if (!to_switch(p) || spot(pic, p->peer->node)->tier)
				continue;
			spot(pic, p->peer->node)->tier = spot(pic, queue[head])->tier + 1;
			queue[tail++] = p->peer->node;
		}
	}
}

static void find_tiers(struct picture *pic)
{
	const struct node **queue = xcalloc(pic->fabric->num_nodes, sizeof(*queue));
	size_t leaves = 0;

	for_each_fabric_port(p, pic->fabric)
		spot(pic, p->node)->hosts += node_is_switch(p->node) && to_host(p);
	for_each_node(n, pic->fabric) {
		if (node_is_switch(n) && is_leaf(pic, n)) {
			spot(pic, n)->tier = 1;
			queue[leaves++] = n;
		}
	}
	spread_tiers(pic, queue, 0, leaves);
	for_each_node(n, pic->fabric) {
		struct spot *s = spot(pic, n);

		if (node_is_switch(n) && (!s->tier || (s->tier == 3 && is_empty_leaf(pic, n))))
			s->tier = 1;
		pic->tiers = MAX(pic->tiers, s->tier);
	}
	free(queue);
}

static bool is_upper_end(const struct picture *pic, const struct port *p)
{
	int above = spot(pic, p->node)->tier - spot(pic, p->peer->node)->tier;

	return above ? above > 0 : port_leads(p);
}

static void bundle_link(struct bundle *b, const struct port *p)
{
	enum health h = health(p);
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

/* Without the MF0; and /U1 that every managed switch carries; the model goes below. */
static const char *label_str(const struct node *n)
{
	const char *place = node_place(n), *name = n->name, *model = strchr(name, ':');
	int len = strlen(name);

	if (!strncmp(name, "MF0;", 4) && model && !strcmp(model + strcspn(model, "/"), "/U1")) {
		name += 4;
		len = model - name;
	}
	return strf("%s%s%s", dot_str(strf("%.*s", len, name)),
		    place ? strf("\\n%s", dot_str(place)) : "", n->reachable ? "" : "\\nlost");
}

static void print_node(const struct node *n)
{
	const char *style = node_is_switch(n) ? "fillcolor=\"#d6e6f7\"" : "fillcolor=white";

	if (!n->reachable || n->conflict)
		style = "fillcolor=\"#ffe0e0\", color=\"" RED "\", penwidth=2";
	printf("\t\tn%016" PRIx64 " [label=\"%s\", tooltip=\"" GUID_FMT "\", %s];\n", n->guid,
	       label_str(n), n->guid, style);
}

/* One box for the hosts of a switch that are not drawn by themselves. */
static void print_folded(const struct picture *pic, const struct node *n)
{
	const struct node *first = NULL, *last = NULL;
	unsigned int count = 0, sick = 0, broken = 0;
	const char *colour, *names;

	for_each_port(p, n) {
		const struct node *host = to_host(p) ? p->peer->node : NULL;

		if (!host || spot(pic, host)->drawn)
			continue;
		count++;
		sick += health(p) != HEALTHY;
		broken += health(p) == BROKEN;
		if (!node_has_host(host))
			continue;
		if (!first || node_cmp(host, first) < 0)
			first = host;
		if (!last || node_cmp(host, last) > 0)
			last = host;
	}
	if (!count)
		return;
	names = first ? strf(": %s", dot_str(host_str(first->name))) : "";
	if (first && strcmp(host_str(first->name), host_str(last->name)))
		names = strf("%s ... %s", names, dot_str(host_str(last->name)));
	colour = broken ? RED : sick ? ORANGE : GREY;
	printf("\th%016" PRIx64 " [label=\"%s%s%s\", shape=box3d, style=solid, color=\"%s\"];\n",
	       n->guid, count_str(count, "host port"), names,
	       sick ? strf("\\n%u down, %u slow", broken, sick - broken) : "", colour);
	printf("\tn%016" PRIx64 " -> h%016" PRIx64 " [color=\"%s\", weight=100];\n", n->guid,
	       n->guid, colour);
}

static const char *bundle_str(const struct bundle *b)
{
	const char *rate = rate_str(b->rate.width, b->rate.speed);

	return b->count[HEALTHY] > 1 ? strf("%u x %s", b->count[HEALTHY], rate) : rate;
}

static bool alike(const struct bundle *a, const struct bundle *b)
{
	return a->count[HEALTHY] == b->count[HEALTHY] && a->rate.width == b->rate.width &&
	       a->rate.speed == b->rate.speed;
}

/* The kind of bundle that most are, by Boyer and Moore's vote; NULL if none stands out. */
static const struct bundle *usual_bundle(const struct picture *pic, bool to_switches)
{
	const struct bundle *usual = NULL;
	size_t lead = 0, total = 0;

	for (size_t i = 0; i < pic->num_bundles; i++) {
		const struct bundle *b = &pic->bundles[i];

		if (node_is_switch(b->to) != to_switches || b->count[HEALTHY] != b->links)
			continue;
		if (!lead)
			usual = b;
		lead += alike(b, usual) ? 1 : -1;
		total++;
	}
	return total > 3 ? usual : NULL;
}

static void print_bundle(const struct picture *pic, const struct bundle *b,
			 const struct bundle *usual)
{
	const char *colour = b->count[BROKEN] ? RED : b->count[SLOW] ? ORANGE : NULL, *label = NULL;
	bool both_reachable = b->from->reachable && b->to->reachable;

	if (b->count[BROKEN] && both_reachable)
		label = b->links > 1 ? strf("%u of %u down", b->count[BROKEN], b->links) :
				       strf("port %u down", b->port->num);
	else if (b->count[SLOW] && link_state(b->port) != IB_FABRIC_PORT_ACTIVE)
		label = state_name(link_state(b->port));
	else if (b->count[SLOW])
		label = strf("%s%s", b->links > 1 ? strf("%u of %u at ", b->count[SLOW], b->links) : "",
			     rate_str(b->slowest.width, b->slowest.speed));
	else if (!colour && !(usual && alike(b, usual)) && (usual || pic->num_bundles <= MANY_BUNDLES))
		label = bundle_str(b);

	printf("\tn%016" PRIx64 " -> n%016" PRIx64 " [penwidth=%.1f", b->from->guid, b->to->guid,
	       MIN(0.6 + 0.4 * b->links, 3) + (colour ? 1 : 0));
	if (colour)
		printf(", color=\"%s\", fontcolor=\"%s\"", colour, colour);
	if (b->count[BROKEN] == b->links)
		fputs(", style=dashed", stdout);
	if (label)
		printf(", label=\"%s\"", label);
	puts("];");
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
			sick += node_is_switch(n) && to_host(p) && health(p) != HEALTHY;
		for_each_port(p, n) {
			if (sick && sick <= MAX_SICK_SHOWN && to_host(p) && health(p) != HEALTHY)
				spot(pic, p->peer->node)->drawn = true;
		}
	}
	for_each_node(n, pic->fabric) {
		row[spot(pic, n)->tier] += spot(pic, n)->drawn;
		widest = MAX(widest, row[spot(pic, n)->tier]);
	}
	free(row);
	return widest;
}

static void print_head(const struct picture *pic, bool turned, const struct bundle * const *usual)
{
	const struct fabric *f = pic->fabric;

	printf("digraph fabric {\n\tgraph [label=\"%s, %s, %s", count_str(f->switch_count, "switch"),
	       count_str(f->ca_count, "CA"), count_str(f->link_count, "link"));
	if (usual[1])
		printf("\\nUnlabelled lines between switches: %s", bundle_str(usual[1]));
	if (usual[0])
		printf("\\nUnlabelled lines to hosts: %s", bundle_str(usual[0]));
	printf("\\nRed: down or lost. Orange: slow or not active.\",\n"
	       "\t       labelloc=t, fontname=Helvetica, fontsize=13, pad=0.2, splines=line,\n"
	       "\t       outputorder=edgesfirst, nslimit=2, mclimit=0.5, %s];\n",
	       turned ? "rankdir=LR, ranksep=1.6, nodesep=0.1" : "ranksep=1.1, nodesep=0.2");
	puts("\tnode [shape=box, style=\"rounded,filled\", color=\"#46586a\", fontname=Helvetica,\n"
	     "\t      fontsize=11, height=0.3];");
	printf("\tedge [dir=none, color=\"" GREY "90\", fontname=Helvetica, fontsize=10%s];\n",
	       turned ? ", tailport=e, headport=w" : "");
}

void topology_print_dot(struct fabric *f, enum dot_hosts hosts)
{
	struct picture pic = {
		.fabric = f,
		.nodes = nodes_sorted(f),
		.spots = xcalloc(f->num_nodes, sizeof(*pic.spots)),
	};
	const struct bundle *usual[2];
	size_t end_nodes = 0, widest;

	for_each_node(n, f)
		end_nodes += !node_is_switch(n) && !node_is_aggregation(n);
	pic.fold = hosts == DOT_HOSTS_AUTO ? end_nodes > MAX_UNFOLDED : hosts == DOT_HOSTS_FOLDED;
	find_tiers(&pic);
	widest = choose_nodes(&pic);
	for (size_t i = 0; i < pic.nodes.count; i++) {
		if (spot(&pic, pic.nodes.nodes[i])->drawn)
			bundle_node(&pic, pic.nodes.nodes[i]);
	}
	usual[0] = usual_bundle(&pic, false);
	usual[1] = usual_bundle(&pic, true);

	print_head(&pic, widest > MAX_ROW, usual);
	for (int tier = pic.tiers; tier >= 0; tier--) {
		/* Hosts find their own place, under whichever switch they are on. */
		printf("\tsubgraph tier%d {\n%s", tier, tier ? "\t\trank=same;\n" : "");
		for (size_t i = 0; i < pic.nodes.count; i++) {
			const struct node *n = pic.nodes.nodes[i];

			if (spot(&pic, n)->drawn && spot(&pic, n)->tier == tier)
				print_node(n);
		}
		puts("\t}");
	}
	for (size_t i = 0; i < pic.num_bundles; i++)
		print_bundle(&pic, &pic.bundles[i], usual[node_is_switch(pic.bundles[i].to)]);
	for (size_t i = 0; i < pic.nodes.count && node_is_switch(pic.nodes.nodes[i]); i++)
		print_folded(&pic, pic.nodes.nodes[i]);
	puts("}");
	free(pic.bundles);
	free(pic.spots);
	free(pic.nodes.nodes);
}
