// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/panel.h"
#include "model/planes.h"

/* The far end, if it has not been cabled to something else since. */
static const struct port *far_end(const struct port *p)
{
	return port_cabled(p) ? p->peer : p;
}

bool link_listed(const struct port *p)
{
	return port_cabled(p) ? port_leads(p) : p->peer_silent || p->conflict_guid;
}

unsigned int link_state(const struct port *p)
{
	const struct port *q = far_end(p);

	return p->state && q->state ? MIN(p->state, q->state) : p->state ?: q->state;
}

bool link_silent(const struct port *p)
{
	return p->peer_silent || far_end(p)->peer_silent;
}

bool link_broken(const struct port *p)
{
	return (p->peer || p->peer_silent || p->conflict_guid) && !port_linked(p);
}

bool link_ends_reachable(const struct port *p)
{
	return p->node->reachable && far_end(p)->node->reachable;
}

u64 link_last_change(const struct port *p)
{
	return MAX(p->last_change, far_end(p)->last_change);
}

u32 link_down_count(const struct port *p)
{
	const struct port *q = far_end(p);

	return MAX(p->earlier_downs + p->link_down_count, q->earlier_downs + q->link_down_count);
}

static double bits(struct rate rate)
{
	return data_rate(rate.width, rate.speed);
}

static bool same_rate(struct rate a, struct rate b)
{
	return a.width == b.width && a.speed == b.speed;
}

struct rate link_rate(const struct port *p)
{
	const struct port *q = far_end(p);
	struct rate a = { p->width, p->speed }, b = { q->width, q->speed };

	if (same_rate(a, b))
		return a;
	return bits(b) && (!bits(a) || bits(b) < bits(a)) ? b : a;
}

/* The best in @mask, but no worse than what the link does now. */
static u8 best(unsigned int mask, u8 active)
{
	mask &= ~BIT(IB_FABRIC_SPEED_UNKNOWN);
	return mask ? MAX(31 - __builtin_clz(mask), active) : active;
}

enum { NO_KIND = -1, TO_END_NODE, TO_SWITCH };

/* A switch's links to other switches are one kind, and those to end nodes the other. */
static int kind_to(const struct port *peer)
{
	if (node_is_aggregation(peer->node))
		return NO_KIND;
	return node_is_switch(peer->node) ? TO_SWITCH : TO_END_NODE;
}

static int link_kind(const struct port *p)
{
	return port_linked(p) && bits(link_rate(p)) ? kind_to(p->peer) : NO_KIND;
}

struct usual {
	struct rate rate[2];
	bool known;
};

/* The commonest rate of each kind; of two as common, the faster. */
static void find_usual(const struct node *n, struct usual *usual)
{
	u8 votes[2][IB_FABRIC_WIDTH_UNKNOWN][IB_FABRIC_SPEED_UNKNOWN] = {}, most[2] = {};

	for_each_port(p, n) {
		int kind = link_kind(p);
		struct rate rate = link_rate(p);
		u8 count;

		if (kind == NO_KIND)
			continue;
		count = ++votes[kind][rate.width][rate.speed];
		if (count > most[kind] ||
		    (count == most[kind] && bits(rate) > bits(usual->rate[kind]))) {
			most[kind] = count;
			usual->rate[kind] = rate;
		}
	}
	usual->known = true;
}

static struct rate usual_rate(const struct port *p, int kind)
{
	struct fabric *f = p->node->fabric;
	struct usual *usual;

	if (!node_is_switch(p->node) || kind == NO_KIND)
		return (struct rate){};
	if (!f->usual)
		f->usual = xcalloc(f->num_nodes, sizeof(*f->usual));
	usual = &f->usual[node_index(p->node)];
	if (!usual->known)
		find_usual(p->node, usual);
	return usual->rate[kind];
}

struct rate siblings_rate(const struct port *p, const struct port *peer)
{
	struct rate here = usual_rate(p, kind_to(peer)), there = usual_rate(peer, kind_to(p));

	return bits(here) > bits(there) ? here : there;
}

bool link_lost_planes(const struct port *p)
{
	struct planes planes = link_planes(p);

	return planes.lost && planes.up && (planes.first_up == p || planes.first_up == p->peer);
}

static struct rate best_enabled(const struct port *p)
{
	const struct port *q = p->peer;
	unsigned int widths = p->width_supported & q->width_supported;
	unsigned int speeds = p->speed_supported & q->speed_supported;
	struct rate active = link_rate(p);

	return (struct rate){ best(widths & p->width_enabled & q->width_enabled, active.width),
			      best(speeds & p->speed_enabled & q->speed_enabled, active.speed) };
}

