// SPDX-License-Identifier: GPL-2.0
/*
 * Rates for each host and switch. They are gauges, summed from the rates of the ports: a sum
 * of counters would fall when one port is reset or left out, and rate() would make a burst of it.
 */
#include "model/error_log.h"
#include "model/flow.h"
#include "model/hosts.h"
#include "out/metrics.h"
#include "out/metrics_labels.h"

enum { SENT, RECEIVED, WAIT, ERRORS, NUM_RATES };

static const struct {
	const char *name, *help;
} rate_table[NUM_RATES] = {
	[SENT] = { "transmit_bytes", "Sent by all its ports, in the last round." },
	[RECEIVED] = { "receive_bytes", "Received by all its ports, in the last round." },
	[WAIT] = { "transmit_wait", "Ticks in which its ports could not send, in the last round." },
	[ERRORS] = { "errors", "Of the counters that 'check' judges, in the last 5 minutes." },
};

/* A port, until those with the same labels are added up. */
struct sum {
	char *labels;
	double rate[NUM_RATES];		/* negative: not known */
};

/* Only the history knows what came between two runs. Without it, the last round stands in. */
static double error_rate(const struct port *p)
{
	const struct history *h = &p->node->fabric->history;
	double errors = 0;

	if (p->errors && p->errors->recent)
		return p->errors->recent * 1000 / RECENT_MS;
	if (!port_linked(p) || !port_gains_current(p))
		return -1;
	if (h->id && !h->trouble)
		return 0;
	for (size_t i = 0; i < NUM_LIMITS; i++)
		errors += gain_value(p->gains, limits[i].counter);
	return errors * 1e6 / p->gains->span_us;
}

static char *labels_new(const struct row *r)
{
	const struct node *n = r->port->node;
	char labels[MAX_LABELS], *p;

	if (r->is_switch)
		p = label_position(label_text(put_device(labels, r->guid), "name", n->name), r);
	else
		p = put_text(put_escaped(put_text(labels, "host=\""), node_host_str(n)), "\"");
	return must(strndup(labels, p - labels));
}

static struct sum port_sum(const struct row *r)
{
	struct sum sum = { labels_new(r), { -1, -1, -1, error_rate(r->port) } };

	if (port_linked(r->port)) {
		struct flow out = port_flow(r->port);

		sum.rate[SENT] = out.bits / 8;
		sum.rate[RECEIVED] = port_flow(r->port->peer).bits / 8;
		sum.rate[WAIT] = out.wait;
	}
	return sum;
}

static int by_labels(const void *a, const void *b)
{
	return strcmp(((const struct sum *)a)->labels, ((const struct sum *)b)->labels);
}

/* Returns how many are left. */
static size_t add_up(struct sum *sums, size_t count)
{
	size_t left = 0;

	sort(sums, count, sizeof(*sums), by_labels);
	for (const struct sum *next = sums; count--; next++) {
		struct sum *sum = left ? &sums[left - 1] : NULL;

		if (!sum || by_labels(sum, next)) {
			sums[left++] = *next;
			continue;
		}
		for (int i = 0; i < NUM_RATES; i++) {
			if (next->rate[i] >= 0)
				sum->rate[i] = MAX(sum->rate[i], 0) + next->rate[i];
		}
		free(next->labels);
	}
	return left;
}

static void write_sums(const struct rows *ports, const char *kind)
{
	struct sum *sums = NULL;
	const struct row *r;
	size_t count = 0;

	STAILQ_FOREACH(r, ports, next_port) {
		if (node_watched(r->port->node) && (r->is_switch || node_in_host(r->port->node)))
			*array_push(sums, count) = port_sum(r);
	}
	count = add_up(sums, count);
	for (int i = 0; i < NUM_RATES; i++) {
		family(strf("%s_%s_per_second", kind, rate_table[i].name), rate_table[i].help);
		for (size_t j = 0; j < count; j++) {
			if (sums[j].rate[i] >= 0)
				sample_end_real(put_text(sample_begin(), sums[j].labels),
						sums[j].rate[i]);
		}
	}
	while (count)
		free(sums[--count].labels);
	free(sums);
}

void metrics_summary(const struct selection *s)
{
	write_sums(&s->ports[0], "host");
	write_sums(&s->ports[1], "switch");
}
