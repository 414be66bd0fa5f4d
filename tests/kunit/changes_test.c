// SPDX-License-Identifier: GPL-2.0
/* Properties on random fabrics that change: the views end up exact, and so do the events. */
#include "rig.h"

#define EPISODES	8
#define ALL_CHANGES	(CHANGE_PULL | CHANGE_PLUG | CHANGE_RATE)

#define CHECK_PORT(rig, port, condition) \
	CHECK(rig, condition, "%s:%u", (port)->node->desc, (port)->num)

enum manner {
	/* Cables only go, or only come, in one episode. A link never looks unchanged. */
	ONE_WAY		= BIT(0),
	/* The changes happen while queries are under way. */
	MIDWAY		= BIT(1),
	REFRESH		= BIT(2),
	/* Counter rounds run too. */
	COUNTERS	= BIT(3),
	/* The changes happen while there is no local port. */
	OFFLINE		= BIT(4),
	/* With COUNTERS: sweeps skip ports, as traps read active, but no Report comes. */
	LIGHT		= BIT(5),
	/* PMAs fail and recover, and some counters are saturated. */
	BAD_COUNTERS	= BIT(6),
	/* All error counters are cleared before a round can read what the changes did to them. */
	CLEARED		= BIT(7),
};

/* A link is seen from a switch that is reached, or from the local port. */
static bool is_visible(struct rig *rig, const struct fake_port *port, bool fixed)
{
	const struct fake_port *far = fixed ? port->last_peer : port->peer;

	return fake_is_visited(&rig->fake, port) ||
	       (far && far->last_peer == port && fake_is_visited(&rig->fake, far));
}

static u32 quiet_downs(struct rig *rig, const struct fake_port *real)
{
	struct ibf_node *node = ibf_topology_find(rig->topo, real->node->guid);
	struct ibf_port *port = node ? node->ports[real->num] : NULL;

	return port ? port->view.facts.link_down_count - real->downs_told : 0;
}

static void remember(struct rig *rig, bool fixed)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i) {
		node->was_reachable = node->hops >= 0;
		fake_for_each_port(port, node) {
			port->seen.quiet_downs = quiet_downs(rig, port);
			port->seen.cabled_to = port->peer;
			port->seen.visible = is_visible(rig, port, fixed);
			if (!port->seen.visible)
				continue;
			port->seen.state = port->state;
			port->seen.peer = port->peer ?: port->seen.peer;
			if (port->state == ACTIVE) {
				port->seen.width = port->width;
				port->seen.speed = port->speed;
			}
		}
	}
}

/* Out of sight before, and now on its way up, or cabled to a node that is still lost. */
static bool reappears(const struct fake_port *port, bool was_dark)
{
	const struct fake_node *a = port->node, *b = port->last_peer->node;

	return was_dark && (port->state != DOWN || (a->hops < 0 && !a->was_reachable) ||
			    (b->hops < 0 && !b->was_reachable));
}

/* While cables keep their places, the events of a link follow from two looks at it. */
static void verify_exact_events(struct rig *rig, const struct fake_port *port, bool was_dark)
{
	bool visible = is_visible(rig, port, true), active = port->state == ACTIVE, fell;
	const struct fake_memory *seen = &port->seen;

	/* A host's port that was never up is not named by any event. */
	if (!seen->peer && !port->peer && !fake_is_switch(port->node))
		visible = false;
	fell = visible && seen->state == ACTIVE && !active && !reappears(port, was_dark);
	/* Two lost ends may return in two commits, and the first finds the other still lost. */
	if (fell && !port->node->was_reachable && !port->last_peer->node->was_reachable)
		fell = port->events[EVENT(LINK_DOWN)];
	CHECK_PORT(rig, port, port->events[EVENT(LINK_DOWN)] == fell);
	CHECK_PORT(rig, port, port->events[EVENT(LINK_UP)] ==
		   (visible && seen->state != UNKNOWN && seen->state != ACTIVE && active));
	CHECK_PORT(rig, port, port->events[EVENT(LINK_RATE)] ==
		   (visible && active && seen->width &&
		    (seen->width != port->width || seen->speed != port->speed)));
}

static bool has_moved(const struct fake_port *port)
{
	return port->seen.peer && port->seen.peer != port->peer;
}

