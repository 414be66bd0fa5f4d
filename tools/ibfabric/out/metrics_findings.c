// SPDX-License-Identifier: GPL-2.0
/* The verdict of `check` as series. No label has a finding's text, which changes as it ages. */
#include "model/panel.h"
#include "out/findings.h"
#include "out/metrics.h"
#include "out/prometheus.h"

struct series {
	char *labels;
	size_t items;
};

static char *put_name(char *p, const char *key, const struct node *n)
{
	return put_text(put_escaped(put_text(p, strf(",%s=\"", key)), n->name), "\"");
}

static char *put_number(char *p, const char *prefix, const struct port *port)
{
	const char *panel = panel_label_str(port);

	p = put_text(p, strf(",%sport=\"%u\"", prefix, port->num));
	return panel ? put_text(p, strf(",%spanel=\"%s\"", prefix, panel)) : p;
}

static char *put_subject(char *p, const struct finding_item *item)
{
	const struct port *port = item->port ?: item->node->ports;
	u64 guid = port && port->guid ? port->guid : item->node->guid;

	p = put_text(put_guid(put_text(p, ",guid=\""), guid), "\"");
	p = put_name(p, "name", item->node);
	if (item->port)
		p = put_number(p, "", port);
	if (item->port && port->peer) {
		p = put_name(p, "uplink", port->peer->node);
		p = put_number(p, "uplink_", port->peer);
	}
	return p;
}

static char *labels_new(const struct finding *finding, const struct finding_item *item)
{
	char labels[4 * MAX_LABEL_VALUE + 512], *p = labels;

	p = put_text(p, strf("kind=\"%s\",severity=\"%s\"", finding->kind, finding_level(finding)));
	if (finding->fabric)
		p = put_text(p, strf(",fabric=\"%s\"", finding->fabric->name));
	if (item && item->node)
		p = put_subject(p, item);
	if (item && item->physical)
		p = put_text(p, ",cause=\"physical\"");
	return must(strndup(labels, p - labels));
}

/* A critical finding pages once, under its first item. A note needs no names. */
static void add_finding(const struct finding *finding, struct series **all, size_t *count)
{
	bool named = finding->severity != SEV_OK && finding->num_items;

	if (!named || finding->severity == SEV_CRITICAL) {
		*array_push(*all, *count) = (struct series){
			labels_new(finding, named ? finding->items : NULL), finding->num_items ?: 1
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
