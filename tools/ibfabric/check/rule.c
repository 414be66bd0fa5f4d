// SPDX-License-Identifier: GPL-2.0
#include "check/rule.h"
#include "model/place.h"

struct finding *group_finding(struct check *c, struct group *group)
{
	group->check = c;
	if (!group->finding)
		group->finding = finding_add(c->findings, c->fabric, group->severity, group->kind,
					     "%s", group->text);
	return group->finding;
}

static bool is_named(const struct node_set *named, const struct finding_item *item)
{
	const struct port *p = item->port;

	if (!p)
		return item->node && node_set_has_guid(named, item->node->guid, 0);
	return node_set_has(named, p) || (port_cabled(p) && node_set_has(named, p->peer));
}

bool check_covers(const struct check *c, const struct port *p)
{
	return !p->muted && (!c->named || is_named(c->named, &(struct finding_item){ .port = p }));
}

void group_by_node(struct check *c, struct group *group, bool (*is)(const struct port *p),
		   const char *(*why)(const struct port *p))
{
	for (size_t i = 0; i < c->nodes.count; i++) {
		const struct port *first = NULL;
		unsigned int more = 0;

		for_each_port(p, c->nodes.nodes[i]) {
			if (!is(p) || !check_covers(c, p))
				continue;
			more += !!first;
			/* Port 0 has no cage to look at. */
			first = first && first->num ? first : p;
		}
		if (!first)
			continue;
		finding_item(group_finding(c, group), first->node, c->named ? first : NULL,
			     "%s%s%s", port_str(first),
			     more ? strf(" and %s", count_str(more, "more port")) : "",
			     why ? strf(": %s", why(first)) : "");
		group->finding->items[group->finding->num_items - 1].first = first;
	}
}

static bool counts(const struct finding_item *item, const void *data)
{
	const struct group *group = data;
	bool muted = item->port ? item->port->muted : item->node && item->node->muted;

	return (!muted || group->severity == SEV_CRITICAL) &&
	       (!group->check->named || is_named(group->check->named, item));
}

void group_end(struct group *group)
{
	if (group->finding && finding_filter(group->check->findings, group->finding, counts, group))
		group->finding = NULL;
	finding_count(group->finding, group->noun);
}
