// SPDX-License-Identifier: GPL-2.0
#include "model/mute.h"
#include "model/place.h"
#include "out/common.h"
#include "out/findings.h"
#include "out/print.h"

/* Items shown under a finding, unless all are asked for. */
#define BRIEF_ITEMS 8
/* Of a drain reason's first finding, so that the line has less than 200 bytes. */
#define MAX_REASON 140

static const struct {
	const char *name, *label;
	enum colour colour;
} severities[] = {
	[SEV_OK] = { "ok", "OK", GREEN },
	[SEV_WARNING] = { "warning", "WARNING", YELLOW },
	[SEV_CRITICAL] = { "critical", "CRITICAL", RED },
	[SEV_UNKNOWN] = { "unknown", "UNKNOWN", YELLOW },
};

const char *finding_level(const struct finding *finding)
{
	return finding->severity == SEV_OK ? "note" : severities[finding->severity].name;
}

static void print_item(const struct finding_item *item, bool in_text)
{
	open_object(NULL);
	print_str("text", NULL, item->text);
	if (in_text)
		print_text("    %s\n", item->text);
	if (item->port)
		print_port("node", NULL, item->port);
	else
		print_node("node", NULL, item->node);
	print_port("peer", NULL, item->port ? item->port->peer : NULL);
	close_object();
}

static void print_finding(const struct finding *finding, bool all_items)
{
	const struct fabric *f = finding->fabric;
	size_t shown = all_items || finding->num_items <= BRIEF_ITEMS + 1 ? finding->num_items :
									    BRIEF_ITEMS;

	open_object(NULL);
	print_str("severity", NULL, finding_level(finding));
	print_str("kind", NULL, finding->kind);
	print_str("fabric", NULL, f ? f->name : NULL);
	print_str("text", NULL, finding->text);
	print_text("\n%s: %s%s [%s]\n",
		   colour_str(severities[finding->severity].colour, finding_level(finding)),
		   f && (f->next || f->index) ? strf("%s: ", f->name) : "", finding->text,
		   finding->kind);
	open_list("items");
	for (size_t i = 0; i < finding->num_items; i++)
		print_item(&finding->items[i], i < shown);
	close_list();
	if (shown < finding->num_items)
		print_text("    and %zu more; --all shows them\n", finding->num_items - shown);
	close_object();
}

static const char *size_str(const struct fabric *list)
{
	size_t switches = 0, cas = 0, links = 0;

	for (const struct fabric *f = list; f; f = f->next) {
		switches += f->switch_count;
		cas += f->ca_count;
		links += f->link_count;
	}
	return strf("%s, %s and %s", count_str(switches, "switch"), count_str(cas, "CA"),
		    count_str(links, "link"));
}

static size_t count_problems(const struct findings *all)
{
	size_t problems = 0;

	for (size_t i = 0; i < all->count; i++)
		problems += all->list[i]->severity != SEV_OK;
	return problems;
}

static const char *and_more_str(const char *first, size_t problems)
{
	return problems > 1 ? strf("%s, and %s", first, count_str(problems - 1, "more finding")) :
			      first;
}

/* Monitoring systems show the first line, and take what follows a '|' in it for data. */
static void print_all(const struct findings *all, const char *summary, bool all_items)
{
	enum severity worst = findings_worst(all);
	char *headline = xstrdup(summary);

	for (char *bar = strchr(headline, '|'); bar; bar = strchr(bar, '|'))
		*bar = '/';
	print_str("status", NULL, severities[worst].name);
	print_str("summary", NULL, headline);
	print_text("%s: %s\n", colour_str(severities[worst].colour, severities[worst].label),
		   headline);
	free(headline);
	open_list("findings");
	for (size_t i = 0; i < all->count; i++)
		print_finding(all->list[i], all_items);
	close_list();
}

void print_findings(const struct findings *all, const struct fabric *list, bool all_items)
{
	size_t problems = count_problems(all);
	const char *text = and_more_str(problems ? all->list[0]->text : size_str(list), problems);
	struct mute_counts muted = {};

	for (const struct fabric *f = list; f; f = f->next)
		mute_counts_add(&muted, f);
	if (mute_counts_str(&muted))
		text = strf("%s; %s", text, mute_counts_str(&muted));
	print_all(all, text, all_items);
}

/* From the named end. It has no times, so it stays the same for as long as the fault does. */
static const char *reason_str(const struct finding *finding, const struct node_set *named)
{
	const struct port *p = finding->num_items ? finding->items[0].port : NULL;
	const char *text = finding->text;
	int len;

	if (p && !node_set_has(named, p))
		p = p->peer;
	if (p && p->peer)
		text = strf("%s: %s on %s", text,
			    node_is_switch(p->node) ? port_cell_str(p) : end_port_str(p),
			    port_cell_str(p->peer));
	else if (finding->num_items)
		text = strf("%s: %s", text, p ? port_cell_str(p) : finding->items[0].node->name);
	for (len = strnlen(text, MAX_REASON); (text[len] & 0xc0) == 0x80;)
		len--;
	return strf("%.*s", len, text);
}

static const char *named_size_str(const struct node_set *named)
{
	size_t nodes = 0, links = 0;

	for (size_t i = 0; i < named->count; i++) {
		nodes += named->nodes[i]->reachable;
		for_each_port(p, named->nodes[i])
			links += node_set_stands_for(named, p) && port_linked(p);
	}
	return strf("%s and %s up", count_str(nodes, "node"), count_str(links, "link"));
}

void print_named_findings(const struct findings *all, const struct node_set *named, bool all_items)
{
	size_t problems = count_problems(all), muted = 0;
	const char *text = and_more_str(problems ? reason_str(all->list[0], named) :
						   named_size_str(named), problems);

	for (size_t i = 0; i < all->count; i++)
		muted += strcmp(all->list[i]->kind, "muted") ? 0 : all->list[i]->num_items;
	print_all(all, muted ? strf("%s; %s muted", text, count_str(muted, "link")) : text,
		  all_items);
}
