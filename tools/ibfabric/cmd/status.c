// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/link.h"
#include "model/names.h"
#include "out/print.h"
#include "source/load.h"

struct trouble {
	size_t lost, down, inactive, slow;
};

static struct trouble find_trouble(const struct fabric *f)
{
	struct trouble t = {};

	for_each_node(n, f)
		t.lost += !n->reachable;
	for_each_fabric_port(p, f) {
		if (!link_listed(p))
			continue;
		if (link_broken(p))
			t.down++;
		else if (link_state(p) != IB_FABRIC_PORT_ACTIVE)
			t.inactive++;
		t.slow += link_slowness(p).cause != SLOW_NOT;
	}
	return t;
}

static const char *status_str(const struct fabric *f)
{
	switch (f->status) {
	case IB_FABRIC_STATUS_OFFLINE:
		return colour_str(RED, "offline: no local port reaches it; check with 'ibstat'");
	case IB_FABRIC_STATUS_STARTING:
		return colour_str(YELLOW, "starting: the first sweep is still running; try again");
	case IB_FABRIC_STATUS_TRUNCATED:
		return colour_str(YELLOW, "truncated: it goes on past max_ports or 63 hops");
	case IB_FABRIC_STATUS_PARTIAL:
		return colour_str(YELLOW, "partial: something on a live link does not answer");
	default:
		return colour_str(GREEN, status_name(f->status));
	}
}

static const char *traps_str(const struct fabric *f)
{
	static const char * const why[] = {
		[IB_FABRIC_TRAPS_OFF] = "switched off by the module parameter",
		[IB_FABRIC_TRAPS_NO_SM] = "there is no subnet manager to ask",
		[IB_FABRIC_TRAPS_SUBSCRIBING] = "still subscribing",
		[IB_FABRIC_TRAPS_REFUSED] = "the subnet manager refused",
		[IB_FABRIC_TRAPS_SILENT] = "the subnet manager does not answer",
		[IB_FABRIC_TRAPS_UNAVAILABLE] = "the adapter gives no queue pair",
	};

	if (f->traps == IB_FABRIC_TRAPS_ACTIVE)
		return strf("working, %s so far", count_str(f->trap_reports, "report"));
	return strf("not working (%s); changes show at the next sweep",
		    f->traps < ARRAY_SIZE(why) ? why[f->traps] : "unknown cause");
}

static const char *pass_str(const struct pass *pass)
{
	const char *timer = pass->interval_ms ? strf("every %s", duration_str(pass->interval_ms)) :
						"only on request";

	if (!pass->time_ms)
		return strf("none yet, %s", timer);
	return strf("%s ago, took %s, %s%s", duration_str(age_ms(pass->time_ms)),
		    duration_str(pass->duration_us / 1000), timer,
		    pass->failures ? strf("; %s failed", count_str(pass->failures, "port")) : "");
}

static const char *trouble_str(const struct trouble *t)
{
	const struct {
		size_t count;
		const char *noun, *how;
	} parts[] = {
		{ t->lost, "node", "lost" }, { t->down, "link", "down" },
		{ t->inactive, "link", "not active" }, { t->slow, "link", "slow" },
	};
	const char *text = "";

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].count)
			text = strf("%s%s%s %s", text, *text ? ", " : "",
				    count_str(parts[i].count, parts[i].noun), parts[i].how);
	}
	if (!*text)
		return "all nodes reachable, all links active and at full rate";
	return strf("%s; see 'ibfabric check'", colour_str(YELLOW, text));
}

static bool is_watched(const struct fabric *f)
{
	return f->status != IB_FABRIC_STATUS_OFFLINE && f->status != IB_FABRIC_STATUS_STARTING;
}