static bool came_back(const struct fake_port *port)
{
	return port && port->node->events[EVENT(NODE_LOST)] && port->node->hops >= 0;
}

static void verify_link_events(struct rig *rig, const struct fake_port *port, unsigned int kinds,
			       unsigned int manner)
{
	int quiet = quiet_downs(rig, port) - port->seen.quiet_downs;
	int net = port->events[EVENT(LINK_UP)] - port->events[EVENT(LINK_DOWN)] - quiet;
	bool fixed = !(kinds & CHANGE_RECABLE), visible = is_visible(rig, port, fixed);
	int rise = (port->state == ACTIVE) - (port->seen.state == ACTIVE);
	u32 moves = port->events[EVENT(PEER_CHANGED)];

	/* No outage is made up, or told twice. */
	CHECK_PORT(rig, port, port->downs_told + quiet_downs(rig, port) <= port->downs);
	CHECK_PORT(rig, port, (manner & COUNTERS) || !port->events[EVENT(LINK_FLAP)]);
	CHECK_PORT(rig, port, !fixed || !moves);
	if (visible && port->seen.visible && (fixed || (rise && !(manner & (MIDWAY | COUNTERS)))))
		CHECK_PORT(rig, port, net == rise);

	if ((manner & (MIDWAY | COUNTERS)) || came_back(port) || came_back(port->last_peer))
		return;
	if (fixed)
		verify_exact_events(rig, port, !port->seen.visible || rig->went_offline);
	else
		CHECK_PORT(rig, port, moves == (visible && port->peer &&
						(has_moved(port) || has_moved(port->peer))));
}

static void survey_without_new_cables(struct fake *fake)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, fake, i)
		fake_for_each_port(port, node)
			port->deaf = port->peer != port->seen.cabled_to;
	fake_survey(fake);
	fake_for_each_node(node, fake, i) {
		node->needs_new_cable = node->hops < 0;
		fake_for_each_port(port, node)
			port->deaf = false;
	}
	fake_survey(fake);
}

static void verify_events(struct rig *rig, unsigned int kinds, unsigned int manner)
{
	bool in_steps = kinds & CHANGE_TRAPS;
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i)
		in_steps |= node->slow;
	survey_without_new_cables(&rig->fake);
	fake_for_each_node(node, &rig->fake, i) {
		int found = node->events[EVENT(NODE_FOUND)], lost = node->events[EVENT(NODE_LOST)];
		/* A later trap, or a slow node, may tell of the route that came. */
		bool gap = in_steps && node->needs_new_cable;
		bool exact = (manner & ONE_WAY) || !((manner & (MIDWAY | COUNTERS)) || gap);

		CHECK(rig, found - lost == (node->hops >= 0) - node->was_reachable &&
		      (!exact || found + lost <= 1), "%s: %d found, %d lost", node->desc, found,
		      lost);
		fake_for_each_port(port, node)
			verify_link_events(rig, port, kinds, manner);
	}
	CHECK(rig, rig->nodes_lost == rig->told[EVENT(NODE_LOST)], "%u lost", rig->nodes_lost);
}

/* A switch that lost all its other cables is read no more. */
static bool is_still_read(struct rig *rig, const struct fake_port *port)
{
	return port->node->was_reachable && fake_is_visited(&rig->fake, port) &&
	       rig_node(rig, port->node)->view.facts.reachable;
}

static bool had_cable(const struct fake_port *port)
{
	return port->seen.peer || port->seen.fell_before;
}

/* Is there a cable of which each end that sweeps read has never had one? */
static bool has_first_cable(struct rig *rig)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i)
		fake_for_each_port(port, node)
			if (port->peer && port->seen.visible && !had_cable(port) &&
			    fake_is_visited(&rig->fake, port) &&
			    !(had_cable(port->peer) && is_still_read(rig, port->peer)))
				return true;
	return false;
}

static void one_sweep_and_one_round(struct rig *rig)
{
	rig_begin_round(rig, RIG_QUIET);
	rig_run(rig);
	rig_begin_timed_sweep(rig);
	rig_run(rig);
	if (has_first_cable(rig)) {
		rig_begin_sweep(rig, RIG_REFRESH);
		rig_run(rig);
	}
}

