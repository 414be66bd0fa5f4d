// SPDX-License-Identifier: GPL-2.0
#include "model/errors.h"
#include "model/fields.h"
#include "model/link.h"
#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/common.h"
#include "out/port.h"
#include "out/print.h"
#include "out/table.h"

#define LABEL_WIDTH 12

static unsigned int mtu_bytes(unsigned int code)
{
	return code >= 1 && code <= 5 ? 128 << code : 0;
}

/* As smpquery -D takes it. */
static const char *route_str(const struct route *route)
{
	const char *text = "0";

	if (!route)
		return NULL;
	for (unsigned int i = 0; i < route->hops; i++)
		text = strf("%s,%u", text, route->hop[i]);
	return text;
}

static void print_names(const struct field *field, u64 mask)
{
	const char *gap = NULL;

	open_array(field->key);
	for (unsigned int bit = 1; bit < 64; bit++) {
		if (!(mask >> bit & 1))
			continue;
		print_cell(field->label, gap);
		print_str(NULL, field->label, field->name(bit));
		gap = " ";
	}
	if (!gap)
		print_cell(field->label, "unknown");
	close_array();
}

static void print_plain(const struct field *field, const struct port *p)
{
	if (field->type == FIELD_STRING) {
		print_str(field->key, field->label, known_str((const char *)p + field->offset));
	} else if (field->type == FIELD_FLAG) {
		print_bool(field->key, field_number(field, p));
		print_cell(field->label, field_number(field, p) ? "yes" : "no");
	} else {
		print_u64(field->key, field->label, field_number(field, p));
	}
}

static void print_field(const struct field *field, const struct port *p)
{
	u64 value = field->type == FIELD_NUMBER ? field_number(field, p) : 0;

	print_cell(field->label, field->before);
	switch (field->show) {
	case SHOW_PLAIN:
		print_plain(field, p);
		break;
	case SHOW_NONZERO:
		print_known(field->key, field->label, value, value);
		break;
	case SHOW_NAME:
		print_str(field->key, field->label, field->name(value));
		break;
	case SHOW_NAMES:
		print_names(field, value);
		break;
	case SHOW_MTU:
		print_known(field->key, field->label, mtu_bytes(value), mtu_bytes(value));
		break;
	case SHOW_ROUTE:
		print_str(field->key, field->label, route_str(p->route));
		break;
	}
}

static void print_identity(const struct port *p)
{
	const struct node *n = p->node;

	print_text("%s\n", colour_str(BOLD, strf("%s port %u%s", n->name, p->num,
						 panel_suffix_str(p))));
	print_port_members(NULL, p);
	print_cell("place", port_place(p));
	print_cell("node", strf("%s " GUID_FMT " in ", node_type_name(n->type), n->guid));
	print_str("fabric", "node", n->fabric->name);
	if (n->mapped || n->factory_desc)
		print_cell("description", clean_str(node_own_desc(n)));
	print_cell("address", "port GUID ");
	print_guid("port_guid", "address", p->guid);
	print_cell("address", strf(", LID %u", p->lid));
	print_bool("reachable", n->reachable);
	print_nonzero("last_seen", NULL, n->last_seen);
	if (!n->reachable)
		print_cell("-lost",
			   colour_str(RED, strf("lost; last seen %s", since_str(n->last_seen))));
}

static void print_far_end(const struct port *p)
{
	print_port("peer", NULL, p->peer);
	if (p->peer)
		print_cell(port_linked(p) ? "peer" : "last peer",
			   strf("%s, %s " GUID_FMT, port_str(p->peer),
				node_type_name(p->peer->node->type), p->peer->node->guid));
	print_guid("conflict_guid", NULL, p->conflict_guid);
	if (p->conflict_guid)
		print_cell("-far",
			   colour_str(RED, strf("the far end has another node's GUID, " GUID_FMT,
						p->conflict_guid)));
	else if (p->peer_silent)
		print_cell("-far",
			   colour_str(RED, "the link is up, but the far end does not answer"));
}

/* JSON tells of the link, as in other commands; the text of this end of it. */
static void print_link(const struct port *p)
{
	struct slowness slow = link_slowness(p);
	double rate = data_rate(p->width, p->speed);

	print_link_members(p, &slow);
	print_cell("state", colour_str(link_broken(p) ? RED : PLAIN, state_name(p->state)));
	if (p->phys_state)
		print_cell("state", strf(" (%s)", phys_state_name(p->phys_state)));
	if (p->last_change)
		print_cell("state", strf(" since %s", since_str(p->last_change)));
	if (rate)
		print_cell("rate", strf("%s, %.4g Gb/s of data", rate_str(p->width, p->speed),
					rate / 1e9));
	else if (data_rate(p->last_width, p->last_speed))
		print_cell("last rate", rate_str(p->last_width, p->last_speed));
	if (slow.cause)
		print_cell("-slow", colour_str(YELLOW, slowness_str(p, &slow)));
	print_cell("outages", strf("%u since %s", p->link_down_count,
				   time_str(p->node->fabric->start_time_ms / 1000)));
}

