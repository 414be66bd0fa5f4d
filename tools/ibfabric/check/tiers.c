// SPDX-License-Identifier: GPL-2.0
/* Cables that do not lead from one tier to the next. */
#include "check/inspection.h"
#include "model/place.h"

#define MIN_HABIT 4	/* switches */

/* Of a cable, seen from a switch. */
enum fault { SOUND, TO_SELF, IN_TIER, SKIPS_TIER, HOST_ON_SPINE, NUM_FAULTS };

struct tally {
	unsigned int cables[NUM_FAULTS], to_switches;
};

static enum fault fault_at(const struct tiers *t, const struct port *p)
{
	unsigned int own = tier_of(t, p->node), far;

	if (!node_is_switch(p->node) || !port_linked(p))
		return SOUND;
	/* Routers are often meant to be there. */
	if (!to_switch(p))
		return own > LEAF_TIER && to_host(p) && p->peer->node->type == IB_FABRIC_NODE_CA ?
		       HOST_ON_SPINE : SOUND;
	if (p->peer->node == p->node)
		return TO_SELF;
	far = tier_of(t, p->peer->node);
	if (far == own)
		return IN_TIER;
	return far > own + 1 || own > far + 1 ? SKIPS_TIER : SOUND;
}

static struct tally *tally_faults(const struct tiers *t)
{
	struct tally *tallies = xcalloc(t->fabric->num_nodes, sizeof(*tallies));

	for_each_fabric_port(p, t->fabric) {
		tallies[node_index(p->node)].cables[fault_at(t, p)]++;
		tallies[node_index(p->node)].to_switches += to_switch(p);
	}
	return tallies;
}

/* What three quarters of a tier's switches do is its design. */
static void excuse_habit(const struct tiers *t, struct tally *tallies, unsigned int tier,
			 enum fault fault)
{
	size_t all = 0, with = 0;

	for_each_node(n, t->fabric) {
		all += tier_of(t, n) == tier;
		with += tier_of(t, n) == tier && tallies[node_index(n)].cables[fault];
	}
	if (with < MIN_HABIT || with * 4 < all * 3)
		return;
	for_each_node(n, t->fabric) {
		if (tier_of(t, n) == tier)
			tallies[node_index(n)].cables[fault] = 0;
	}
}

/* A switch that has mostly such cables was meant to: it hangs on a leaf, or on the cores. */
static bool is_exception(const struct tally *tallies, const struct node *n, enum fault fault)
{
	const struct tally *tally = &tallies[node_index(n)];

	if (!node_is_switch(n) || fault == TO_SELF)
		return true;
	return tally->cables[fault] && tally->cables[fault] * 2 <= tally->to_switches;
}

static const char *fault_str(const struct inspection *s, const struct port *p, enum fault fault)
{
	const struct tiers *t = &s->design->tiers;
	const char *cable = cable_str(p, p->peer);

	if (fault == IN_TIER)
		return strf("%s, both in tier %u", cable, tier_of(t, p->node));
	if (fault == SKIPS_TIER)
		return strf("%s, in tiers %u and %u", cable, tier_of(t, p->node),
			    tier_of(t, p->peer->node));
	if (fault == HOST_ON_SPINE && s->replugs[port_index(p->peer)].to)
		return replug_str(s->replugs, p->peer);
	return cable;
}

void check_tiers(struct inspection *s)
{
	struct group groups[NUM_FAULTS] = {
		[TO_SELF] = GROUP(SEV_WARNING, "cable_to_self", "cable", "from a switch to itself"),
		[IN_TIER] = GROUP(SEV_WARNING, "cable_in_tier", "cable", "within one tier"),
		[SKIPS_TIER] = GROUP(SEV_WARNING, "cable_skips_tier", "cable", "past a tier"),
		[HOST_ON_SPINE] = GROUP(SEV_WARNING, "host_on_spine", "host cable", "on a spine"),
	};
	const struct tiers *t = &s->design->tiers;
	struct tally *tallies = tally_faults(t);

	for (unsigned int tier = LEAF_TIER; tier <= t->count; tier++) {
		for (enum fault fault = IN_TIER; fault < NUM_FAULTS; fault++)
			excuse_habit(t, tallies, tier, fault);
	}
	for_each_checked_port(p, s->c) {
		enum fault fault = fault_at(t, p);

		s->strays[node_index(p->node)] += fault != SOUND;
		if (fault && port_leads(p) && is_exception(tallies, p->node, fault) &&
		    is_exception(tallies, p->peer->node, fault))
			finding_item(group_finding(s->c, &groups[fault]), NULL, p, "%s",
				     fault_str(s, p, fault));
	}
	for (enum fault fault = TO_SELF; fault < NUM_FAULTS; fault++)
		group_end(&groups[fault]);
	free(tallies);
}
