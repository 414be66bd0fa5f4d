// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "cmd/command.h"
#include "model/lookup.h"
#include "model/namemap.h"
#include "model/names.h"
#include "out/print.h"
#include "source/load.h"
#include "source/netlink.h"

/* How soon --follow notices that the module is gone. */
#define IDLE_CHECK_MS 2000

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	{ "follow", no_argument, NULL, 'f' },
	{}
};

static u64 since_ms;
static bool follow;

/* 90s, 10 min, 2h, 1 day ago */
static bool parse_age(const char *arg, u64 *unix_ms)
{
	static const struct {
		const char *name;
		unsigned int seconds;
	} units[] = {
		{ "seconds", 1 }, { "secs", 1 }, { "minutes", 60 }, { "mins", 60 },
		{ "hours", 3600 }, { "hrs", 3600 }, { "days", 86400 }, { "weeks", 604800 },
	};
	char *unit;
	double count = strtod(arg, &unit);
	size_t len;

	if (unit == arg || !(count >= 0))
		return false;
	unit += strspn(unit, " ");
	len = strcspn(unit, " ");
	if (!len || (unit[len] && strcasecmp(unit + len, " ago")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncasecmp(unit, units[i].name, len)) {
			*unix_ms = MAX(now_ms() - count * units[i].seconds * 1000, 0);
			return true;
		}
	}
	return false;
}

static bool parse_date(const char *arg, u64 *unix_ms)
{
	static const char * const formats[] = {
		"%F %T", "%FT%T", "%F %R", "%FT%R", "%F", "%T", "%R", "@%s", "today", "yesterday",
	};
	time_t now = time(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *end;
		struct tm tm;

		localtime_r(&now, &tm);
		tm.tm_hour = 0;
		tm.tm_min = 0;
		tm.tm_sec = 0;
		tm.tm_isdst = -1;
		tm.tm_mday -= !strcmp(arg, "yesterday");
		end = strptime(arg, formats[i], &tm);
		if (end && !*end) {
			now = mktime(&tm);
			*unix_ms = MAX(now, 0) * 1000ULL;
			return true;
		}
	}
	return false;
}

static void option(int val, const char *arg)
{
	if (val == 'f')
		follow = true;
	else if (!parse_date(arg, &since_ms) && !parse_age(arg, &since_ms))
		die("--since takes an age like 2h or a time like '2026-01-31 14:05', not '%s'",
		    clean_str(arg));
}

static bool is_link_event(const struct event *e)
{
	return e->type >= IB_FABRIC_EVENT_LINK_DOWN && e->type <= IB_FABRIC_EVENT_PEER_CHANGED;
}

static const char *name_str(u64 guid, const char *desc)
{
	return short_lived(node_name_new(guid, desc));
}

static struct json_object *json_end(u64 guid, const char *desc, u8 type, u8 port)
{
	struct json_object *obj;

	if (!guid)
		return NULL;
	obj = json_object_new_object();
	jadd_guid(obj, "guid", guid);
	jadd_str(obj, "name", name_str(guid, desc));
	jadd_str(obj, "type", node_type_name(type));
	jadd_nonzero(obj, "port", port);
	return obj;
}

static struct json_object *json_event(const struct event *e)
{
	struct json_object *obj = json_object_new_object();

	jadd_str(obj, "fabric", strf("fabric%u", e->fabric));
	jadd_u64(obj, "seq", e->seq);
	jadd_u64(obj, "time_ms", e->time_ms);
	jadd_str(obj, "event", event_name(e->type));
	jadd_u64(obj, "generation", e->generation);
	jadd_u64(obj, "nodes_lost", e->nodes_lost);
	jadd_bool(obj, "held_back", e->held_back);
	jadd(obj, "node", json_end(e->node_guid, e->node_desc, e->node_type, e->port));
	jadd(obj, "peer", json_end(e->peer_guid, e->peer_desc, e->peer_type, e->peer_port));
	if (is_link_event(e)) {
		jadd_str(obj, "state", state_name(e->state));
		jadd_str(obj, "old_state", state_name(e->old_state));
		jadd_str(obj, "width", width_name(e->width));
		jadd_str(obj, "speed", speed_name(e->speed));
		jadd_str(obj, "old_width", width_name(e->old_width));
		jadd_str(obj, "old_speed", speed_name(e->old_speed));
		jadd_str(obj, "degraded", degraded_name(e->degraded));
	}
	if (e->type == IB_FABRIC_EVENT_LINK_DOWN)
		jadd_str(obj, "cause", e->switch_lost ? "switch_lost" : "link");
	if (e->type == IB_FABRIC_EVENT_LINK_FLAP)
		jadd_u64(obj, "flaps", e->flaps);
	if (e->type == IB_FABRIC_EVENT_OVERFLOW)
		jadd_u64(obj, "dropped", e->dropped);
	return obj;
}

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