static void print_counter(const struct counters *counters, unsigned int c)
{
	u64 value = counter_value(counters, c);
	const char *text = strf("%-32s %20" PRIu64 "%s", counter_name(c), value,
				counter_set_has(&counters->saturated, c) ? " (saturated)" : "");

	print_number(counter_name(c), "counters", value, "\n    %s",
		     colour_str(value && counter_is_error(c) ? YELLOW : PLAIN, text));
}

static void print_counters(const struct port *p)
{
	static const struct counters none;
	bool any = p->counters && !counter_set_empty(&p->counters->present);
	const struct counters *counters = any ? p->counters : &none;

	print_cell("counters", !p->counters ? "not read" :
		   strf("read %s ago", duration_str(p->counters->age_ms)));
	if (p->pma_unsent)
		print_cell("counters", "; last attempt: not sent from this host");
	else if (pma_failure_text(p->pma_status))
		print_cell("counters", strf("; last attempt: %s", pma_status_name(p->pma_status)));
	if (any) {
		open_object("counters");
		for_each_counter(c) {
			if (port_has_counter(p, c))
				print_counter(counters, c);
		}
		close_object();
	} else {
		print_null("counters");
	}
	print_counter_names("counters_saturated", &counters->saturated);
	print_known("counters_age_ms", NULL, any, counters->age_ms);
}

static void print_lanes(const struct counters *counters)
{
	if (!counters || !counters->num_lanes) {
		print_null("lane_errors");
		return;
	}
	open_array("lane_errors");
	for (unsigned int lane = 0; lane < counters->num_lanes; lane++) {
		print_cell("lane errors", lane ? ", " : NULL);
		print_u64(NULL, "lane errors", counters->lane_errors[lane]);
	}
	close_array();
}

/* Each end counts only what it receives, so a bad cable may show at either. */
void print_end_errors(const char *key, const char *column, const struct port *p)
{
	struct port_errors errors;
	const char *gap = "";

	if (!p || !p->counters) {
		print_null(key);
		print_cell(column, p && p->peer ? "not read" : NULL);
		return;
	}
	errors = port_errors(p, NULL);
	open_object(key);
	for_each_counter(c) {
		if (!errors.value[c])
			continue;
		print_number(counter_name(c), column, errors.value[c], "%s%s %" PRIu64 "%s", gap,
			     counter_name(c), errors.value[c],
			     counter_set_has(&errors.saturated, c) ? " (saturated)" : "");
		gap = ", ";
	}
	close_object();
	print_cell(column, *gap ? NULL : "none");
	if (!port_counters_fresh(p))
		print_cell(column, strf("; read %s ago", duration_str(p->counters->age_ms)));
}

static void begin_form(const struct fabric *f)
{
	table_begin("place", "node", "-lost", "description", "address", "state", "peer",
		    "last peer", "-far", "rate", "last rate", "-slow", NULL);
	/* A topology file knows nothing of the rest. */
	if (f->file)
		return;
	for_each_field(field, &port_fields) {
		if (field->label)
			table_add_column(field->label);
	}
	table_add_column("outages");
	table_add_column("errors");
	table_add_column("peer errors");
	table_add_column("lane errors");
	table_add_column("counters");
}

static void print_one(const struct port *p)
{
	begin_form(p->node->fabric);
	open_object(NULL);
	print_identity(p);
	print_far_end(p);
	print_link(p);
	for_each_field(field, &port_fields) {
		if (field->key)
			print_field(field, p);
	}
	print_end_errors("errors", "errors", p);
	print_end_errors("peer_errors", "peer errors", port_cabled(p) ? p->peer : NULL);
	print_lanes(p->counters);
	print_counters(p);
	close_object();
	table_print_form(LABEL_WIDTH);
}

void print_ports(const struct node_set *set)
{
	unsigned int shown = 0;

	open_list("ports");
	for (size_t i = 0; i < set->count; i++) {
		for_each_port(p, set->nodes[i]) {
			if (!node_set_has(set, p))
				continue;
			if (shown++)
				print_text("\n");
			print_one(p);
		}
	}
	close_list();
}