static void print_text(const struct fabric *f, const struct trouble *t)
{
	printf("%s: %s\n", colour_str(BOLD, f->file ? clean_str(f->file) : f->name), status_str(f));
	if (*f->ibdev)
		printf("  seen from  %s port %u%s\n", clean_str(f->ibdev), f->ibport,
		       f->standby_ports ?
		       strf(", with %s standing by", count_str(f->standby_ports, "port")) : "");
	if (!is_watched(f))
		return;
	printf("  size       %s, %s, %s%s\n", count_str(f->switch_count, "switch"),
	       count_str(f->ca_count, "CA"),
	       f->router_count ? strf("%s, ", count_str(f->router_count, "router")) : "",
	       count_str(f->link_count, "link"));
	printf("  health     %s\n", trouble_str(t));
	if (f->file)
		return;
	printf("  sweep      %s\n", pass_str(&f->sweep));
	printf("  counters   %s\n", pass_str(&f->round));
	printf("  traps      %s\n", traps_str(f));
}

static struct json_object *json_pass(const struct pass *pass, const struct mad_totals *mads)
{
	struct json_object *obj = json_object_new_object();

	jadd_u64(obj, "generation", pass->generation);
	jadd_nonzero(obj, "time_ms", pass->time_ms);
	jadd_u64(obj, "duration_us", pass->duration_us);
	jadd_u64(obj, "interval_ms", pass->interval_ms);
	jadd_u64(obj, "failures", pass->failures);
	jadd_u64(obj, "timeouts", pass->timeouts);
	jadd_u64(obj, "mads_sent", mads->sent);
	jadd_u64(obj, "mads_retried", mads->retried);
	jadd_u64(obj, "mads_timed_out", mads->timed_out);
	jadd_u64(obj, "mads_refused", mads->refused);
	return obj;
}

static void print_json(const struct fabric *f, const struct trouble *t)
{
	struct json_object *obj = json_object_new_object();

	jadd_str(obj, "fabric", f->name);
	jadd_str(obj, "status", status_name(f->status));
	jadd_str(obj, "ibdev", *f->ibdev ? clean_str(f->ibdev) : NULL);
	jadd_nonzero(obj, "ibport", f->ibport);
	jadd_guid(obj, "port_guid", f->port_guid);
	jadd_u64(obj, "standby_ports", f->standby_ports);
	jadd_u64(obj, "switches", f->switch_count);
	jadd_u64(obj, "cas", f->ca_count);
	jadd_u64(obj, "routers", f->router_count);
	jadd_u64(obj, "links", f->link_count);
	jadd_u64(obj, "nodes_lost", t->lost);
	jadd_u64(obj, "links_down", t->down);
	jadd_u64(obj, "links_inactive", t->inactive);
	jadd_u64(obj, "links_slow", t->slow);
	jadd_nonzero(obj, "start_time_ms", f->start_time_ms);
	jadd(obj, "sweep", json_pass(&f->sweep, &f->smp));
	jadd(obj, "counters", json_pass(&f->round, &f->pma));
	jadd_str(obj, "traps", traps_name(f->traps));
	jadd_u64(obj, "trap_reports", f->trap_reports);
	jout_item(obj);
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *list = fabrics_load(LOAD_PORTS | LOAD_STARTING);
	int status = EXIT_SUCCESS;

	if (json_output)
		jout_list("fabrics");
	for_each_fabric(f, list) {
		struct trouble t = find_trouble(f);

		if (json_output)
			print_json(f, &t);
		else
			print_text(f, &t);
		if (f->next && !json_output)
			putchar('\n');
		if (!is_watched(f))
			status = EXIT_FAILURE;
	}
	if (json_output)
		jout_end();
	fabrics_free(list);
	return status;
}

const struct command cmd_status = {
	.name = "status",
	.summary = "how large, how healthy and how fresh each fabric is (the default)",
	.help = "Show each fabric's size and health, the age of what is known about it, and\n"
		"whether traps are working. Exits with 1 if a fabric is offline or starting.\n\n"
		"Examples:\n"
		"  ibfabric\n"
		"  ibfabric status --json | jq -r '.fabrics[].status'\n",
	.run = run,
};
