// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "model/namemap.h"
#include "model/names.h"
#include "model/panel.h"
#include "out/common.h"
#include "out/events.h"
#include "out/print.h"
#include "out/table.h"

static const char *detail_str(const struct event *e)
{
	bool degraded = e->degraded & (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED);
	const char *rate = strf("%s%s", rate_str(e->width, e->speed), degraded ? ", degraded" : "");

	switch (e->type) {
	case IB_FABRIC_EVENT_READY:
		return "the fabric is being watched";
	case IB_FABRIC_EVENT_OFFLINE:
		return "no local port reaches the fabric";
	case IB_FABRIC_EVENT_OVERFLOW:
		return strf("udev was not told of %s", count_str(e->dropped, "event"));
	case IB_FABRIC_EVENT_NODE_LOST:
	case IB_FABRIC_EVENT_NODE_FOUND:
		return strf(" (%s " GUID_FMT ")", node_type_name(e->node_type), e->node_guid);
	case IB_FABRIC_EVENT_NODE_RENAMED:
		return strf(" (%s " GUID_FMT ", was \"%s\")", node_type_name(e->node_type),
			    e->node_guid, clean_str(e->old_desc));
	case IB_FABRIC_EVENT_LINK_DOWN:
		return strf(" (%s%s)", state_name(e->state), e->switch_lost ? ", switch lost" : "");
	case IB_FABRIC_EVENT_LINK_UP:
		return strf(" (%s)", rate);
	case IB_FABRIC_EVENT_LINK_FLAP:
		return strf(" (%s)", count_str(e->flaps, "time"));
	case IB_FABRIC_EVENT_LINK_RATE:
		return strf(" (was %s, now %s)", rate_str(e->old_width, e->old_speed), rate);
	default:
		return "";
	}
}

static const struct node *known_node(struct fabric *known, u64 guid)
{
	const struct node *n = NULL;

	for_each_fabric(f, known)
		n = n ?: fabric_node(f, guid);
	return n;
}

static void print_end_node(const char *key, struct fabric *known, u64 guid, const char *desc,
			   u8 type, u8 port)
{
	if (!guid) {
		print_null(key);
		return;
	}
	open_object(key);
	print_guid("guid", NULL, guid);
	print_name(key, type, short_lived(node_name_new(guid, desc)));
	print_str("type", NULL, node_type_name(type));
	print_nonzero("port", NULL, port);
	print_str("panel", NULL, panel_label_at_str(known_node(known, guid), port));
	close_object();
}

static const char *number_str(struct fabric *known, u64 guid, u8 port)
{
	return strf(":%u%s", port, panel_suffix_at_str(known_node(known, guid), port));
}

static void print_link(const struct event *e, struct fabric *known)
{
	print_cell("node", strf("%s <-> ", number_str(known, e->node_guid, e->port)));
	print_cell("peer", e->peer_guid ? number_str(known, e->peer_guid, e->peer_port) : "?");
	print_str("state", NULL, state_name(e->state));
	print_str("old_state", NULL, state_name(e->old_state));
	print_rate((struct rate){ e->width, e->speed });
	print_str("old_width", NULL, width_name(e->old_width));
	print_str("old_speed", NULL, speed_name(e->old_speed));
	print_str("degraded", NULL, degraded_name(e->degraded));
}

void print_event(const struct event *e, struct fabric *known, bool several_fabrics)
{
	const struct event_kind *kind = event_kind(e->type);
	enum colour colour = kind->news == NEWS_BAD ? RED :
			     kind->news == NEWS_GOOD ? GREEN : YELLOW;

	table_begin("time", several_fabrics ? "fabric" : "", "event", "node",
		    kind->about == ABOUT_LINK ? "peer" : "", "detail", NULL);
	open_object(NULL);
	print_str("fabric", "fabric", strf("fabric%u", e->fabric));
	print_cell("fabric", "  ");
	print_u64("seq", NULL, e->seq);
	print_number("time_ms", "time", e->time_ms, "%s  ", time_str(e->time_ms / 1000));
	print_str("event", NULL, kind->name);
	print_cell("event", strf("%s  ", colour_str(colour, strf("%-12s", kind->name))));
	print_u64("generation", NULL, e->generation);
	print_u64("nodes_lost", NULL, e->nodes_lost);
	print_bool("held_back", e->held_back);
	print_bool("inferred", !e->seq);
	print_end_node("node", known, e->node_guid, e->node_desc, e->node_type, e->port);
	print_end_node("peer", known, e->peer_guid, e->peer_desc, e->peer_type, e->peer_port);
	if (kind->about == ABOUT_LINK)
		print_link(e, known);
	if (e->type == IB_FABRIC_EVENT_LINK_DOWN)
		print_str("cause", NULL, e->switch_lost ? "switch_lost" : "link");
	if (e->type == IB_FABRIC_EVENT_LINK_FLAP)
		print_u64("flaps", NULL, e->flaps);
	if (e->type == IB_FABRIC_EVENT_NODE_RENAMED) {
		print_str("description", NULL, clean_str(e->node_desc));
		print_str("old_description", NULL, clean_str(e->old_desc));
	}
	if (e->type == IB_FABRIC_EVENT_OVERFLOW)
		print_u64("dropped", NULL, e->dropped);
	print_cell("detail", detail_str(e));
	print_cell("detail", e->seq ? NULL : ", at some time before");
	close_object();
	table_print_line();
}

void print_panel_variables(const struct event *e, struct fabric *known)
{
	const char *near = panel_label_at_str(known_node(known, e->node_guid), e->port);
	const char *far = panel_label_at_str(known_node(known, e->peer_guid), e->peer_port);

	if (near)
		printf("IB_PANEL=%s\n", near);
	if (far)
		printf("IB_PEER_PANEL=%s\n", far);
}
