// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/errors.h"
#include "model/lookup.h"
#include "model/names.h"
#include "out/print.h"
#include "source/baseline.h"
#include "source/load.h"

static const struct option options[] = {
	{ "since", required_argument, NULL, 's' },
	{}
};

static const char *since;

static void option(int val __maybe_unused, const char *arg)
{
	since = arg;
}

struct row {
	const struct port *port;
	double total;
};

static int worst_first(const void *pa, const void *pb)
{
	const struct row *a = pa, *b = pb;

	return (a->total < b->total) - (a->total > b->total) ?: port_cmp(a->port, b->port);
}

static bool in_scope(const struct node_set *set, const struct port *p)
{
	return p->counters && (!set->count || node_set_has(set, p) || node_set_has(set, p->peer));
}

/* A saturated counter is shown even with no gain: it cannot tell of one. */
static u32 to_show(const struct port *p, const struct port_errors *errors)
{
	u32 mask = errors->nonzero;

	for_each_counter(c) {
		if (counter_is_error(c))
			mask |= p->counters->saturated & BIT(c);
	}
	return mask;
}

static struct json_object *json_names(u32 mask)
{
	struct json_object *array = json_object_new_array();

	for_each_counter(c) {
		if (mask & BIT(c))
			json_object_array_add(array, json_object_new_string(counter_name(c)));
	}
	return array;
}

static void print_json_port(const struct port *p, const struct baseline *base)
{
	struct json_object *obj = json_port(p), *values = json_object_new_object();
	struct port_errors errors = port_errors(p, base);
	u32 mask = to_show(p, &errors);

	for_each_counter(c) {
		if (mask & BIT(c))
			jadd_u64(values, counter_name(c), errors.value[c]);
	}
	jadd(obj, "peer", json_port(p->peer));
	jadd(obj, base ? "gained" : "counters", values);
	jadd(obj, "saturated", json_names(mask & p->counters->saturated));
	if (base) {
		jadd(obj, "reset", json_names(errors.reset));
		jadd_bool(obj, "in_baseline", !errors.unsaved);
	}
	jadd_u64(obj, "age_ms", p->counters->age_ms);
	jout_item(obj);
}

/* So that a later reader can tell "had no errors" from "was not read". */
static void print_json_clean(const struct node *n, const struct node_set *set)
{
	struct json_object *ports = NULL, *obj;

	for_each_port(p, n) {
		if (!in_scope(set, p) || port_errors(p, NULL).nonzero)
			continue;
		ports = ports ?: json_object_new_array();
		json_object_array_add(ports, json_object_new_int(p->num));
	}
	if (!ports)
		return;
	obj = json_object_new_object();
	jadd_guid(obj, "guid", n->guid);
	jadd(obj, "ports", ports);
	jout_item(obj);
}

static void print_json(struct fabric *list, const struct node_set *set, const struct row *rows,
		       size_t count, const struct baseline *base)
{
	jout_member("format", json_object_new_string(base ? GAINS_FORMAT : BASELINE_FORMAT));
	jout_member("version", json_object_new_int(BASELINE_VERSION));
	jout_member("time", json_object_new_uint64(now_ms() / 1000));
	if (base)
		jout_member("since", json_object_new_uint64(base->time));
	jout_list("ports");
	for (size_t i = 0; i < count; i++)
		print_json_port(rows[i].port, base);
	if (!base) {
		jout_list("clean");
		for_each_fabric(f, list) {
			for_each_node(n, f)
				print_json_clean(n, set);
		}
	}
	jout_end();
}

static const char *errors_str(const struct port *p, const struct baseline *base)
{
	struct port_errors errors = port_errors(p, base);
	u32 mask = to_show(p, &errors);
	const char *text = "";

	for_each_counter(c) {
		if (mask & BIT(c))
			text = strf("%s%s%s %s%" PRIu64 "%s%s", text, *text ? ", " : "",
				    counter_name(c), base ? "+" : "", errors.value[c],
				    errors.reset & BIT(c) ? " (after a reset)" : "",
				    p->counters->saturated & BIT(c) ? " (saturated)" : "");
	}
	if (errors.unsaved)
		text = strf("%s; totals, as the baseline lacks this port", text);
	if (!port_counters_fresh(p))
		text = strf("%s; read %s ago", text, duration_str(p->counters->age_ms));
	return text;
}

static void print_text(const struct row *rows, size_t count, const struct baseline *base)
{
	struct table *t = table_new("NODE", ">PORT", "PEER", ">PORT",
				    base ? "GAINED" : "ERRORS", NULL);

	for (size_t i = 0; i < count; i++) {
		const struct port *p = rows[i].port, *q = p->peer;

		table_row(t, PLAIN, p->node->name, small_str(p->num), q ? q->node->name : "-",
			  q ? small_str(q->num) : "-", errors_str(p, base));
	}
	table_print(t);
	if (base)
		remark(strf("%s gained errors since %s.",
			    count ? count_str(count, "port") : "No port", since_str(base->time)));
	else if (!count)
		remark("No port has errors.");
}

static int run(int argc, char **argv)
{
	struct baseline saved = {}, *base = since ? &saved : NULL;
	size_t count = 0, read = 0, unread = 0;
	struct node_set set = {};
	struct row *rows = NULL;
	struct fabric *list;

	if (base)
		baseline_load(base, since);
	list = fabrics_load(LOAD_COUNTERS);
	if (argc)
		set = nodes_lookup(list, argv[0]);
	for_each_fabric(f, list) {
		for_each_fabric_port(p, f) {
			struct row row = { .port = p };
			struct port_errors errors;

			if (!argc || node_set_has(&set, p))
				unread += port_linked(p) && !p->counters;
			if (!in_scope(&set, p))
				continue;
			read++;
			errors = port_errors(p, base);
			for_each_counter(c)
				row.total += errors.value[c];
			if (to_show(p, &errors))
				*array_push(rows, count) = row;
		}
	}
	if (!read)
		die("no counters have been read yet.\n"
		    "They need a subnet manager; 'ibfabric status' shows the last attempt.");
	if (unread)
		warning("the counters of %s have not been read", count_str(unread, "linked port"));

	sort(rows, count, sizeof(*rows), worst_first);
	if (json_output)
		print_json(list, &set, rows, count, base);
	else
		print_text(rows, count, base);
	free(rows);
	free(set.nodes);
	baseline_free(&saved);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_errors = {
	.name = "errors",
	.args = "[--since FILE] [NODE[:PORT]]",
	.summary = "list ports with errors, or with new ones since a baseline",
	.help = "List the ports whose error counters are not zero, worst first. With NODE, show\n"
		"both ends of its links. No counter is cleared: save a baseline instead.\n\n"
		"Options:\n"
		"  -s, --since FILE  only what was gained since 'errors --json' wrote FILE\n\n"
		"Examples:\n"
		"  ibfabric errors --json > before.json\n"
		"  ibfabric errors --since before.json\n",
	.options = options,
	.option = option,
	.max_args = 1,
	.live = true,
	.run = run,
};
