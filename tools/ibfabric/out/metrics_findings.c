// SPDX-License-Identifier: GPL-2.0
/* The verdict of `check` as series. No label has a finding's text, which changes as it ages. */
#include "out/findings.h"
#include "out/metrics.h"
#include "out/metrics_labels.h"

struct series {
	char *labels;
	size_t items;
};

/* A lost node whose link is still up is hung, and not off. */
static bool is_hung(const struct finding *finding, const struct node *n)
{
	for_each_port(p, n) {
		if (port_cabled(p) && port_up(p->peer))
			return !strcmp(finding->kind, "node_lost");
	}
	return false;
}

static char *put_subject(char *p, const struct finding *finding, const struct finding_item *item)
{
	*p++ = ',';
	if (item->port)
		p = put_link_end(p, item->port);
	else if (item->first)	/* not its peer, whose silence would hide the other ports */
		p = label_port(put_node(p, item->node), item->first);
	else
		p = put_node(p, item->node);
	if (item->physical)
		return label_text(p, "cause", "physical");
	return is_hung(finding, item->node) ? label_text(p, "cause", "silent") : p;
}

static char *labels_new(const struct finding *finding, const struct finding_item *item)
{
	char labels[MAX_LABELS], *p = labels;

	p = put_text(p, strf("kind=\"%s\",severity=\"%s\"", finding->kind, finding_level(finding)));
	if (finding->fabric)
		p = put_text(p, strf(",fabric=\"%s\"", finding->fabric->name));
	if (item && item->node)
		p = put_subject(p, finding, item);
	return must(strndup(labels, p - labels));
}

/* A critical finding pages once, and a note may be about all hosts: each names its first item. */
static void add_finding(const struct finding *finding, struct series **all, size_t *count)
{
	if (!finding->num_items || finding->severity == SEV_CRITICAL ||
	    finding->severity == SEV_OK) {
		*array_push(*all, *count) = (struct series){
			labels_new(finding, finding->items), finding->num_items ?: 1
		};
		return;
	}
	for (size_t i = 0; i < finding->num_items; i++)
		*array_push(*all, *count) =
			(struct series){ labels_new(finding, &finding->items[i]), 1 };
}

static int by_labels(const void *a, const void *b)
{
	return strcmp(((const struct series *)a)->labels, ((const struct series *)b)->labels);
}

void metrics_findings(const struct findings *findings)
{
	struct series *all = NULL;
	size_t count = 0;

	family("check_status", "The verdict: 0 ok, 1 warning, 2 critical, 3 unknown.");
	sample_end(sample_begin(), findings_worst(findings));

	for (size_t i = 0; i < findings->count; i++)
		add_finding(findings->list[i], &all, &count);
	sort(all, count, sizeof(*all), by_labels);

	family("finding", "Present while 'ibfabric check' reports it: its number of items.");
	for (size_t i = 0; i < count; i++) {
		/* A series that came twice would cost the whole file. */
		if (i + 1 < count && !by_labels(&all[i], &all[i + 1]))
			all[i + 1].items += all[i].items;
		else
			sample_end(put_text(sample_begin(), all[i].labels), all[i].items);
		free(all[i].labels);
	}
	free(all);
}