static void change_a_pma(struct rig *rig)
{
	static const enum fake_pma ways[] = {
		FAKE_PMA_WORKS, FAKE_PMA_SILENT, FAKE_PMA_REFUSES, FAKE_PMA_CABLED_ONLY,
	};

	random_port(rig)->node->pma = ways[rig_below(rig, ARRAY_SIZE(ways))];
}

static void before_the_load(struct rig *rig, unsigned int manner)
{
	struct fake_node *node;
	struct fake_port *port;
	unsigned int i;

	fake_for_each_node(node, &rig->fake, i) {
		if ((manner & BAD_COUNTERS) && rig_one_in(rig, 2))
			change_a_pma(rig);
		fake_for_each_port(port, node) {
			if ((manner & BAD_COUNTERS) && rig_one_in(rig, 8))
				port->link_downed = U8_MAX;
			if ((manner & BAD_COUNTERS) && rig_one_in(rig, 8))
				port->recoveries = U8_MAX;
			port->seen.fell_before = port->link_downed;
		}
	}
}

static void run_episode(struct rig *rig, unsigned int kinds, unsigned int manner)
{
	unsigned int refresh_s = manner & REFRESH ? RIG_REFRESH : RIG_QUIET;
	unsigned int changes = 1 + rig_below(rig, 5);
	bool traps = kinds & CHANGE_TRAPS;

	/* One port must have something to clear. */
	if (manner & CLEARED) {
		rig->fake.root->peer->recoveries++;
		rig_round(rig, RIG_QUIET);
	}
	rig_clear(rig);
	if (manner & BAD_COUNTERS)
		change_a_pma(rig);
	if ((manner & MIDWAY) && (manner & LIGHT))
		rig_begin_timed_sweep(rig);
	else if ((manner & MIDWAY) && (!traps || rig_one_in(rig, 2)))
		rig_begin_sweep(rig, rig_one_in(rig, 3) ? RIG_REFRESH : RIG_QUIET);
	if ((manner & MIDWAY) && (manner & COUNTERS))
		rig_begin_round(rig, RIG_QUIET);
	if (manner & OFFLINE) {
		rig_stop(rig);
		rig->went_offline = rig_one_in(rig, 2);
		if (rig->went_offline)
			ibf_schedule_go_offline(&rig->schedule);
		rig_start(rig, rig->fake.root);
	}
	while (changes--) {
		if (manner & MIDWAY)
			rig_steps(rig, 40);
		/* A rate that comes and goes between the reads of two ends needs a refresh. */
		random_change(rig, changes && (manner & MIDWAY) ? kinds & ~CHANGE_RATE : kinds);
	}
	if (manner & CLEARED)
		fake_clear_errors(&rig->fake);
	rig_run(rig);
	if (manner & LIGHT) {
		one_sweep_and_one_round(rig);
		return;
	}

	/* A route that went and came back within a timeout leaves ports unread, and no trap. */
	if (!traps || (manner & REFRESH) || (rig->timeouts && !(manner & ONE_WAY))) {
		rig_begin_sweep(rig, refresh_s);
		rig_run(rig);
	}
	if (manner & COUNTERS) {
		rig_begin_round(rig, RIG_QUIET);
		rig_run(rig);
	}
}

static void check_changes(struct kunit *test, unsigned int kinds, unsigned int manner)
{
	unsigned int episode, events = 0;
	struct rig *rig = test->priv;

	for_each_seed(rig) {
		struct fake_port *root = random_fabric(rig, (kinds & CHANGE_TRAPS) ||
							    (manner & CLEARED));

		before_the_load(rig, manner);
		rig_discover(rig, root);
		verify_healthy(rig);
		rig->impatient = (manner & MIDWAY) && rig_one_in(rig, 4);
		if (manner & COUNTERS)
			rig_round(rig, RIG_QUIET);
		if (manner & LIGHT)
			rig_sweep(rig, RIG_QUIET);

		for (episode = 0; episode < EPISODES; episode++) {
			unsigned int now = kinds;

			if (manner & ONE_WAY)
				now &= episode % 2 ? ~CHANGE_PULL : ~CHANGE_PLUG;
			remember(rig, !(kinds & CHANGE_RECABLE));
			run_episode(rig, now, manner);
			verify_healthy(rig);
			verify_events(rig, kinds, manner);
			events += rig->nr_events;
		}
	}
	kunit_info(test, "%u events\n", events);
}

