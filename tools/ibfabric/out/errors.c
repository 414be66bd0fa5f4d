// SPDX-License-Identifier: GPL-2.0
#include "model/error_log.h"
#include "out/common.h"
#include "out/errors.h"
#include "out/print.h"
#include "out/table.h"

static void print_row(const struct port *p, const struct baseline *base, const char *column)
{
	struct port_errors errors = port_errors(p, base);
	const char *gap = "";

	row_begin();
	print_port_members("NODE", p);
	print_peer(p, "-");
	open_object(base ? "gained" : "counters");
	for_each_counter(c) {
		if (!error_notable(&errors, c))
			continue;
		print_number(counter_name(c), column, errors.value[c], "%s%s %s%" PRIu64 "%s%s",
			     gap, counter_name(c), base ? "+" : "", errors.value[c],
			     counter_set_has(&errors.reset, c) ? " (after a reset)" : "",
			     counter_set_has(&errors.saturated, c) ? " (saturated)" : "");
		gap = ", ";
	}
	close_object();
	print_counter_names("saturated", &errors.saturated);
	if (base) {
		print_counter_names("reset", &errors.reset);
		print_bool("in_baseline", !errors.unsaved);
	}
	if (errors.unsaved)
		print_cell(column, "; totals, as the baseline lacks this port");
	if (p->counters)
		print_number("age_ms", port_counters_fresh(p) ? NULL : column, p->counters->age_ms,
			     "; read %s ago", duration_str(p->counters->age_ms));
	else
		print_null("age_ms");
	if (base && base->until && !counter_set_empty(&errors.nonzero)) {
		print_number("from_ms", "WHEN", p->errors->when.from_ms, "%s",
			     period_str(p->errors->when));
		print_u64("to_ms", NULL, p->errors->when.to_ms);
	}
	row_end(PLAIN);
}

void print_errors(const struct error_row *rows, size_t count, const struct baseline *base)
{
	const char *column = base ? "GAINED" : "ERRORS";

	print_str("format", NULL, base ? GAINS_FORMAT : BASELINE_FORMAT);
	print_u64("version", NULL, BASELINE_VERSION);
	print_u64("time", NULL, now_ms() / 1000);
	if (base)
		print_u64("since", NULL, base->time);
	if (base && base->until)
		print_u64("until", NULL, base->until);
	open_list("ports");
	table_begin("NODE", ">PORT", "PEER", ">PORT", column, "WHEN", NULL);
	for (size_t i = 0; i < count; i++)
		print_row(rows[i].port, base, column);
	table_print();
	close_list();
	if (base)
		remark(strf("%s gained errors since %s%s.",
			    count ? count_str(count, "port") : "No port that was read",
			    since_str(base->time),
			    base->until ? strf(", up to %s", time_str(base->until)) : ""));
	else if (!count)
		remark("No port that was read has errors.");
}

static void print_clean_node(const struct node *n, const struct node_set *set)
{
	bool any = false;

	for_each_port(p, n) {
		struct port_errors errors;

		if (!p->counters || !node_set_touches(set, p))
			continue;
		errors = port_errors(p, NULL);
		if (!counter_set_empty(&errors.nonzero))
			continue;
		if (!any) {
			open_object(NULL);
			print_guid("guid", NULL, n->guid);
			open_array("ports");
		}
		any = true;
		print_u64(NULL, NULL, p->num);
	}
	if (any) {
		close_array();
		close_object();
	}
}

void print_clean_ports(struct fabric *list, const struct node_set *set)
{
	if (!json_output)
		return;
	open_list("clean");
	for_each_fabric(f, list) {
		for_each_node(n, f)
			print_clean_node(n, set);
	}
	close_list();
}