/* An HDR100 or NDR200 card runs 2X at its speed or 4X at the one below, and may offer 4X at its. */
static bool at_half_rate(const struct port *p)
{
	struct rate active = link_rate(p), full = best_enabled(p);

	return full.width == IB_FABRIC_WIDTH_4X &&
	       (full.speed == IB_FABRIC_SPEED_HDR || full.speed == IB_FABRIC_SPEED_NDR) &&
	       active.width >= IB_FABRIC_WIDTH_2X && 2 * bits(active) == bits(full);
}

/* Of two linked ports of a switch: the same model is behind both, and offers the same. */
static bool like_cards(const struct port *a, const struct port *b)
{
	return a->peer->node->vendor_id == b->peer->node->vendor_id &&
	       a->peer->node->device_id == b->peer->node->device_id &&
	       same_rate(best_enabled(a), best_enabled(b));
}

/* One like card that is faster shows that they can be. One that is slower shows nothing. */
static bool half_rate_is_usual(const struct port *end)
{
	const struct port *p = node_is_switch(end->node) ? end : end->peer;
	unsigned int halves = 0;

	if (!node_is_switch(p->node) || link_kind(p) != TO_END_NODE || !at_half_rate(p))
		return false;
	for_each_port(sibling, p->node) {
		if (link_kind(sibling) != TO_END_NODE || !like_cards(p, sibling))
			continue;
		if (bits(link_rate(sibling)) > bits(link_rate(p)))
			return false;
		halves += at_half_rate(sibling);
	}
	return halves > 1;
}

struct slowness link_slowness(const struct port *p)
{
	struct rate active = link_rate(p), enabled, supported;
	const struct port *q = p->peer;
	struct slowness slow = {};

	if (!port_linked(p) || !bits(active))
		return slow;
	supported = (struct rate){ best(p->width_supported & q->width_supported, active.width),
				   best(p->speed_supported & q->speed_supported, active.speed) };
	enabled = best_enabled(p);
	slow.expected = siblings_rate(p, q);
	slow.below_siblings = bits(active) < bits(slow.expected);
	slow.planes_lost = link_lost_planes(p);

	if (slow.planes_lost ||
	    (p->degraded | q->degraded) & (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED)) {
		bool usual = !slow.planes_lost && !slow.below_siblings && half_rate_is_usual(p);

		slow.cause = usual ? SLOW_HALF_RATE : SLOW_DEGRADED;
		slow.expected = enabled;
	} else if (!same_rate(enabled, supported)) {
		slow.cause = SLOW_CONFIGURED;
		slow.expected = supported;
	} else if (slow.below_siblings) {
		slow.cause = SLOW_SIBLINGS;
	}
	return slow;
}

const char *slow_cause_name(enum slow_cause cause)
{
	static const char * const names[] = {
		[SLOW_NOT] = "none",
		[SLOW_DEGRADED] = "degraded",
		[SLOW_HALF_RATE] = "half_rate",
		[SLOW_CONFIGURED] = "configured",
		[SLOW_SIBLINGS] = "siblings",
	};

	static_assert(ARRAY_SIZE(names) == NUM_SLOW_CAUSES, "a name is missing");
	return names[cause];
}

static bool holds_back(const struct port *p, struct rate rate)
{
	return !(p->width_enabled & BIT(rate.width)) || !(p->speed_enabled & BIT(rate.speed));
}

static const char *planes_str(const struct port *p)
{
	struct planes planes = link_planes(p);
	const struct port *down = planes.down;

	return strf("degraded: its cable has %u of %u planes%s", planes.up, planes.total,
		    down ? strf("; %s:%u is down", down->node->name, down->num) : "");
}

const char *slowness_str(const struct port *p, const struct slowness *slow)
{
	const char *rate = rate_str(slow->expected.width, slow->expected.speed);
	const struct port *culprit;

	switch (slow->cause) {
	case SLOW_DEGRADED:
		if (slow->planes_lost)
			return planes_str(p);
		return strf("degraded: both ends enable %s", rate);
	case SLOW_HALF_RATE:
		return strf("half of %s, as with like adapters of its switch", rate);
	case SLOW_CONFIGURED:
		culprit = holds_back(p, slow->expected) ? p : p->peer;
		if (culprit == p && holds_back(p->peer, slow->expected))
			return strf("limited by configuration: neither end enables %s", rate);
		return strf("limited by configuration: %s:%u%s does not enable %s",
			    short_name_str(culprit->node->type, culprit->node->name), culprit->num,
			    panel_suffix_str(culprit), rate);
	case SLOW_SIBLINGS:
		return strf("slower than its siblings, which run at %s", rate);
	default:
		return NULL;
	}
}
