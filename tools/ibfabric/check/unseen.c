// SPDX-License-Identifier: GPL-2.0
#include "check/rules.h"
#include "check/unseen.h"
#include "model/link.h"
#include "model/names.h"
#include "model/place.h"

/* A host's port that no live cable leads to cannot be asked, and hides nothing. */
static bool state_unread(const struct port *p)
{
	if (!p->node->reachable || p->state != IB_FABRIC_PORT_UNKNOWN)
		return false;
	return node_is_switch(p->node) ||
	       (port_cabled(p) && link_ends_reachable(p) && !link_silent(p));
}

static bool far_end_silent(const struct port *p)
{
	return link_listed(p) && link_silent(p) && link_state(p) != IB_FABRIC_PORT_DOWN &&
	       link_ends_reachable(p) && !p->conflict_guid;
}

static bool has_rate(const struct port *p)
{
	struct rate rate = link_rate(p);

	return data_rate(rate.width, rate.speed);
}

/* A link with an unread end is part of that finding. */
static bool link_read(const struct port *p)
{
	return port_linked(p) && port_leads(p) && p->state && p->peer->state;
}

static bool rate_unknown(const struct port *p)
{
	return link_read(p) && !has_rate(p);
}

/* No dump has the enabled rates; `status` says so once. */
static bool best_rate_unknown(const struct port *p)
{
	return (p->degraded & IB_FABRIC_DEGRADED_UNKNOWN) && !p->node->fabric->file &&
	       link_read(p) && has_rate(p);
}

static bool counters_unsent(const struct port *p)
{
	return p->pma_unsent && port_linked(p);
}

static bool counters_limited(const struct port *p)
{
	return p->pma_status == IB_FABRIC_PMA_LIMITED && port_linked(p);
}

const struct unseen unseen_table[] = {
	{ SEV_WARNING, "ports_unread", "node", "with unread ports, which may hide more nodes",
	  .is = state_unread, .by_node = true },
	{ SEV_WARNING, "node_silent", "live link", "with no answer from the far end",
	  .is = far_end_silent },
	{ SEV_WARNING, "partial", "port", "with a query that failed", .is = NULL },
	{ SEV_WARNING, "dump_incomplete", "sign", "that the dump lacks a part of the fabric",
	  .in_dump = true },
	{ SEV_WARNING, "counters_unsent", "node",
	  "whose counter queries were not sent from this host; check its own port",
	  .is = counters_unsent, .by_node = true },
	{ SEV_WARNING, "counters_limited", "node",
	  "whose counters are out of reach: make this host a full member of the default partition",
	  .is = counters_limited, .by_node = true },
	{ SEV_WARNING, "rate_unknown", "link", "of unknown rate", .is = rate_unknown },
	{ SEV_OK, "best_rate_unknown", "link", "whose best rate is unknown",
	  .is = best_rate_unknown },
};

const size_t num_unseen = ARRAY_SIZE(unseen_table);

/* Such as for a description: the module counts those failures, but marks no port. */
static size_t unmarked_failures(const struct fabric *f)
{
	size_t marked = 0;

	for_each_fabric_port(p, f)
		marked += state_unread(p) || p->peer_silent ||
			  (p->num && port_up(p) && !port_linked(p));
	return f->sweep.failures - MIN(marked, f->sweep.failures);
}

static unsigned int count_ports(const struct unseen *u, const struct node *n)
{
	unsigned int count = 0;

	for_each_port(p, n)
		count += u->is(p);
	return count;
}

size_t unseen_count(const struct unseen *u, const struct fabric *f)
{
	size_t count = 0;

	if (!fabric_watched(f))
		return 0;
	if (!u->is)
		return u->in_dump ? f->num_gaps : unmarked_failures(f);
	for_each_node(n, f)
		count += u->by_node ? !!count_ports(u, n) : count_ports(u, n);
	return count;
}

/* Our own adapter may drop the SMPs, and the switch be well. */
static const char *cause_str(const struct port *p)
{
	const struct fabric *f = p->node->fabric;

	if (!p->peer_silent || node_is_switch(p->node) || p->node->guid != f->node_guid)
		return "";
	return "; this host's own link: its HCA may have an SMP firewall, or the switch an M_Key";
}

static void report_ports(struct check *c, struct group *group, const struct unseen *u)
{
	for_each_checked_port(p, c) {
		if (u->is(p) && check_covers(c, p))
			finding_item(group_finding(c, group), NULL, p, "%s%s", link_str(p),
				     cause_str(p));
	}
}

static void report_unmarked(struct check *c, const struct unseen *u)
{
	size_t count = c->named ? 0 : unmarked_failures(c->fabric);

	if (count)
		finding_add(c->findings, c->fabric, u->severity, u->kind,
			    "%s %s; see /sys/kernel/debug/ib_fabric/%s/failures",
			    count_str(count, u->noun), u->text, c->fabric->name);
}

static void report_gaps(struct check *c, struct group *group)
{
	for (size_t i = 0; i < c->fabric->num_gaps; i++)
		finding_item(group_finding(c, group), NULL, NULL, "line %u: %s",
			     c->fabric->gaps[i].line, c->fabric->gaps[i].text);
}

void check_unseen(struct check *c)
{
	for_each_unseen(u) {
		struct group group = GROUP(u->severity == SEV_OK ? SEV_OK : unseen_severity(c),
					   u->kind, u->noun, u->text);

		if (u->in_dump)
			report_gaps(c, &group);
		else if (!u->is)
			report_unmarked(c, u);
		else if (u->by_node)
			group_by_node(c, &group, u->is, NULL);
		else
			report_ports(c, &group, u);
		group_end(&group);
	}
}
