// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/dot.h"

#define MANY_BUNDLES	24	/* beyond this, only those unlike the rest are labelled */
#define CHAR_POINTS	6.8	/* a generous mean, at 11 points */

#define GREY	"#8c98a4"
#define BLUE	"#2563b0"
#define ORANGE	"#e07b00"
#define RED	"#d1242f"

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

/* The length of a host name without its number. */
static size_t stem_length(const char *host)
{
	size_t len = strlen(host);

	while (len && isdigit((unsigned char)host[len - 1]))
		len--;
	return len;
}

static int by_name(const void *a, const void *b)
{
	return node_cmp(*(struct node * const *)a, *(struct node * const *)b);
}

/* The range of the names that are like the middle one, so that a stray does not end it. */
static const char *range_str(const struct node **hosts, size_t count)
{
	size_t first = count / 2, last = first, stem;
	const char *name, *range;

	if (!count)
		return "";
	sort(hosts, count, sizeof(*hosts), by_name);
	name = hosts[first]->name;
	stem = stem_length(host_str(name));
	while (first && !strncmp(hosts[first - 1]->name, name, stem))
		first--;
	while (last + 1 < count && !strncmp(hosts[last + 1]->name, name, stem))
		last++;
	range = host_str(hosts[first]->name);
	if (strcmp(range, host_str(hosts[last]->name)))
		range = strf("%s to %s", range, host_str(hosts[last]->name));
	return strf(": %s%s", dot_str(range), last - first + 1 < count ? ", ..." : "");
}

/* The label of the box for those hosts of a switch that are not drawn by themselves. */
static const char *folded_str(const struct picture *pic, const struct node *n, enum health *worst)
{
	unsigned int count[BROKEN + 1] = {};
	const struct node *named[MAX_PORT + 2];
	size_t num_named = 0;

	for_each_port(p, n) {
		if (!to_host(p) || spot(pic, p->peer->node)->drawn)
			continue;
		count[link_health(p)]++;
		if (node_has_host(p->peer->node))
			named[num_named++] = p->peer->node;
	}
	*worst = count[BROKEN] ? BROKEN : count[SLOW] ? SLOW : HEALTHY;
	return strf("%s%s%s%s", count_str(spot(pic, n)->folded, "host"),
		    range_str(named, num_named),
		    count[BROKEN] ? strf(" (%u down)", count[BROKEN]) : "",
		    count[SLOW] ? strf(" (%u slow)", count[SLOW]) : "");
}

struct column {
	double x, width;	/* of its boxes, in points */
};

static double label_width(const char *label)
{
	size_t longest = 0;

	for (const char *end; (end = strstr(label, "\\n")); label = end + 2)
		longest = MAX(longest, (size_t)(end - label));
	return 16 + CHAR_POINTS * MAX(longest, strlen(label));
}

/* By tier; the hosts' is the first, and stands on the right. */
static struct column *find_columns(const struct picture *pic)
{
	struct column *columns = xcalloc(pic->tiers + 1, sizeof(*columns));
	double x = 0, height = 0;
	enum health worst;

	for_each_node(n, pic->fabric) {
		const struct spot *s = spot(pic, n);
		double own = s->drawn ? label_width(label_str(n)) : 0;
		double box = s->folded ? label_width(folded_str(pic, n, &worst)) : 0;

		columns[s->tier].width = MAX(columns[s->tier].width, own);
		columns[0].width = MAX(columns[0].width, box);
		height = MAX(height, s->y);
	}
	for (int tier = pic->tiers; tier >= 0; tier--) {
		columns[tier].x = x + columns[tier].width / 2;
		/* Lines that are nearly upright cannot be told apart. */
		x += columns[tier].width + (tier > 1 ? MAX(height / 2, 150) : 110);
	}
	return columns;
}

static const char *position_str(const struct picture *pic, const struct column *column, double y)
{
	if (!pic->placed)
		return "";
	return strf(", pos=\"%.0f,%.0f\", width=%.2f", column->x, -y, column->width / 72);
}

static void print_node(const struct picture *pic, const struct column *columns,
		       const struct node *n)
{
	const char *style = node_is_switch(n) ? "fillcolor=\"#d6e6f7\"" : "fillcolor=white";

	if (!n->reachable || n->conflict)
		style = "fillcolor=\"#ffe0e0\", color=\"" RED "\", penwidth=2";
	printf("\t\tn%016" PRIx64 " [label=\"%s\", tooltip=\"" GUID_FMT "\", %s%s];\n", n->guid,
	       label_str(n), n->guid, style,
	       position_str(pic, &columns[spot(pic, n)->tier], spot(pic, n)->y));
}

