// SPDX-License-Identifier: GPL-2.0
/* The findings of `check --routing`: subnet managers, unicast routes and multicast trees. */
#include "check/rules.h"
#include "live/fdb_read.h"
#include "live/live.h"
#include "live/sm.h"
#include "live/smp.h"
#include "model/place.h"
#include "routing/fdb.h"
#include "routing/mtree.h"
#include "routing/trace.h"

static void check_sms(struct findings *all, struct live *live)
{
	struct sms sms = sms_read(live);
	enum sm_fault fault = sms_judge(&sms);

	if (fault) {
		struct finding *finding = finding_add(all, live->fabric, SEV_CRITICAL,
						      sm_fault_name(fault), "%s",
						      sm_fault_str(&sms, fault));

		for (size_t i = 0; i < sms.count; i++) {
			const struct port *p = sms.sm[i].port;

			finding_item(finding, p->node, p, "%s: %s", end_port_str(p),
				     sm_state_name(sms.sm[i].state));
		}
	}
	free(sms.sm);
}

/* One finding for all the @count places where routes end in the same way. */
static void report_dead_ends(struct findings *all, const struct fabric *f,
			     const struct port **owners, const struct dead_end *found, size_t count)
{
	static const struct {
		const char *kind, *text;
	} causes[] = {
		[TRACE_NO_ENTRY]     = { "route_no_entry", "end for lack of an entry" },
		[TRACE_ABOVE_TOP]    = { "route_above_top", "end above the top of a table" },
		[TRACE_BAD_PORT]     = { "route_bad_port", "lead to a port that does not exist" },
		[TRACE_PORT_DOWN]    = { "route_port_down", "lead into a port that is not active" },
		[TRACE_LOOP]	     = { "route_loop", "run in a loop" },
		[TRACE_WRONG_END]    = { "route_wrong_end", "arrive at the wrong end" },
		[TRACE_UNKNOWN_PEER] = { "route_unknown_peer", "lead to an unknown device" },
		[TRACE_NOT_LINEAR]   = { "route_not_linear", "pass a random forwarding table" },
	};
	enum trace_end end = found->stop.end;
	enum severity severity = SEV_WARNING;
	struct finding *finding;

	static_assert(ARRAY_SIZE(causes) == NUM_TRACE_ENDS, "an end lacks its finding");
	/* Up/down and fat-tree routing leave out some routes from and to switches on purpose. */
	for (size_t i = 0; i < count; i++)
		if (found[i].between_hosts)
			severity = SEV_CRITICAL;
	finding = finding_add(all, f, trace_broken(end) ? severity : SEV_UNKNOWN,
			      causes[end].kind, "routes %s, in %s", causes[end].text,
			      count_str(count, "place"));
	for (const struct dead_end *d = found; d < found + count; d++)
		finding_item(finding, d->stop.node,
			     d->stop.port ? node_port(d->stop.node, d->stop.port) : NULL,
			     "LID %u (%s)%s: %s", d->first_lid, end_port_str(owners[d->first_lid]),
			     d->lids > 1 ? strf(" and %u more", d->lids - 1) : "",
			     stop_str(&d->stop));
}

/* Only a warning: the routing engine may keep the cycle's routes on different VLs. */
static void check_credits(struct findings *all, const struct dependencies *deps)
{
	size_t count;
	const struct port **loop = credit_loop(deps, &count);
	struct finding *finding;

	if (!loop)
		return;
	finding = finding_add(all, deps->fabric, SEV_WARNING, "credit_loop",
			      "routes can deadlock in a credit loop of %s, if they share one VL; %s",
			      count_str(count, "link"), "LASH, DFSSSP and torus-2QoS use more");
	for (size_t i = 0; i < count; i++)
		finding_item(finding, NULL, loop[i], "%s -> %s", port_str(loop[i]),
			     port_str(loop[i]->peer));
	free(loop);
}

static void check_unicast(struct findings *all, const struct fdbs *set)
{
	const struct port **owners = lid_owners(set->fabric);
	struct dependencies deps = dependencies_new(set->fabric);
	size_t count, end;
	struct dead_end *found = trace_all(set, owners, &deps, &count);

	for (size_t i = 0; i < count; i = end) {
		for (end = i; end < count && found[end].stop.end == found[i].stop.end;)
			end++;
		/* Unread switches are in the account of what is incomplete. */
		if (found[i].stop.end != TRACE_UNREAD)
			report_dead_ends(all, set->fabric, owners, found + i, end - i);
	}
	check_credits(all, &deps);
	dependencies_free(&deps);
	free(found);
	free(owners);
}

static void check_multicast(struct findings *all, const struct fdbs *set)
{
	static const struct {
		const char *kind, *text;
		enum severity severity;
	} faults[] = {
		[MTREE_LOOP]	  = { "mcast_loop", "has a loop", SEV_CRITICAL },
		[MTREE_PIECES]	  = { "mcast_pieces", "is in pieces", SEV_CRITICAL },
		[MTREE_ONE_WAY]	  = { "mcast_one_way", "has a one-way branch", SEV_WARNING },
		[MTREE_PORT_DOWN] = { "mcast_port_down", "leads into a down port", SEV_WARNING },
		[MTREE_NO_TABLE]  = { "mcast_no_table", "leads to a switch with no table",
				      SEV_WARNING },
	};
	struct finding *findings[NUM_MTREE_FAULTS] = {};
	unsigned int top = fdbs_mcast_top(set);
	const struct fabric *f = set->fabric;

	static_assert(ARRAY_SIZE(faults) == NUM_MTREE_FAULTS, "a fault lacks its finding");
	for (unsigned int mlid = MIN_MLID; mlid <= top; mlid++) {
		struct mtree tree = mtree_build(set, mlid);

		for_each_branch(b, &tree) {
			for_each_fault(i, b->faults) {
				const struct port *p = mtree_fault_port(b, i);

				if (!findings[i])
					findings[i] = finding_add(all, f, faults[i].severity,
								  faults[i].kind,
								  "a multicast tree %s",
								  faults[i].text);
				finding_item(findings[i], p->node, p, "group 0x%04x: %s", mlid,
					     mtree_fault_str(b, i));
			}
		}
		free(tree.branches);
	}
}

static void check_complete(struct findings *all, const struct live *live)
{
	struct finding *finding;

	if (live->error) {
		finding_add(all, live->fabric, SEV_UNKNOWN, "routing_incomplete",
			    "routing was not checked: %s", live->error);
	} else if (live->failures) {
		finding = finding_add(all, live->fabric, SEV_UNKNOWN, "routing_incomplete",
				      "the routing check is incomplete: %s could not be read",
				      count_str(live->failures, "device"));
		for_each_fabric_port(p, live->fabric)
			if (live_failure(live, p))
				finding_item(finding, p->node, p, "%s: %s", end_port_str(p),
					     smp_result_text(live_failure(live, p)));
	}
}

void check_routing(struct check *c)
{
	struct findings *all = c->findings;
	struct fabric *f = c->fabric;
	struct live live;

	if (live_open(&live, f)) {
		struct fdbs *set = fdbs_new(f);

		check_sms(all, &live);
		fdb_read_info(&live, set->fdb, set->count);
		fdb_read_unicast(&live, set->fdb, set->count, 1, MAX_UNICAST_LID);
		fdb_read_multicast(&live, set->fdb, set->count, MIN_MLID, MAX_MLID);
		fdb_confirm_inactive(&live, set->fdb, set->count);
		check_unicast(all, set);
		check_multicast(all, set);
		fdbs_free(set);
	}
	check_complete(all, &live);
	live_close(&live);
}