static enum colour event_colour(const struct event *e)
{
	switch (e->type) {
	case IB_FABRIC_EVENT_OFFLINE:
	case IB_FABRIC_EVENT_NODE_LOST:
	case IB_FABRIC_EVENT_LINK_DOWN:
		return RED;
	case IB_FABRIC_EVENT_READY:
	case IB_FABRIC_EVENT_NODE_FOUND:
	case IB_FABRIC_EVENT_LINK_UP:
		return GREEN;
	default:
		return YELLOW;
	}
}

static void print_text(const struct event *e, bool several)
{
	printf("%s  ", time_str(e->time_ms / 1000));
	if (several)
		printf("fabric%u  ", e->fabric);
	printf("%s  ", colour_str(event_colour(e), strf("%-12s", event_name(e->type))));
	if (e->node_guid)
		fputs(name_str(e->node_guid, e->node_desc), stdout);
	if (is_link_event(e))
		printf(":%u <-> %s", e->port, !e->peer_guid ? "?" :
		       strf("%s:%u", name_str(e->peer_guid, e->peer_desc), e->peer_port));
	puts(detail_str(e));
}

static bool about(const struct node_set *set, u64 guid, u8 port)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->nodes[i]->guid == guid)
			return set->port < 0 || !port || port == set->port;
	}
	return false;
}

static bool wanted(const struct event *e, const struct node_set *set)
{
	return e->time_ms >= since_ms && (!set->count || about(set, e->node_guid, e->port) ||
					  about(set, e->peer_guid, e->peer_port));
}

static int by_time(const void *pa, const void *pb)
{
	const struct event *a = *(struct event * const *)pa, *b = *(struct event * const *)pb;

	return cmp_u64(a->time_ms, b->time_ms) ?: cmp_u64(a->fabric, b->fabric) ?:
	       cmp_u64(a->seq, b->seq);
}

/* The number of the last event of @f in the earlier reading @seen. */
static u64 last_seen(const struct fabric *f, struct fabric *seen)
{
	for_each_fabric(old, seen) {
		u64 seq = old->num_events ? old->events[old->num_events - 1].seq : 0;

		/* A fabric's number may be given out again. */
		if (old->index == f->index && seq <= f->event_seq)
			return seq;
	}
	return 0;
}

static void print_new(struct fabric *list, struct fabric *seen, const struct node_set *set)
{
	struct event **events = NULL;
	size_t count = 0;

	for_each_fabric(f, list) {
		u64 last = last_seen(f, seen);

		if (f->num_events && f->events[0].seq > last + 1 &&
		    f->events[0].time_ms >= since_ms)
			warning("%s of %s before %s are no longer remembered",
				count_str(f->events[0].seq - last - 1, "event"), f->name,
				time_str(f->events[0].time_ms / 1000));
		for (size_t i = 0; i < f->num_events; i++) {
			if (f->events[i].seq > last && wanted(&f->events[i], set))
				*array_push(events, count) = &f->events[i];
		}
	}
	if (list->next)
		sort(events, count, sizeof(*events), by_time);
	for (size_t i = 0; i < count; i++) {
		if (!json_output)
			print_text(events[i], list->next);
		else if (follow)
			jout_line(json_event(events[i]));
		else
			jout_item(json_event(events[i]));
	}
	free(events);
}

static bool has_news(struct fabric *seen)
{
	struct fabric *list = fabrics_load(LOAD_SUMMARY | LOAD_STARTING);
	bool news = false;

	for_each_fabric(f, list)
		news |= f->event_seq != last_seen(f, seen);
	fabrics_free(list);
	return news;
}

static int run(int argc, char **argv)
{
	struct fabric *named = argc ? fabrics_load(LOAD_PORTS) : NULL, *seen;
	struct node_set set = argc ? nodes_lookup(named, argv[0]) : (struct node_set){};

	if (follow)
		netlink_listen();
	seen = fabrics_load(LOAD_EVENTS | LOAD_STARTING);
	if (json_output && !follow)
		jout_list("events");
	print_new(seen, NULL, &set);
	if (json_output && !follow)
		jout_end();

	while (follow && !fflush(stdout)) {
		struct fabric *list;

		netlink_wait(IDLE_CHECK_MS);
		if (!has_news(seen))
			continue;
		list = fabrics_load(LOAD_EVENTS | LOAD_STARTING);
		print_new(list, seen, &set);
		fabrics_free(seen);
		seen = list;
	}
	free(set.nodes);
	fabrics_free(named);
	fabrics_free(seen);
	return EXIT_SUCCESS;
}

const struct command cmd_events = {
	.name = "events",
	.args = "[--since WHEN] [--follow] [NODE[:PORT]]",
	.summary = "show what happened, or follow it as it happens",
	.help = "Show the events that the module remembers, oldest first.\n\n"
		"Options:\n"
		"  -s, --since WHEN  an age (30m, 2h, 1d) or a time (14:05, '2026-01-31 14:05',\n"
		"                    today, yesterday)\n"
		"  -f, --follow      go on printing new ones; with --json, one object a line\n\n"
		"Examples:\n"
		"  ibfabric events --since 2h gpu14\n"
		"  ibfabric events --since 0s --follow\n",
	.options = options,
	.option = option,
	.max_args = 1,
	.live = true,
	.run = run,
};
