// SPDX-License-Identifier: GPL-2.0
#include "model/error_log.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/place.h"
#include "model/traffic_log.h"
#include "out/common.h"
#include "out/flows.h"
#include "out/print.h"
#include "out/report.h"
#include "out/table.h"

#define BRIEF_EPISODES 8

static const struct {
	const char *name;
	enum colour colour;
} kinds[NUM_EPISODE_KINDS] = {
	[EPISODE_SWITCH_LOST] = { "switch_lost", RED },
	[EPISODE_OUTAGE] = { "outage", RED },
	[EPISODE_NODE_LOST] = { "node_lost", RED },
	[EPISODE_SLOW] = { "slow", YELLOW },
	[EPISODE_ERRORS] = { "errors", YELLOW },
	[EPISODE_CONGESTION] = { "congestion", PLAIN },
	[EPISODE_LOAD] = { "load", PLAIN },
	[EPISODE_UNREAD] = { "unread", PLAIN },
};

/* Counters are of the first port: what it received, or sent. */
static const char *where_str(const struct episode *e)
{
	const char *arrow = e->kind < EPISODE_ERRORS ? "<->" :
			    e->kind == EPISODE_ERRORS ? "from" : "to";

	if (!e->port)
		return short_name_str(e->node->type, e->node->name);
	return e->peer ? strf("%s %s %s", port_cell_str(e->port), arrow, port_cell_str(e->peer)) :
			 port_cell_str(e->port);
}

static const char *errors_str(const struct error_log *log)
{
	const char *text = "";

	for_each_counter(c) {
		if (!log->gained[c])
			continue;
		text = strf("%s%s%s +%" PRIu64, text, *text ? ", " : "", counter_name(c),
			    log->gained[c]);
		for (size_t i = 0; i < NUM_LIMITS; i++) {
			if (limits[i].counter == c && log->limits[i].excess > 1)
				text = strf("%s (too many: %s)", text,
					    burst_str(&log->limits[i].worst));
		}
	}
	return text;
}

static const char *detail_str(const struct episode *e)
{
	const struct traffic_log *log = e->port ? e->port->traffic : NULL;

	switch (e->kind) {
	case EPISODE_OUTAGE:
		if (e->flaps > 1)
			return strf("down and up again, %u times", e->flaps);
		return e->flaps ? "down and up again" : "down";
	case EPISODE_SLOW:
		return strf("at %s, not %s", rate_str(e->rate.width, e->rate.speed),
			    rate_str(e->best.width, e->best.speed));
	case EPISODE_ERRORS:
		return errors_str(e->port->errors);
	case EPISODE_CONGESTION:
		return strf("up to %s wait ticks a second, mean %s",
			    scaled_str(traffic_peak(log, MEASURE_WAIT)),
			    scaled_str(traffic_mean(log, MEASURE_WAIT)));
	case EPISODE_LOAD:
		return strf("up to %.0f%%, mean %.0f%%", traffic_peak(log, MEASURE_SHARE),
			    traffic_mean(log, MEASURE_SHARE));
	case EPISODE_UNREAD:
		if (log->wait_saturated)
			return "congestion is not known: port_xmit_wait was stuck at its maximum";
		return strf("traffic is not known for %s", duration_str(log->unread_ms));
	default:
		return "unreachable";
	}
}

static void print_figures(const struct episode *e)
{
	enum measure measure = e->kind == EPISODE_LOAD ? MEASURE_SHARE : MEASURE_WAIT;

	if (e->kind == EPISODE_OUTAGE)
		print_u64("outages", NULL, e->flaps ?: 1);
	if (e->kind == EPISODE_SLOW)
		print_rate(e->rate);
	if (e->kind == EPISODE_LOAD || e->kind == EPISODE_CONGESTION) {
		print_double("mean", NULL, traffic_mean(e->port->traffic, measure), NULL);
		print_double("peak", NULL, traffic_peak(e->port->traffic, measure), NULL);
	}
	if (e->kind != EPISODE_ERRORS)
		return;
	print_bool("too_many", e->weight > 1);
	open_object("gained");
	for_each_counter(c) {
		if (e->port->errors->gained[c])
			print_u64(counter_name(c), NULL, e->port->errors->gained[c]);
	}
	close_object();
}