static void print_folded(const struct picture *pic, const struct column *columns,
			 const struct node *n)
{
	static const char * const colours[] = { [HEALTHY] = GREY, [SLOW] = ORANGE, [BROKEN] = RED };
	enum health worst;
	const char *label = folded_str(pic, n, &worst);

	printf("\th%016" PRIx64 " [label=\"%s\", shape=box3d, style=solid, color=\"%s\"%s];\n",
	       n->guid, label, colours[worst], position_str(pic, columns, spot(pic, n)->folded_y));
	printf("\tn%016" PRIx64 " -> h%016" PRIx64 " [color=\"%s\", penwidth=2];\n", n->guid,
	       n->guid, colours[worst]);
}

static const char *bundle_str(const struct bundle *b)
{
	const char *rate = rate_str(b->rate.width, b->rate.speed);

	return b->count[HEALTHY] > 1 || node_is_switch(b->to) ?
	       strf("%u x %s", b->count[HEALTHY], rate) : rate;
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
				       strf("port %u%s down", b->port->num,
					    panel_suffix_str(b->port));
	else if (b->count[SLOW] && link_state(b->port) != IB_FABRIC_PORT_ACTIVE)
		label = state_name(link_state(b->port));
	else if (b->count[SLOW])
		label = strf("%s%s",
			     b->links > 1 ? strf("%u of %u at ", b->count[SLOW], b->links) : "",
			     rate_str(b->slowest.width, b->slowest.speed));
	else if (!colour && (usual ? !alike(b, usual) : pic->num_bundles <= MANY_BUNDLES))
		label = bundle_str(b);

	printf("\tn%016" PRIx64 " -> n%016" PRIx64 " [penwidth=%.1f", b->from->guid, b->to->guid,
	       MIN(0.6 + 0.4 * b->links, 3) + (colour ? 1 : 0));
	if (!colour && label && usual)
		colour = BLUE;
	if (colour)
		printf(", color=\"%s\", fontcolor=\"%s\"", colour, colour);
	if (b->count[BROKEN] == b->links)
		fputs(", style=dashed", stdout);
	if (b->from == b->to)
		fputs(", tailport=nw, headport=ne", stdout);
	/* A table, for its background. No text from the fabric goes in here. */
	if (label)
		printf(", label=<<table %s><tr><td>%s</td></tr></table>>",
		       "border=\"0\" cellpadding=\"0\" bgcolor=\"white\"", label);
	puts("];");
}

static void print_head(const struct picture *pic, const struct bundle * const *usual)
{
	const struct fabric *f = pic->fabric;
	const char *layout = "ranksep=1, nodesep=0.2";

	if (pic->turned)
		layout = pic->placed ? "layout=nop" : "rankdir=LR, ranksep=1.2, nodesep=0.1";
	printf("digraph fabric {\n\tgraph [label=\"%s, %s, %s",
	       count_str(f->switch_count, "switch"), count_str(f->ca_count, "CA"),
	       count_str(f->link_count, "link"));
	if (usual[1])
		printf("\\nPlain lines between switches: %s", bundle_str(usual[1]));
	if (usual[0])
		printf("\\nPlain lines to hosts: %s", bundle_str(usual[0]));
	printf("\\nRed: down or lost. Orange: slow or not active. Blue: unlike the rest.\\n \",\n"
	       "\t       labelloc=t, fontname=Helvetica, fontsize=13, pad=0.2,\n"
	       "\t       outputorder=edgesfirst, %s];\n", layout);
	puts("\tnode [shape=box, style=\"rounded,filled\", color=\"#46586a\", fontname=Helvetica,\n"
	     "\t      fontsize=11, height=0.3, margin=\"0.1,0.03\"];");
	printf("\tedge [dir=none, color=\"" GREY "90\", fontname=Helvetica, fontsize=10%s];\n",
	       pic->placed ? ", tailport=e, headport=w" : "");
}

void topology_print_dot(struct fabric *f, enum dot_hosts hosts)
{
	const struct bundle *usual[2];
	struct column *columns;
	struct picture pic;

	picture_init(&pic, f, hosts);
	columns = find_columns(&pic);
	usual[0] = usual_bundle(&pic, false);
	usual[1] = usual_bundle(&pic, true);

	print_head(&pic, usual);
	for (int tier = pic.tiers; tier >= 0; tier--) {
		/* Hosts find their own place, under whichever switch they are on. */
		printf("\tsubgraph tier%d {\n%s", tier, tier ? "\t\trank=same;\n" : "");
		for (size_t i = 0; i < pic.nodes.count; i++) {
			const struct node *n = pic.nodes.nodes[i];

			if (spot(&pic, n)->drawn && spot(&pic, n)->tier == tier)
				print_node(&pic, columns, n);
		}
		puts("\t}");
	}
	for (size_t i = 0; i < pic.num_bundles; i++)
		print_bundle(&pic, &pic.bundles[i], usual[node_is_switch(pic.bundles[i].to)]);
	for (size_t i = 0; i < pic.nodes.count; i++) {
		if (spot(&pic, pic.nodes.nodes[i])->folded)
			print_folded(&pic, columns, pic.nodes.nodes[i]);
	}
	puts("}");
	free(columns);
	picture_free(&pic);
}
