// SPDX-License-Identifier: GPL-2.0
#include "check/findings.h"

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
				     .text = xvasprintf(fmt, ap), .order = all->added++ };
	va_end(ap);
	*array_push(all->list, all->count) = finding;
	return finding;
}

void finding_item(struct finding *finding, const struct node *node, const struct port *port,
		  const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	*array_push(finding->items, finding->num_items) = (struct finding_item){
		.node = port ? port->node : node, .port = port, .text = xvasprintf(fmt, ap),
	};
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

bool finding_filter(struct findings *all, struct finding *finding,
		    bool (*keep)(const struct finding_item *item, const void *data),
		    const void *data)
{
	size_t kept = 0;

	for (size_t i = 0; i < finding->num_items; i++) {
		struct finding_item *item = &finding->items[i];

		if (!keep(item, data))
			free(item->text);
		else
			finding->items[kept++] = *item;
	}
	finding->num_items = kept;
	if (kept)
		return false;

	for (size_t i = 0; i < all->count; i++) {
		if (all->list[i] != finding)
			all->list[kept++] = all->list[i];
	}
	all->count = kept;
	finding_free(finding);
	return true;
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

void findings_sort(struct findings *all)
{
	sort(all->list, all->count, sizeof(*all->list), worst_first);
}

enum severity findings_worst(const struct findings *all)
{
	return all->count ? all->list[0]->severity : SEV_OK;
}

void findings_free(struct findings *all)
{
	for (size_t i = 0; i < all->count; i++)
		finding_free(all->list[i]);
	free(all->list);
	free(all);
}