static void print_episode(const struct episode *e)
{
	u64 ms = e->period.to_ms - e->period.from_ms;

	row_begin();
	print_str("kind", "WHAT", kinds[e->kind].name);
	print_str("fabric", NULL, e->node->fabric->name);
	print_number("from_ms", "FROM", e->period.from_ms, "%s%s",
		     time_str(e->period.from_ms / 1000), e->earlier ? " or before" : "");
	print_number("to_ms", e->flaps ? NULL : "FOR", e->period.to_ms, "%s%s", duration_str(ms),
		     e->later ? " and on" : "");
	print_bool("began_earlier", e->earlier);
	print_bool("lasted_longer", e->later);
	if (e->port)
		print_port("node", NULL, e->port);
	else
		print_node("node", NULL, e->node);
	print_port("peer", NULL, e->peer);
	print_cell("WHERE", where_str(e));
	print_str("text", "DETAIL", detail_str(e));
	print_figures(e);
	row_end(kinds[e->kind].colour);
}

/* Returns how many are left out. */
static size_t print_episodes(const struct report *report, size_t most)
{
	size_t counts[NUM_EPISODE_KINDS] = {}, left_out = 0;

	open_list("episodes");
	table_begin("WHAT", "FROM", "FOR", "WHERE", "DETAIL", NULL);
	for (size_t i = 0; i < report->count; i++) {
		if (counts[report->episodes[i].kind]++ < most)
			print_episode(&report->episodes[i]);
		else
			left_out++;
	}
	table_print();
	close_list();
	for (size_t kind = 0; kind < NUM_EPISODE_KINDS; kind++) {
		if (counts[kind] > most)
			print_text("%s: %zu more; --all shows them\n", kinds[kind].name,
				   counts[kind] - most);
	}
	return left_out;
}

/* Returns how many are left out. */
static size_t print_gaps(struct fabric *list, size_t most)
{
	size_t count = 0;

	open_list("gaps");
	for_each_fabric(f, list) {
		for (size_t i = 0; i < f->history.num_gaps; i++) {
			const struct record_gap *gap = &f->history.gaps[i];

			if (count++ >= most)
				continue;
			open_object(NULL);
			print_str("kind", NULL, gap_kinds[gap->kind].name);
			print_str("fabric", NULL, f->name);
			print_u64("from_ms", NULL, gap->period.from_ms);
			print_u64("to_ms", NULL, gap->period.to_ms);
			print_text("Gap in the record%s, %s: %s.\n",
				   list->next ? strf(" of %s", f->name) : "",
				   period_str(gap->period), gap_kinds[gap->kind].text);
			close_object();
		}
	}
	close_list();
	return count - MIN(count, most);
}

static void print_heading(const struct report *report)
{
	print_u64("since_ms", NULL, report->period.from_ms);
	print_u64("until_ms", NULL, report->period.to_ms);
	print_u64("links", NULL, report->links);
	print_text("%s, %s:%s\n", count_str(report->links, "link"), period_str(report->period),
		   report->count ? "" : " nothing.");
}

void print_report(const struct report *report, struct fabric *list, bool all)
{
	print_heading(report);
	print_episodes(report, all || json_output ? SIZE_MAX : BRIEF_EPISODES);
	print_gaps(list, SIZE_MAX);
}

void print_report_brief(const struct report *report, struct fabric *list, size_t most)
{
	print_heading(report);
	print_u64("more_episodes", NULL, print_episodes(report, most));
	print_u64("more_gaps", NULL, print_gaps(list, most));
}
