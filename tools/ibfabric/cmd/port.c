// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/link.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/place.h"
#include "out/print.h"
#include "source/load.h"

static const char *mask_str(unsigned int mask, const char *(*name)(unsigned int))
{
	const char *text = "";

	for (unsigned int bit = 1; bit < 32; bit++) {
		if (mask & BIT(bit))
			text = strf("%s%s%s", text, *text ? " " : "", name(bit));
	}
	return *text ? text : "unknown";
}

static struct json_object *json_mask(unsigned int mask, const char *(*name)(unsigned int))
{
	struct json_object *array = json_object_new_array();

	for (unsigned int bit = 1; bit < 32; bit++) {
		if (mask & BIT(bit))
			json_object_array_add(array, json_object_new_string(name(bit)));
	}
	return array;
}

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

static void print_json(const struct port *p)
{
	struct json_object *obj = json_port(p), *counters = NULL;

	jadd_str(obj, "fabric", p->node->fabric->name);
	jadd_guid(obj, "port_guid", p->guid);
	jadd_bool(obj, "reachable", p->node->reachable);
	jadd_nonzero(obj, "last_seen", p->node->last_seen);
	jadd(obj, "peer", json_port(p->peer));
	jadd_guid(obj, "conflict_guid", p->conflict_guid);
	jadd_link(obj, p);
	jadd_str(obj, "phys_state", phys_state_name(p->phys_state));
	jadd(obj, "width_enabled", json_mask(p->width_enabled, width_name));
	jadd(obj, "width_supported", json_mask(p->width_supported, width_name));
	jadd(obj, "speed_enabled", json_mask(p->speed_enabled, speed_name));
	jadd(obj, "speed_supported", json_mask(p->speed_supported, speed_name));
	jadd_u64(obj, "lmc", p->lmc);
	jadd_nonzero(obj, "sm_lid", p->sm_lid);
	jadd_nonzero(obj, "mtu", mtu_bytes(p->mtu));
	jadd_u64(obj, "cap_mask", p->cap_mask);
	jadd_str(obj, "dr_path", route_str(p->route));
	jadd_str(obj, "counters_status", pma_status_name(p->pma_status));
	for_each_counter(c) {
		if (!port_has_counter(p, c))
			continue;
		counters = counters ?: json_object_new_object();
		jadd_u64(counters, counter_name(c), p->counters->value[c]);
	}
	jadd(obj, "counters", counters);
	jadd(obj, "counters_saturated", json_mask(counters ? p->counters->saturated : 0,
						  counter_name));
	jadd(obj, "counters_age_ms", counters ? json_object_new_uint64(p->counters->age_ms) : NULL);
	jout_item(obj);
}

static void line(const char *label, const char *text)
{
	if (text)
		printf("  %-12s %s\n", label, text);
}

static void print_counters(const struct port *p)
{
	bool failed = p->pma_status > IB_FABRIC_PMA_OK;
	const char *why = failed ? strf("; last attempt: %s", pma_status_name(p->pma_status)) : "";

	if (!p->counters) {
		line("counters", strf("not read%s", why));
		return;
	}
	line("counters", strf("read %s ago%s", duration_str(p->counters->age_ms), why));
	for_each_counter(c) {
		u64 value = p->counters->value[c];
		const char *text = strf("%-32s %20" PRIu64 "%s", counter_name(c), value,
					p->counters->saturated & BIT(c) ? " (saturated)" : "");

		if (port_has_counter(p, c))
			printf("    %s\n",
			       colour_str(value && counter_is_error(c) ? YELLOW : PLAIN, text));
	}
}

static void print_link(const struct port *p)
{
	struct slowness slow = link_slowness(p);
	double rate = data_rate(p->width, p->speed);

	line("state", strf("%s%s%s", colour_str(link_broken(p) ? RED : PLAIN, state_name(p->state)),
			   p->phys_state ? strf(" (%s)", phys_state_name(p->phys_state)) : "",
			   p->last_change ? strf(" since %s", since_str(p->last_change)) : ""));
	if (p->peer)
		line(port_linked(p) ? "peer" : "last peer",
		     strf("%s, %s " GUID_FMT, port_str(p->peer),
			  node_type_name(p->peer->node->type), p->peer->node->guid));
	if (p->conflict_guid)
		line("", colour_str(RED, strf("the far end has another node's GUID, " GUID_FMT,
					      p->conflict_guid)));
	else if (p->peer_silent)
		line("", colour_str(RED, "the link is up, but the far end does not answer"));
	if (rate)
		line("rate", strf("%s, %.4g Gb/s of data", rate_str(p->width, p->speed),
				  rate / 1e9));
	else if (data_rate(p->last_width, p->last_speed))
		line("last rate", rate_str(p->last_width, p->last_speed));
	if (slow.cause)
		line("", colour_str(YELLOW, slowness_str(p, &slow)));
}

static void print_text(const struct port *p)
{
	const struct node *n = p->node;

	printf("%s\n", colour_str(BOLD, strf("%s port %u", n->name, p->num)));
	line("place", port_place(p));
	line("node", strf("%s " GUID_FMT " in %s", node_type_name(n->type), n->guid,
			  n->fabric->name));
	if (!n->reachable)
		line("", colour_str(RED, strf("lost; last seen %s", since_str(n->last_seen))));
	if (n->mapped)
		line("description", clean_str(n->desc));
	line("address", strf("port GUID " GUID_FMT ", LID %u, LMC %u", p->guid, p->lid, p->lmc));
	print_link(p);
	if (n->fabric->file)
		return;
	line("widths", strf("%s enabled, of %s", mask_str(p->width_enabled, width_name),
			    mask_str(p->width_supported, width_name)));
	line("speeds", strf("%s enabled, of %s", mask_str(p->speed_enabled, speed_name),
			    mask_str(p->speed_supported, speed_name)));
	if (mtu_bytes(p->mtu))
		line("MTU", strf("%u", mtu_bytes(p->mtu)));
	line("route", route_str(p->route));
	line("outages", strf("%u since %s", p->link_down_count,
			     time_str(n->fabric->start_time_ms / 1000)));
	print_counters(p);
}

static int run(int argc __maybe_unused, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_COUNTERS | LOAD_ROUTES);
	struct node_set set = nodes_lookup(list, argv[0]);
	unsigned int shown = 0;

	if (json_output)
		jout_list("ports");
	for (size_t i = 0; i < set.count; i++) {
		for_each_port(p, set.nodes[i]) {
			if (!node_set_has(&set, p))
				continue;
			if (json_output) {
				print_json(p);
				continue;
			}
			if (shown++)
				putchar('\n');
			print_text(p);
		}
	}
	if (json_output)
		jout_end();
	free(set.nodes);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_port = {
	.name = "port",
	.args = "NODE[:PORT]",
	.summary = "show everything about a port, or about a node's ports",
	.help = "Show a port's state, peer, rate, addresses and counters.\n\n"
		"Examples:\n"
		"  ibfabric port leaf3:17\n"
		"  ibfabric port gpu14               every port of a host, even a dead one\n"
		"  ibfabric port 0x0002c90300a1b2c3:1\n",
	.min_args = 1,
	.max_args = 1,
	.run = run,
};