static void discovery_finds_exactly_the_graph(struct kunit *test)
{
	struct rig *rig = test->priv;

	for_each_seed(rig) {
		rig_discover(rig, random_fabric(rig, false));
		verify_healthy(rig);
		CHECK(rig, !rig->nr_events && !rig->timeouts && !rig->misdirected, "discovery");

		rig_sweep(rig, RIG_QUIET);
		CHECK(rig, rig->smps == quiet_cost(rig), "%u SMPs in a quiet sweep", rig->smps);
		CHECK(rig, !rig->changed && !rig->nr_events && !rig->misdirected, "quiet sweep");

		rig_sweep(rig, RIG_REFRESH);
		CHECK(rig, !rig->changed && !rig->nr_events && !rig->misdirected, "refresh");
	}
}

static void changes_between_sweeps(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, 0);
}

static void changes_told_by_traps_alone(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_TRAPS, 0);
}

static void recabling_between_sweeps(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE, ONE_WAY);
}

static void recabling_told_by_traps_alone(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE | CHANGE_TRAPS, ONE_WAY);
}

static void swaps_are_found_by_a_refresh(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE, REFRESH);
}

static void changes_while_offline(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, OFFLINE);
}

static void recabling_while_offline(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE, OFFLINE);
}

static void outages_during_sweeps_lose_no_other_node(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, MIDWAY | ONE_WAY);
}

static void outages_during_traps_lose_no_other_node(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_TRAPS, MIDWAY | ONE_WAY);
}

static void changes_during_sweeps(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, MIDWAY);
}

static void changes_during_traps(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_TRAPS, MIDWAY);
}

static void changes_during_rounds(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_TRAPS, MIDWAY | COUNTERS);
}

static void recabling_during_everything(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE | CHANGE_TRAPS,
		      MIDWAY | REFRESH | COUNTERS);
}

static void changes_with_every_report_lost(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, COUNTERS | LIGHT | ONE_WAY);
}

static void recabling_with_every_report_lost(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE, COUNTERS | LIGHT);
}

static void changes_with_no_reports_and_bad_counters(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, COUNTERS | LIGHT | BAD_COUNTERS | ONE_WAY);
}

static void changes_with_no_reports_and_cleared_counters(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, COUNTERS | LIGHT | CLEARED | ONE_WAY);
}

static void recabling_with_no_reports_and_cleared_counters(struct kunit *test)
{
	check_changes(test, ALL_CHANGES | CHANGE_RECABLE, COUNTERS | LIGHT | CLEARED);
}

static void changes_during_light_sweeps(struct kunit *test)
{
	check_changes(test, ALL_CHANGES, COUNTERS | LIGHT | MIDWAY);
}

static struct kunit_case changes_cases[] = {
	KUNIT_CASE_SLOW(discovery_finds_exactly_the_graph),
	KUNIT_CASE_SLOW(changes_between_sweeps),
	KUNIT_CASE_SLOW(changes_told_by_traps_alone),
	KUNIT_CASE_SLOW(recabling_between_sweeps),
	KUNIT_CASE_SLOW(recabling_told_by_traps_alone),
	KUNIT_CASE_SLOW(swaps_are_found_by_a_refresh),
	KUNIT_CASE_SLOW(changes_while_offline),
	KUNIT_CASE_SLOW(recabling_while_offline),
	KUNIT_CASE_SLOW(outages_during_sweeps_lose_no_other_node),
	KUNIT_CASE_SLOW(outages_during_traps_lose_no_other_node),
	KUNIT_CASE_SLOW(changes_during_sweeps),
	KUNIT_CASE_SLOW(changes_during_traps),
	KUNIT_CASE_SLOW(changes_during_rounds),
	KUNIT_CASE_SLOW(recabling_during_everything),
	KUNIT_CASE_SLOW(changes_with_every_report_lost),
	KUNIT_CASE_SLOW(recabling_with_every_report_lost),
	KUNIT_CASE_SLOW(changes_with_no_reports_and_bad_counters),
	KUNIT_CASE_SLOW(changes_with_no_reports_and_cleared_counters),
	KUNIT_CASE_SLOW(recabling_with_no_reports_and_cleared_counters),
	KUNIT_CASE_SLOW(changes_during_light_sweeps),
	{}
};

RIG_SUITE(changes, changes_cases);
