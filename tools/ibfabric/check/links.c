// SPDX-License-Identifier: GPL-2.0
/* Links that are down, stuck, flapping or slow. */
#include "check/rules.h"
#include "model/link.h"
#include "model/names.h"
#include "model/outages.h"
#include "model/place.h"
#include "model/planes.h"

#define PHYS_TRAINING		4
#define PHYS_ERROR_RECOVERY	6

const char *link_changed_str(const struct port *p)
{
	return link_last_change(p) ? strf(" since %s", since_str(link_last_change(p))) : "";
}

static void check_down(struct check *c)
{
	struct group down = GROUP(SEV_WARNING, "link_down", "link", "down");

	for_each_checked_port(p, c) {
		/* While another plane is up, the cable is degraded and not down. */
		if (link_listed(p) && link_state(p) == IB_FABRIC_PORT_DOWN &&
		    link_ends_reachable(p) && !p->conflict_guid && !link_planes(p).up)
			finding_item(group_finding(c, &down), NULL, p, "%s (%s)%s", link_str(p),
				     phys_state_name(p->phys_state), link_changed_str(p));
	}
	group_end(&down);
}

static bool is_stuck(const struct port *p)
{
	if (port_linked(p))
		return port_leads(p) && link_state(p) != IB_FABRIC_PORT_ACTIVE;
	return p->num && !p->peer && p->state == IB_FABRIC_PORT_DOWN &&
	       (p->phys_state == PHYS_TRAINING || p->phys_state == PHYS_ERROR_RECOVERY);
}

static void check_stuck(struct check *c)
{
	struct group stuck = GROUP(SEV_WARNING, "link_stuck", "link", "not becoming active");
	/* A missing SM is no fault of a host. */
	bool any_active = c->named;

	for_each_fabric_port(p, c->fabric)
		any_active |= port_linked(p) && link_state(p) == IB_FABRIC_PORT_ACTIVE;
	if (!any_active)
		stuck = (struct group)GROUP(SEV_CRITICAL, "no_sm", "link",
					    "up and none active: is a subnet manager running?");
	for_each_checked_port(p, c) {
		if (is_stuck(p))
			finding_item(group_finding(c, &stuck), NULL, p, "%s is in %s%s",
				     link_str(p), p->peer ? state_name(link_state(p)) :
				     phys_state_name(p->phys_state), link_changed_str(p));
	}
	group_end(&stuck);
}

struct flapper {
	const struct port *port;
	struct outages outages;
};

static int worst_first(const void *pa, const void *pb)
{
	const struct flapper *a = pa, *b = pb;

	return cmp_u64(b->outages.last_24h, a->outages.last_24h) ?: port_cmp(a->port, b->port);
}

static void check_flapping(struct check *c)
{
	struct group flapping = GROUP(SEV_WARNING, "link_flapping", "link", "flapping");
	struct outages *outages = fabric_outages(c->fabric);
	struct flapper *found = NULL;
	size_t count = 0;

	for_each_fabric_port(p, c->fabric) {
		const struct outages *o = &outages[port_index(p)];

		if (outages_listed(p, o) && outages_flapping(o))
			*array_push(found, count) = (struct flapper){ p, *o };
	}
	sort(found, count, sizeof(*found), worst_first);
	for (size_t i = 0; i < count; i++)
		finding_item(group_finding(c, &flapping), NULL, found[i].port,
			     "%s: %u outages in 24 h, %u in 12 h", link_str(found[i].port),
			     found[i].outages.last_24h, found[i].outages.last_12h);
	group_end(&flapping);
	free(found);
	free(outages);
}

static void check_slow(struct check *c)
{
	struct group degraded = GROUP(SEV_WARNING, "link_degraded", "link",
				      "below what both ends enable");
	struct group odd = GROUP(SEV_WARNING, "link_slow", "link",
				 "slower than like links of the same switch");
	struct group limited = GROUP(SEV_OK, "link_limited", "link", "limited by configuration");
	struct group half = GROUP(SEV_OK, "link_half_rate", "link",
				  "at half rate, as is right for HDR100 and NDR200 adapters");

	for_each_checked_port(p, c) {
		struct slowness slow = port_leads(p) ? link_slowness(p) : (struct slowness){};
		struct group *group = slow.below_siblings ? &odd : &limited;
		struct rate rate = link_rate(p);

		if (slow.cause == SLOW_DEGRADED)
			group = &degraded;
		else if (slow.cause == SLOW_HALF_RATE)
			group = &half;
		if (slow.cause)
			finding_item(group_finding(c, group), NULL, p, "%s at %s; %s", link_str(p),
				     rate_str(rate.width, rate.speed), slowness_str(p, &slow));
	}
	group_end(&degraded);
	group_end(&odd);
	group_end(&limited);
	group_end(&half);
}

void check_working_links(struct check *c)
{
	check_stuck(c);
	check_flapping(c);
	check_slow(c);
}

void check_links(struct check *c)
{
	check_down(c);
	check_working_links(c);
}
