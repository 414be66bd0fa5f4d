// SPDX-License-Identifier: GPL-2.0
/* Links that are worth a look, though perhaps no finding. They are few, so every level has them. */
#include "model/cable_log.h"
#include "model/outages.h"
#include "out/metrics.h"
#include "out/metrics_labels.h"

#define BOUNCE_MS (15 * MINUTE_MS)

static void write_bounces(const struct selection *s, const struct fabric *f)
{
	u32 *bounces = fabric_bounces(f, BOUNCE_MS);
	const struct row *r;

	if (!bounces)
		return;
	STAILQ_FOREACH(r, &s->links, next_link) {
		if (r->port->node->fabric == f && bounces[port_index(r->port)])
			sample_end(put_link_end(sample_begin(), r->port),
				   bounces[port_index(r->port)]);
	}
	free(bounces);
}

static void write_ber(const struct port *port)
{
	const struct cable_log *log = port->cable_log;
	struct bit_errors errors = log->recent.bits ? cable_log_present(log) : log->rose_to;

	for (enum ber_kind kind = 0; errors.bits && kind < NUM_BERS; kind++) {
		if (kind == BER_EFFECTIVE && log->lacks_effective)
			continue;
		sample_end_real(label_text(put_link_end(sample_begin(), port), "kind",
					   ber_kind_name(kind)), ber_of(&errors, kind));
	}
}

void metrics_suspects(const struct selection *s)
{
	const struct row *r;

	family("link_bounced", "Present while it is active again: its outages in 15 minutes.");
	for_each_fabric(f, s->list)
		write_bounces(s, f);

	family("port_bit_error_ratio", "Of a cable with a finding, between its last readings.");
	for (int kind = 0; kind < 2; kind++) {
		STAILQ_FOREACH(r, &s->ports[kind], next_port) {
			if (r->port->cable_log && cable_log_has_any(r->port->cable_log) &&
			    port_linked(r->port))
				write_ber(r->port);
		}
	}
}
