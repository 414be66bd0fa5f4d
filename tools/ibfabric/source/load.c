// SPDX-License-Identifier: GPL-2.0
/* Which fabrics a command gets, and what it says when there are none. */
#include "model/names.h"
#include "source/decode.h"
#include "source/from.h"
#include "source/load.h"
#include "source/netlink.h"
#include "source/part.h"
#include "store/history.h"
#include "store/part.h"
#include "store/store.h"

/* After this many, a fabric that keeps changing is taken as it was read. */
#define MAX_TRIES 3

#define LOAD_GRAPH (LOAD_PORTS | LOAD_COUNTERS | LOAD_GAINS | LOAD_ROUTES)

struct load_options load_opts;

struct loader {
	struct fabric *fabric;
	struct port_parts parts;
	enum dump_result result;	/* the worst so far */
};

static void note_result(struct loader *loader, enum dump_result result)
{
	loader->result = MAX(loader->result, result);
}

static bool wants_errors(unsigned int flags)
{
	return (flags & LOAD_EVENTS) && (flags & (LOAD_COUNTERS | LOAD_GAINS));
}

static void add_fabric(const struct nlmsghdr *nlh, void *data)
{
	struct fabric **tail = data;

	while (*tail)
		tail = &(*tail)->next;
	*tail = xcalloc(1, sizeof(**tail));
	decode_fabric(nlh, *tail);
}

static void add_node(const struct nlmsghdr *nlh, void *data)
{
	struct fabric *f = data;

	decode_node(nlh, array_push(f->nodes, f->num_nodes));
}

static void add_port(const struct nlmsghdr *nlh, void *data)
{
	struct loader *loader = data;
	struct fabric *f = loader->fabric;
	struct port port = {};

	if (decode_port(nlh, f, loader->parts, &port))
		*array_push(f->ports, f->num_ports) = port;
	else
		note_result(loader, DUMP_CHANGED);
}

static void add_event(const struct nlmsghdr *nlh, void *data)
{
	struct fabric *f = data;

	decode_event(nlh, array_push(f->events, f->num_events));
}

bool fabric_load_events(struct fabric *f)
{
	f->num_events = 0;
	return netlink_dump(IB_FABRIC_CMD_GET_EVENT, f->index, false, add_event, f) != DUMP_GONE;
}

/* The module leaves unmarked a far end that has only ever said that it is busy. */
static void mark_dead_ends(struct fabric *f)
{
	/* Past a limit, nothing was asked. */
	if (f->status == IB_FABRIC_STATUS_TRUNCATED)
		return;
	for_each_fabric_port(p, f) {
		if (p->num && port_up(p) && !p->peer_guid && !p->conflict_guid)
			p->peer_silent = true;
	}
}

static bool fetch_ports(const struct ib_fabric_port_id *ids, size_t count, bool near, void *data)
{
	struct loader *loader = data, ring = *loader;
	u32 index = ring.fabric->index;
	enum dump_result result = DUMP_OK;

	ring.parts.counters &= near;
	if (from_snapshot())
		from_ports(ring.fabric, ids, count, ring.parts);
	else if (ids)
		result = netlink_dump_ports(index, ids, count, !ring.parts.counters, add_port,
					    &ring);
	else
		result = netlink_dump(IB_FABRIC_CMD_GET_PORT, index, !ring.parts.counters, add_port,
				      &ring);
	note_result(loader, MAX(result, ring.result));
	return result != DUMP_REFUSED;
}

/* False if the part that @part asks for will not do. */
static bool fill_graph(struct loader *loader, struct part_request part, bool with_ports)
{
	struct fabric *f = loader->fabric;

	if (from_snapshot())
		from_nodes(f);
	else
		note_result(loader, netlink_dump(IB_FABRIC_CMD_GET_NODE, f->index, false, add_node,
						 f));
	if (part.count) {
		part.fetch = fetch_ports;
		part.data = loader;
		return part_load(f, &part);
	}
	if (with_ports)
		fetch_ports(NULL, 0, true, loader);
	fabric_connect(f);
	return true;
}

static void recall_snapshot(struct fabric *f, unsigned int flags)
{
	if (flags & LOAD_EVENTS)
		from_events(f);
	if (wants_errors(flags))
		from_logs(f);
	if (load_opts.period.to_ms)
		from_period(f, load_opts.period, flags & LOAD_TRAFFIC);
	if (load_opts.fabric)
		f->history.num_missing = 0;
}

