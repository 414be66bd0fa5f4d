// SPDX-License-Identifier: GPL-2.0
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

static const char *finding_level(const struct finding *finding)
{
	return finding->severity == SEV_OK ? "note" : severities[finding->severity].name;
}

static void print_json(const struct finding *finding)
{
	struct json_object *obj = json_object_new_object();

	jadd_str(obj, "severity", finding_level(finding));
	jadd_str(obj, "kind", finding->kind);
	jadd_str(obj, "fabric", finding->fabric ? finding->fabric->name : NULL);
	jadd_str(obj, "text", finding->text);
	jout_item_open(obj, "items");
	for (size_t i = 0; i < finding->num_items; i++) {
		const struct finding_item *item = &finding->items[i];

		obj = json_object_new_object();
		jadd_str(obj, "text", item->text);
		jadd(obj, "node", item->port ? json_port(item->port) : json_node(item->node));
		jadd(obj, "peer", item->port ? json_port(item->port->peer) : NULL);
		jout_item(obj);
	}
	jout_item_close();
}

static void print_text(const struct finding *finding, bool all_items)
{
	const struct fabric *f = finding->fabric;
	size_t shown = all_items || finding->num_items <= BRIEF_ITEMS + 1 ? finding->num_items :
									    BRIEF_ITEMS;

	printf("\n%s: %s%s [%s]\n",
	       colour_str(severities[finding->severity].colour, finding_level(finding)),
	       f && (f->next || f->index) ? strf("%s: ", f->name) : "", finding->text,
	       finding->kind);
	for (size_t i = 0; i < shown; i++)
		printf("    %s\n", finding->items[i].text);
	if (shown < finding->num_items)
		printf("    and %zu more; --all shows them\n", finding->num_items - shown);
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
	size_t problems = 0;
	char *text;

	for (size_t i = 0; i < all->count; i++)
		problems += all->list[i]->severity != SEV_OK;
	if (problems > 1)
		text = xasprintf("%s, and %s", all->list[0]->text,
				 count_str(problems - 1, "more finding"));
	else
		text = xstrdup(problems ? all->list[0]->text : size_str(list));
	for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
		*bar = '/';
	return short_lived(text);
}

void print_findings(const struct findings *all, const struct fabric *list, bool all_items)
{
	enum severity worst = findings_worst(all);

	if (json_output) {
		jout_member("status", json_object_new_string(severities[worst].name));
		jout_member("summary", json_object_new_string(headline_str(all, list)));
		jout_list("findings");
	} else {
		printf("%s: %s\n", colour_str(severities[worst].colour, severities[worst].label),
		       headline_str(all, list));
	}
	for (size_t i = 0; i < all->count; i++) {
		if (json_output)
			print_json(all->list[i]);
		else
			print_text(all->list[i], all_items);
	}
	if (json_output)
		jout_end();
}
