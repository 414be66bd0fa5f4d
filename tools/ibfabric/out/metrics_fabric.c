// SPDX-License-Identifier: GPL-2.0
/* The families of whole fabrics, and of the monitor itself. */
#include <stddef.h>

#include "check/unseen.h"
#include "model/names.h"
#include "out/metrics.h"
#include "out/prometheus.h"

static void fabric_sample(const struct fabric *f, const char *labels, u64 value)
{
	sample_end(put_text(sample_begin(), strf("fabric=\"%s\"%s", f->name, labels)), value);
}

static void write_sizes(struct fabric *list)
{
	family("fabric_nodes", "Reachable nodes.");
	for_each_fabric(f, list) {
		fabric_sample(f, ",type=\"switch\"", f->switch_count);
		fabric_sample(f, ",type=\"ca\"", f->ca_count);
		fabric_sample(f, ",type=\"router\"", f->router_count);
	}

	family("fabric_links", "Links between reachable nodes.");
	for_each_fabric(f, list)
		fabric_sample(f, "", f->link_count);
}

static void write_unseen(struct fabric *list)
{
	family("fabric_unseen", "Present while 'ibfabric check' has this kind of gap in its view.");
	for_each_fabric(f, list) {
		for_each_unseen(u) {
			size_t count = unseen_count(u, f);

			if (count)
				fabric_sample(f, strf(",kind=\"%s\"", u->kind), count);
		}
	}
}

static void write_status(struct fabric *list)
{
	family("fabric_info", "The local port that watches the fabric.");
	for_each_fabric(f, list) {
		char *p = put_text(sample_begin(), strf("fabric=\"%s\",ibdev=\"", f->name));

		p = put_escaped(p, clean_str(f->ibdev));
		sample_end(put_text(p, strf("\",ibport=\"%u\"", f->ibport)), 1);
	}

	family("fabric_status", "1 for the status that holds.");
	for_each_fabric(f, list) {
		for (unsigned int s = 0; s < num_statuses; s++)
			fabric_sample(f, strf(",status=\"%s\"", status_name(s)), f->status == s);
	}

	family("fabric_traps_active", "Whether the subnet administrator reports link changes.");
	for_each_fabric(f, list)
		fabric_sample(f, "", f->traps == IB_FABRIC_TRAPS_ACTIVE);

	family("fabric_passes_total", "Completed sweeps and counter rounds.");
	for_each_fabric(f, list) {
		fabric_sample(f, ",pass=\"sweep\"", f->sweep.generation);
		fabric_sample(f, ",pass=\"counters\"", f->round.generation);
	}
}

static void write_mads(struct fabric *list, size_t offset, const char *name, const char *help)
{
	family(strf("fabric_mads_%s_total", name), help);
	for_each_fabric(f, list) {
		fabric_sample(f, ",class=\"smp\"", *(u64 *)((char *)&f->smp + offset));
		fabric_sample(f, ",class=\"pma\"", *(u64 *)((char *)&f->pma + offset));
	}
}

/* infiniband_exporter's name for a kind of pass. It stands for all fabrics. */
struct collector {
	const char *name;
	u64 time_ms, duration_us;
	struct pma_failures failures;
};

/* Keep the worst, so that one fabric that stalls is seen. */
static void add_pass(struct collector *c, const struct pass *pass)
{
	if (pass->time_ms && (!c->time_ms || pass->time_ms < c->time_ms))
		c->time_ms = pass->time_ms;
	c->duration_us = MAX(c->duration_us, pass->duration_us);
}

static char *collector_sample(const struct collector *c)
{
	return put_text(sample_begin(), strf("collector=\"%s-runonce\"", c->name));
}

static void write_collectors(struct fabric *list, const struct pma_failures failures[2])
{
	struct collector all[] = {
		{ .name = "ibnetdiscover" },
		{ .name = "hca", .failures = failures[0] },
		{ .name = "switch", .failures = failures[1] },
	};
	struct collector *end = all + ARRAY_SIZE(all);

	for_each_fabric(f, list) {
		add_pass(&all[0], &f->sweep);
		add_pass(&all[1], &f->round);
		add_pass(&all[2], &f->round);
		if (f->status == IB_FABRIC_STATUS_OFFLINE)
			continue;
		all[0].failures.errors += f->sweep.failures - f->sweep.timeouts;
		all[0].failures.timeouts += f->sweep.timeouts;
	}

	family("exporter_collect_errors", "Devices or ports that gave a bad answer.");
	for (struct collector *c = all; c < end; c++)
		sample_end(collector_sample(c), c->failures.errors);

	family("exporter_collect_timeouts", "Devices or ports that gave no answer.");
	for (struct collector *c = all; c < end; c++)
		sample_end(collector_sample(c), c->failures.timeouts);

	family("exporter_collector_duration_seconds", "How long the last pass took.");
	for (struct collector *c = all; c < end; c++) {
		if (c->time_ms)
			sample_end_scaled(collector_sample(c), c->duration_us, 6);
	}

	family("exporter_last_execution", "When the last pass ended, in Unix seconds.");
	for (struct collector *c = all; c < end; c++) {
		if (c->time_ms)
			sample_end(collector_sample(c), c->time_ms / 1000);
	}
}

void metrics_fabrics(struct fabric *list, const struct pma_failures failures[2])
{
	write_unseen(list);
	/* A topology file has no monitor to tell of. */
	if (list->file)
		return;

	write_status(list);
	write_sizes(list);
	write_mads(list, offsetof(struct mad_totals, sent), "sent", "MADs sent, retries included.");
	write_mads(list, offsetof(struct mad_totals, retried), "retried", "MADs sent again.");
	write_mads(list, offsetof(struct mad_totals, timed_out), "timed_out",
		   "Queries that ran out of retries.");
	write_mads(list, offsetof(struct mad_totals, refused), "refused",
		   "Replies with a bad status or form.");
	write_collectors(list, failures);
}
