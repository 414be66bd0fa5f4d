// SPDX-License-Identifier: GPL-2.0
#include "model/mute.h"
#include "out/common.h"
#include "out/findings.h"
#include "out/print.h"

/* Items shown under a finding, unless all are asked for. */
#define BRIEF_ITEMS 8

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

/* Monitoring systems show the first line, and take what follows a '|' in it for data. */
static const char *headline_str(const struct findings *all, const struct fabric *list)
{
	struct mute_counts muted = {};
	size_t problems = 0;
	char *text;

	for (size_t i = 0; i < all->count; i++)
		problems += all->list[i]->severity != SEV_OK;
	if (problems > 1)
		text = xasprintf("%s, and %s", all->list[0]->text,
				 count_str(problems - 1, "more finding"));
	else
		text = xstrdup(problems ? all->list[0]->text : size_str(list));
	for (const struct fabric *f = list; f; f = f->next)
		mute_counts_add(&muted, f);
	if (mute_counts_str(&muted))
		text = xasprintf("%s; %s", short_lived(text), mute_counts_str(&muted));
	for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
		*bar = '/';
	return short_lived(text);
}

void print_findings(const struct findings *all, const struct fabric *list, bool all_items)
{
	enum severity worst = findings_worst(all);
	const char *headline = headline_str(all, list);

	print_str("status", NULL, severities[worst].name);
	print_str("summary", NULL, headline);
	print_text("%s: %s\n", colour_str(severities[worst].colour, severities[worst].label),
		   headline);
	open_list("findings");
	for (size_t i = 0; i < all->count; i++)
		print_finding(all->list[i], all_items);
	close_list();
}