/* The worst result of its dumps; DUMP_REFUSED if it must be asked for the whole. */
static enum dump_result fill(struct fabric *f, unsigned int flags, const struct part_request *part)
{
	struct loader loader = {
		.fabric = f,
		.parts.route = flags & LOAD_ROUTES,
		.parts.counters = flags & (LOAD_COUNTERS | LOAD_GAINS),
		.parts.gains = flags & LOAD_GAINS,
	};

	if ((flags & (LOAD_GRAPH | LOAD_NODES)) && !fill_graph(&loader, *part, flags & LOAD_GRAPH))
		return DUMP_REFUSED;
	if (from_snapshot()) {
		recall_snapshot(f, flags);
		return DUMP_OK;
	}
	mark_dead_ends(f);
	return (flags & LOAD_EVENTS) && !fabric_load_events(f) ? DUMP_GONE : loader.result;
}

static void drop(struct fabric **link)
{
	struct fabric *f = *link;

	*link = f->next;
	f->next = NULL;
	fabrics_free(f);
}

static const char *fabric_names(struct fabric *list)
{
	const char *names = "";

	for_each_fabric(f, list)
		names = strf("%s%s%s (%s:%u)", names, *names ? ", " : "", f->name,
			     clean_str(f->ibdev), f->ibport);
	return names;
}

static bool is_chosen(const struct fabric *f)
{
	const char *name = load_opts.fabric;

	return !name || !strcasecmp(name, f->name) || !strcmp(name, strf("%u", f->index)) ||
	       !strcmp(name, f->ibdev) || !strcmp(name, strf("%s:%u", f->ibdev, f->ibport));
}

static struct fabric *summaries(void)
{
	struct fabric *list = NULL;

	if (from_snapshot())
		return from_summaries();
	netlink_dump(IB_FABRIC_CMD_GET_FABRIC, 0, false, add_fabric, &list);
	return list;
}

static struct fabric *choose(unsigned int flags)
{
	struct fabric *list = summaries();
	bool found = false, ready = false;

	if (!list)
		die("the ib_fabric module has no InfiniBand port to look through.\n"
		    "Check with 'ibstat' that a port is InfiniBand and its link is up.\n"
		    "If the ports have M_Keys, run 'sudo ibfabric keys load'.\n"
		    "/sys/kernel/debug/ib_fabric/ says why a port is not used.");
	for_each_fabric(f, list) {
		found |= is_chosen(f);
		ready |= is_chosen(f) && f->status != IB_FABRIC_STATUS_STARTING;
	}
	if (!found)
		die("no fabric is called '%s'; %s has %s", clean_str(load_opts.fabric),
		    from_snapshot() ? "the snapshot" : "this host", fabric_names(list));
	if (!ready && !(flags & LOAD_STARTING))
		die("the first sweep of the fabric is still running.\n"
		    "Try again in a moment; 'ibfabric status' shows when it has ended.");
	for (struct fabric **link = &list; *link;) {
		if (is_chosen(*link))
			link = &(*link)->next;
		else
			drop(link);
	}
	return list;
}

/* No dump is flagged for a change that falls between it and the next. */
static bool changed_since(struct fabric *list)
{
	struct fabric *now = summaries();
	bool changed = false;

	for_each_fabric(old, list) {
		for_each_fabric(f, now)
			changed |= f->index == old->index && f->topology_seq != old->topology_seq;
	}
	fabrics_free(now);
	return changed;
}

/* Commands that take LOAD_STARTING tell the status themselves. */
static struct fabric *warn_of_gaps(struct fabric *list, unsigned int flags)
{
	static bool warned;

	if (warned || (flags & LOAD_STARTING))
		return list;
	for_each_fabric(f, list) {
		if (f->status == IB_FABRIC_STATUS_STARTING)
			warning("%s is missing: its first sweep is still running", f->name);
		else if (f->status == IB_FABRIC_STATUS_OFFLINE)
			warning("%s is offline: no local port reaches it; check with 'ibstat'",
				f->name);
		else if (f->status != IB_FABRIC_STATUS_OK)
			warning("%s is %s, so nodes may be missing; see 'ibfabric check'",
				f->file ? clean_str(f->file) : f->name, status_name(f->status));
	}
	warned = true;
	return list;
}

