// SPDX-License-Identifier: GPL-2.0
#include "check/trouble.h"
#include "check/unseen.h"
#include "model/names.h"
#include "out/print.h"
#include "out/status.h"
#include "out/table.h"

#define LABEL_WIDTH 10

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

static void print_observer(const struct fabric *f)
{
	print_str("ibdev", "seen from", *f->ibdev ? clean_str(f->ibdev) : NULL);
	print_cell("seen from", " port ");
	print_nonzero("ibport", "seen from", f->ibport);
	print_guid("port_guid", NULL, f->port_guid);
	print_number("standby_ports", f->standby_ports ? "seen from" : NULL, f->standby_ports,
		     ", with %s standing by", count_str(f->standby_ports, "port"));
}

static void print_size(const struct fabric *f)
{
	print_number("switches", "size", f->switch_count, "%s",
		     count_str(f->switch_count, "switch"));
	print_number("cas", "size", f->ca_count, ", %s", count_str(f->ca_count, "CA"));
	print_number("routers", f->router_count ? "size" : NULL, f->router_count, ", %s",
		     count_str(f->router_count, "router"));
	print_number("links", "size", f->link_count, ", %s", count_str(f->link_count, "link"));
}

static const char *append(const char *list, const char *item)
{
	return list ? strf("%s, %s", list, item) : item;
}

/* Returns it in words, or NULL. */
static const char *print_unseen(const struct fabric *f)
{
	const char *text = NULL;
	u64 stale = pass_stale_ms(f, &f->sweep);

	open_object("unseen");
	for_each_unseen(u) {
		size_t count = unseen_count(u, f);

		print_u64(u->kind, NULL, count);
		if (count)
			text = append(text, strf("%s %s", count_str(count, u->noun), u->text));
	}
	close_object();
	if (f->status == IB_FABRIC_STATUS_TRUNCATED)
		text = append(text, "what lies past the module's limits");
	if (stale)
		text = append(text, strf("whatever changed in the last %s", duration_str(stale)));
	return text;
}

static const char *no_trouble_str(const struct fabric *f, bool seen_whole)
{
	if (!seen_whole)
		return "no fault in what was seen; see 'ibfabric check'";
	if (f->file)
		return "no fault found; a dump lacks link states, enabled rates and counters";
	return "all nodes reachable, all links active and at full rate";
}

static void print_health(const struct fabric *f)
{
	struct trouble t = find_trouble(f);
	const struct {
		const char *key;
		size_t count;
		const char *noun, *how;
	} parts[] = {
		{ "nodes_lost", t.lost, "node", "lost" },
		{ "links_down", t.down, "link", "down" },
		{ "links_silent", t.silent, "link", "up but silent" },
		{ "links_conflict", t.conflict, "link", "to a duplicate GUID" },
		{ "links_unknown", t.unknown, "link", "out of sight" },
		{ "links_inactive", t.inactive, "link", "not active" },
		{ "links_slow", t.slow, "link", "slow" },
		{ "links_half_rate", t.half_rate, "link", "at half rate like their siblings" },
	};
	const char *unseen = print_unseen(f), *text = NULL;

	if (unseen)
		print_cell("not seen", colour_str(YELLOW, unseen));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		print_u64(parts[i].key, NULL, parts[i].count);
		if (parts[i].count)
			text = append(text, strf("%s %s", count_str(parts[i].count, parts[i].noun),
						 parts[i].how));
	}
	print_cell("health", text ? strf("%s; see 'ibfabric check'", colour_str(YELLOW, text)) :
				    no_trouble_str(f, !unseen && f->status == IB_FABRIC_STATUS_OK));
}

static void print_pass(const char *name, const struct pass *pass, const struct mad_totals *mads)
{
	bool done = pass->time_ms;

	open_object(name);
	print_u64("generation", NULL, pass->generation);
	print_nonzero("time_ms", NULL, pass->time_ms);
	print_cell(name, done ? strf("%s ago", duration_str(age_ms(pass->time_ms))) : "none yet");
	print_number("duration_us", done ? name : NULL, pass->duration_us, ", took %s",
		     duration_str(pass->duration_us / 1000));
	print_number("interval_ms", name, pass->interval_ms, ", %s",
		     pass->interval_ms ? strf("every %s", duration_str(pass->interval_ms)) :
					 "only on request");
	print_number("failures", done && pass->failures ? name : NULL, pass->failures,
		     "; %s failed", count_str(pass->failures, "port"));
	print_u64("timeouts", NULL, pass->timeouts);
	print_u64("mads_sent", NULL, mads->sent);
	print_u64("mads_retried", NULL, mads->retried);
	print_u64("mads_timed_out", NULL, mads->timed_out);
	print_u64("mads_refused", NULL, mads->refused);
	close_object();
}

static void print_traps(const struct fabric *f)
{
	const char *failure = traps_failure_text(f->traps);

	print_str("traps", NULL, traps_name(f->traps));
	if (failure)
		print_cell("traps",
			   strf("not working (%s); changes show at the next sweep", failure));
	print_number("trap_reports", failure ? NULL : "traps", f->trap_reports,
		     "working, %s so far", count_str(f->trap_reports, "report"));
}

static void begin_form(const struct fabric *f)
{
	const char *observer = *f->ibdev ? "seen from" : "";

	if (!fabric_watched(f))
		table_begin(observer, NULL);
	else if (f->file)
		table_begin(observer, "size", "health", "not seen", NULL);
	else
		table_begin(observer, "size", "health", "not seen", "sweep", "counters", "traps",
			    "M_Keys", NULL);
}

static void print_status(const struct fabric *f)
{
	begin_form(f);
	open_object(NULL);
	print_str("fabric", NULL, f->name);
	print_str("status", NULL, status_name(f->status));
	print_text("%s: %s\n", colour_str(BOLD, f->file ? clean_str(f->file) : f->name),
		   status_str(f));
	print_observer(f);
	print_size(f);
	print_health(f);
	print_nonzero("start_time_ms", NULL, f->start_time_ms);
	print_pass("sweep", &f->sweep, &f->smp);
	print_pass("counters", &f->round, &f->pma);
	print_traps(f);
	print_number("keys", f->key_count ? "M_Keys" : NULL, f->key_count, "for %s, from %s",
		     count_str(f->key_count, "port"), clean_str(f->key_dir));
	close_object();
	table_print_form(LABEL_WIDTH);
}

void print_statuses(struct fabric *list)
{
	open_list("fabrics");
	for_each_fabric(f, list) {
		print_status(f);
		if (f->next)
			print_text("\n");
	}
	close_list();
}
