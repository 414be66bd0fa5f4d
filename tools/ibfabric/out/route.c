// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "model/names.h"
#include "model/place.h"
#include "out/common.h"
#include "out/print.h"
#include "out/route.h"
#include "out/table.h"

#define ERRORS "ERRORS (FROM/TO)"

static u64 error_count(const struct port *p, unsigned int counter)
{
	return counter_is_error(counter) && port_has_counter(p, counter) ?
	       counter_value(p->counters, counter) : 0;
}

static void print_hop_end(const char *key, const char *column, const struct port *p)
{
	open_object(key);
	print_port_members(NULL, p);
	print_cell(column, port_cell_str(p));
	if (p->counters) {
		open_object("errors");
		for_each_counter(c)
			if (error_count(p, c))
				print_u64(counter_name(c), NULL, error_count(p, c));
		close_object();
	} else {
		print_null("errors");
	}
	close_object();
}

/* "symbol_error 0/7" gives the count at the near and the far end. False if there are none. */
static bool print_link_errors(const struct port *p)
{
	bool any = false;

	for_each_counter(c) {
		u64 near = error_count(p, c), far = error_count(p->peer, c);

		if (!near && !far)
			continue;
		print_cell(ERRORS, strf("%s%s %" PRIu64 "/%" PRIu64, any ? ", " : "",
					counter_name(c), near, far));
		any = true;
	}
	return any;
}

static void print_hop(size_t number, const struct port *p)
{
	bool slow = p->degraded & (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED);

	row_begin();
	print_cell("HOP", strf("%zu", number));
	print_hop_end("from", "FROM", p);
	print_hop_end("to", "TO", p->peer);
	print_rate((struct rate){ p->width, p->speed });
	print_nonzero("data_rate_bps", NULL, data_rate(p->width, p->speed));
	print_str("degraded", slow ? "DEGRADED" : NULL, degraded_name(p->degraded));
	row_end(print_link_errors(p) || slow ? YELLOW : PLAIN);
}

static void print_stop(const struct stop *stop)
{
	print_str("result", NULL, trace_end_name(stop->end));
	if (stop->end == TRACE_ARRIVED) {
		print_null("stop");
		return;
	}
	open_object("stop");
	print_node_members(stop->node);
	print_nonzero("port", NULL, stop->port);
	print_panel_label("panel", node_port(stop->node, stop->port));
	print_str("text", NULL, stop_str(stop));
	close_object();
}

static void print_narrowest(const struct trace *trace)
{
	const struct port *p = trace_narrowest(trace);
	bool even = true;

	if (!p)
		return;
	for (size_t i = 0; i < trace->count; i++)
		even &= trace->hops[i]->width == p->width && trace->hops[i]->speed == p->speed;
	print_text("Narrowest: %s, %g Gb/s of data, %s\n", rate_str(p->width, p->speed),
		   data_rate(p->width, p->speed) / 1e9, even ? "all the way" : link_str(p));
}

static void print_conclusion(const struct trace *trace)
{
	if (trace_broken(trace->stop.end))
		print_text("%s\n", colour_str(RED, strf("Broken: %s", stop_str(&trace->stop))));
	else if (trace->stop.end != TRACE_ARRIVED)
		print_text("%s\n", colour_str(YELLOW, strf("Not followed further: %s",
							   stop_str(&trace->stop))));
	else if (!trace->count)
		print_text("The same port: no link is crossed.\n");
	else
		print_narrowest(trace);
	print_text("\n");
}

void print_route(const struct port *from, const struct port *to, u16 lid,
		 const struct trace *trace)
{
	const struct port *narrowest = trace_narrowest(trace);
	size_t narrowest_hop = 0;

	for (size_t i = 0; i < trace->count; i++)
		if (trace->hops[i] == narrowest)
			narrowest_hop = i + 1;
	open_object(NULL);
	print_port("from", NULL, from);
	print_port("to", NULL, to);
	print_nonzero("lid", NULL, lid);
	print_text("%s\n", colour_str(BOLD, strf("%s to %s, LID %u", end_port_str(from),
						 end_port_str(to), lid)));
	print_stop(&trace->stop);
	print_nonzero("narrowest_hop", NULL, narrowest_hop);
	open_array("hops");
	table_begin(">HOP", "FROM", "TO", "RATE", "DEGRADED", ERRORS, NULL);
	for (size_t i = 0; i < trace->count; i++)
		print_hop(i + 1, trace->hops[i]);
	table_print();
	close_array();
	print_conclusion(trace);
	close_object();
}