/* The worst result. Those that have gone are dropped. */
static enum dump_result fill_all(struct fabric **link, unsigned int flags,
				 const struct part_request *part)
{
	enum dump_result worst = DUMP_OK;

	if (part->count && !store_part_begin(*link))
		return DUMP_REFUSED;
	while (*link && worst != DUMP_REFUSED) {
		enum dump_result result = fill(*link, flags, part);

		worst = MAX(worst, result);
		(*link)->torn |= result == DUMP_CHANGED;
		if (result == DUMP_GONE)
			drop(link);
		else
			link = &(*link)->next;
	}
	return worst;
}

/* Leaves part->count 0 if it has loaded the whole. */
static struct fabric *load_present(struct fabric *list, unsigned int flags,
				   struct part_request *part)
{
	for (unsigned int try = 1;; try++) {
		enum dump_result result = fill_all(&list, flags, part);

		if (result == DUMP_REFUSED) {
			part->count = 0;
			try--;
		} else if (try == MAX_TRIES && !list) {
			die("the fabric went away while it was being read; try again");
		} else if (try == MAX_TRIES ||
			   (result == DUMP_OK && !((flags & LOAD_GRAPH) && changed_since(list)))) {
			return warn_of_gaps(list, flags);
		}
		fabrics_free(list);
		list = choose(flags);
	}
}

static void warn_of_store(void)
{
	static bool warned;

	if (!warned && store_trouble())
		warning("only the present is known: %s", store_trouble());
	else if (!warned && store_named && !store_usable())
		warning("only the present is known: nothing was recorded in %s",
			clean_str(store_path));
	warned = true;
}

/* The store's snapshot is taken first: a later one could be ahead of what the module told. */
static struct fabric *load_merged(struct fabric *list, unsigned int flags,
				  struct part_request *part)
{
	const struct recall what = {
		.events = flags & LOAD_EVENTS,
		.errors = wants_errors(flags),
		.traffic = flags & LOAD_TRAFFIC,
		.timeline = flags & LOAD_TIMELINE,
		.forgotten = flags & LOAD_FORGOTTEN,
		.all_fabrics = !load_opts.fabric,
		.period = load_opts.period,
	};
	bool opened = !store_is_open();

	if (opened)
		store_read();
	else
		part->count = 0;
	list = load_present(list, flags | (store_usable() ? LOAD_PORTS : 0), part);
	if (part->count)
		store_part_end();
	history_merge(list, &what);
	warn_of_store();
	if (opened)
		store_close();
	return list;
}

struct fabric *fabrics_load_around(unsigned int flags, int argc, char * const *argv)
{
	struct part_request part = { .names = argv, .count = argc, .outages = flags & LOAD_EVENTS };

	if (!part_possible(&part))
		part.count = 0;
	if (from_snapshot())
		from_check_age(load_opts.max_age_ms);
	else if (load_opts.from)
		return warn_of_gaps(from_dump(), flags);
	if (from_snapshot() || (flags & LOAD_LIVE_ONLY) || !(flags & (LOAD_GRAPH | LOAD_EVENTS)))
		return load_present(choose(flags), flags, &part);
	return load_merged(choose(flags), flags, &part);
}

struct fabric *fabrics_load(unsigned int flags)
{
	return fabrics_load_around(flags, 0, NULL);
}

void fabrics_record(bool retire_missing)
{
	const char *chosen = load_opts.fabric;
	struct fabric *list;

	load_opts.fabric = NULL;
	/* Without the module, leave no store behind. */
	fabrics_free(fabrics_load(LOAD_SUMMARY | LOAD_STARTING));
	/* Of two writers, the later one must have the later view. */
	store_write();
	list = fabrics_load(LOAD_COUNTERS | LOAD_EVENTS | LOAD_STARTING | LOAD_LIVE_ONLY);
	history_record(list, retire_missing);
	fabrics_free(list);
	load_opts.fabric = chosen;
}

struct fabric *fabric_load_one(unsigned int flags)
{
	struct fabric *list = fabrics_load(flags);

	if (list->next)
		die("this host is on several fabrics: %s.\nChoose one with --fabric.",
		    fabric_names(list));
	return list;
}

void fabric_require_online(const struct fabric *f)
{
	if (!fabric_watched(f))
		die("the present state of %s is not known, since it is %s", f->name,
		    status_name(f->status));
}
