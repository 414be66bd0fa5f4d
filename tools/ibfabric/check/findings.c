// SPDX-License-Identifier: GPL-2.0
#include "check/findings.h"
#include "cmd/command.h"

/* Items shown under a finding, unless all are asked for. */
#define BRIEF_ITEMS 8

struct item {
	const struct node *node;
	const struct port *port;
	char *text;
};

struct finding {
	const struct fabric *fabric;
	enum severity severity;
	const char *kind;
	char *text;
	struct item *items;
	size_t num_items, order;
};

struct findings {
	struct finding **list;
	size_t count;
};

struct findings *findings_new(void)
{
	return xcalloc(1, sizeof(struct findings));
}

struct finding *finding_add(struct findings *all, const struct fabric *f, enum severity severity,
			    const char *kind, const char *fmt, ...)
{
	struct finding *finding = xcalloc(1, sizeof(*finding));
	va_list ap;

	va_start(ap, fmt);
	*finding = (struct finding){ .fabric = f, .severity = severity, .kind = kind,
				     .text = xvasprintf(fmt, ap), .order = all->count };
	va_end(ap);
	*array_push(all->list, all->count) = finding;
	return finding;
}

void finding_item(struct finding *finding, const struct node *node, const struct port *port,
		  const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	*array_push(finding->items, finding->num_items) =
		(struct item){ port ? port->node : node, port, xvasprintf(fmt, ap) };
	va_end(ap);
}

void finding_count(struct finding *finding, const char *noun)
{
	char *text;

	if (!finding)
		return;
	text = xasprintf("%s %s", count_str(finding->num_items, noun), finding->text);
	free(finding->text);
	finding->text = text;
}

static void finding_free(struct finding *finding)
{
	for (size_t i = 0; i < finding->num_items; i++)
		free(finding->items[i].text);
	free(finding->items);
	free(finding->text);
	free(finding);
}

void findings_ignore(struct findings *all, const char *kind)
{
	size_t kept = 0;

	for (size_t i = 0; i < all->count; i++) {
		if (strcasecmp(all->list[i]->kind, kind))
			all->list[kept++] = all->list[i];
		else
			finding_free(all->list[i]);
	}
	all->count = kept;
}

/* What is known to be broken comes before what is not known. */
static int rank(enum severity severity)
{
	static const int ranks[] = {
		[SEV_OK] = 0, [SEV_WARNING] = 1, [SEV_UNKNOWN] = 2, [SEV_CRITICAL] = 3,
	};

	return ranks[severity];
}

static int worst_first(const void *pa, const void *pb)
{
	const struct finding *a = *(struct finding * const *)pa, *b = *(struct finding * const *)pb;

	return rank(b->severity) - rank(a->severity) ?: cmp_u64(a->order, b->order);
}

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
		const struct item *item = &finding->items[i];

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

/* Monitoring systems show the first line, and take what follows a '|' in it for data. */
static const char *headline_str(const struct findings *all, const char *ok_text)
{
	size_t problems = 0;
	char *text;

	for (size_t i = 0; i < all->count; i++)
		problems += all->list[i]->severity != SEV_OK;
	if (problems > 1)
		text = xasprintf("%s, and %s", all->list[0]->text,
				 count_str(problems - 1, "more finding"));
	else
		text = xstrdup(problems ? all->list[0]->text : ok_text);
	for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
		*bar = '/';
	return short_lived(text);
}

enum severity findings_report(struct findings *all, const char *ok_text, bool all_items)
{
	enum severity worst;

	sort(all->list, all->count, sizeof(*all->list), worst_first);
	worst = all->count ? all->list[0]->severity : SEV_OK;
	if (opts.json) {
		jout_member("status", json_object_new_string(severities[worst].name));
		jout_member("summary", json_object_new_string(headline_str(all, ok_text)));
		jout_list("findings");
	} else {
		printf("%s: %s\n", colour_str(severities[worst].colour, severities[worst].label),
		       headline_str(all, ok_text));
	}
	for (size_t i = 0; i < all->count; i++) {
		if (opts.json)
			print_json(all->list[i]);
		else
			print_text(all->list[i], all_items);
		finding_free(all->list[i]);
	}
	if (opts.json)
		jout_end();
	free(all->list);
	free(all);
	return worst;
}
