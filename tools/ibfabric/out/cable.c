// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/names.h"
#include "model/place.h"
#include "out/cable.h"
#include "out/common.h"
#include "out/port.h"
#include "out/print.h"
#include "out/table.h"

#define LABEL_WIDTH	12
/* No run takes so long, so an older reading is not its own. */
#define OLD_READING_MS	(10 * MINUTE_MS)

const char *end_ber_str(const struct cable_end *e, enum ber_kind kind)
{
	struct bit_errors errors = cable_end_errors(e);

	if (kind != BER_EFFECTIVE || e->stated_effective == 0)
		return ber_str(&errors, kind);
	return isnan(e->stated_effective) ? "not offered" : ratio_str(e->stated_effective);
}

const char *end_concern_str(const struct cable_end *e, enum concern concern)
{
	u64 age = concern_age_ms(&e->log, concern);

	if (!cable_log_has(&e->log, concern))
		return NULL;
	return strf("%s%s", concern_str(&e->log, concern),
		    age < OLD_READING_MS ? "" : strf("; read %s ago", duration_str(age)));
}

const char *replaced_str(const struct cable_end *e)
{
	if (!e->log.replaced_ms)
		return NULL;
	return strf("replaced by %s; it was %s", time_str(e->log.replaced_ms / 1000),
		    e->log.old_serial);
}

/* Null in JSON if it is empty. */
static void print_word(const char *key, const char *column, const char *before, const char *text)
{
	bool known = text && *text;

	print_cell(column, known ? before : NULL);
	print_str(key, column, known ? text : NULL);
}

static void print_module(const struct cable_end *e)
{
	const struct module *m = &e->module;

	if (!e->has_module) {
		print_null("module");
		print_cell("cable", lack_text(e));
		return;
	}
	open_object("module");
	print_str("type", m->kind == MODULE_NONE ? "cable" : "type", module_kind_name(m->kind));
	if (m->kind == MODULE_UNKNOWN)
		print_cell("type", "not offered");
	print_word("form", "type", ", ", m->form);
	print_real("length_m", m->length_dm ? m->length_dm / 10.0 : NAN);
	print_cell("type", m->length_dm ? strf(", %g m", m->length_dm / 10.0) : NULL);
	print_known("wavelength_nm", NULL, m->wavelength_nm, m->wavelength_nm);
	print_cell("type", m->wavelength_nm ? strf(", %u nm", m->wavelength_nm) : NULL);
	print_word("vendor", "cable", NULL, m->vendor);
	print_word("part", "cable", " ", m->part);
	print_word("revision", "cable", ", revision ", m->revision);
	print_word("firmware", "cable", ", firmware ", m->firmware);
	print_word("serial", "serial", NULL, m->serial);
	close_object();
}

static void print_serials(const struct cable_end *e)
{
	const struct cable_log *log = &e->log;

	print_str("last_serial", NULL, *log->serial ? log->serial : NULL);
	if (!*e->module.serial && *log->serial)
		print_cell("serial", strf("last seen: %s", log->serial));
	else if (!*e->module.serial && e->has_module && e->module.kind != MODULE_NONE)
		print_cell("serial", "not offered");
	print_nonzero("replaced", NULL, log->replaced_ms / 1000);
	print_str("old_serial", NULL, log->replaced_ms ? log->old_serial : NULL);
	print_cell("-replaced", replaced_str(e));
}

static void print_gauge(const char *key, const char *label, const struct cable_end *e,
			const struct gauge *g, const char *unit)
{
	enum module_kind kind = e->module.kind;

	if (!g->count) {
		print_null(key);
		if (kind != MODULE_NONE && kind != MODULE_PASSIVE_COPPER && e->has_module)
			print_cell(label, lack_text(e));
		return;
	}
	open_object(key);
	open_array("values");
	for (unsigned int i = 0; i < g->count; i++) {
		print_real(NULL, g->value[i]);
		print_cell(label, strf("%.1f ", g->value[i]));
	}
	close_array();
	print_real("low", gauge_has_limits(g) ? g->low : NAN);
	print_real("high", gauge_has_limits(g) ? g->high : NAN);
	print_cell(label, gauge_has_limits(g) ?
			  strf("%s (limits %.1f to %.1f)", unit, g->low, g->high) :
			  strf("%s (limits not offered)", unit));
	close_object();
}

static const char *span_str(const struct bit_errors *errors, bool recent)
{
	if (recent)
		return strf("in the last %s", duration_str(errors->span_ms));
	return strf("in the %s since the counters were cleared", duration_str(errors->span_ms));
}

static void print_ber(const struct cable_end *e)
{
	struct bit_errors errors = cable_end_errors(e);
	bool recent = e->log.recent.bits || e->unjudged.bits;

	if (!errors.bits) {
		print_null("ber");
		print_cell("BER", port_linked(e->port) ? lack_text(e) : NULL);
		return;
	}
	open_object("ber");
	for (enum ber_kind k = 0; k < NUM_BERS; k++) {
		print_real(ber_kind_name(k), cable_end_ber(e, k));
		print_cell("BER", strf("%s %s, ", ber_kind_name(k), end_ber_str(e, k)));
	}
	print_u64("bits", NULL, errors.bits);
	print_number("span_ms", "BER", errors.span_ms, "%s", span_str(&errors, recent));
	print_cell("BER", e->unjudged.bits ? "; interrupted, so not judged" : NULL);
	print_bool("from_differences", recent);
	close_object();
	if (recent)
		print_cell("-total", strf("raw %s, symbol %s, %s", ber_str(&e->total, BER_RAW),
					  ber_str(&e->total, BER_SYMBOL),
					  span_str(&e->total, false)));
}

static void print_concerns(const struct cable_end *e)
{
	const char *gap = "";

	open_array("findings");
	for (enum concern c = 0; c < NUM_CONCERNS; c++) {
		const char *text = end_concern_str(e, c);

		if (!text)
			continue;
		open_object(NULL);
		print_str("kind", NULL, concern_name(c));
		print_str("text", NULL, text);
		close_object();
		print_cell("finding", gap);
		print_cell("finding", colour_str(c == CONCERN_WORSENING ? YELLOW : RED, text));
		gap = "; ";
	}
	close_array();
}

static void print_cable_end(const char *key, const struct cable_end *e)
{
	const struct port *p = e->port;

	if (!p) {
		print_null(key);
		return;
	}
	table_begin("finding", "unread", "cable", "serial", "-replaced", "type", "temperature",
		    "Rx power", "Tx power", "BER", "-total", "errors", "status", "last down", NULL);
	print_text("%s, %s " GUID_FMT "\n", port_str(p), node_type_name(p->node->type),
		   p->node->guid);
	open_object(key);
	print_port_members(NULL, p);
	print_str("unread", "unread", e->unread);
	print_module(e);
	print_serials(e);
	print_gauge("temperature_c", "temperature", e, &e->module.temperature, "C");
	print_gauge("rx_power_dbm", "Rx power", e, &e->module.rx, "dBm");
	print_gauge("tx_power_dbm", "Tx power", e, &e->module.tx, "dBm");
	print_ber(e);
	print_end_errors("errors", "errors", p);
	print_str("status", "status", e->status);
	if (!e->status && !port_linked(p))
		print_cell("status", lack_text(e));
	print_str("last_down", NULL, e->last_down);
	print_cell("last down", e->last_down ?: lack_text(e));
	print_concerns(e);
	close_object();
	table_print_form(LABEL_WIDTH);
}

static void print_ticket(const struct cable *c)
{
	const struct port *p = c->end[0].port;
	struct slowness slow = link_slowness(p);
	struct rate rate = link_rate(p);

	table_begin("state", "rate", "-slow", "FEC", "outages", NULL);
	print_text("%s\n", colour_str(BOLD, c->end[1].port ? link_str(p) : port_str(p)));
	open_object(NULL);
	print_str("fabric", NULL, p->node->fabric->name);
	print_link_members(p, &slow);
	print_cell("state", colour_str(link_broken(p) ? RED : PLAIN, state_name(link_state(p))));
	if (link_last_change(p))
		print_cell("state", strf(" since %s", since_str(link_last_change(p))));
	print_cell("state", p->muted ? ", muted" : NULL);
	print_str("fec", NULL, cable_fec_str(c));
	if (port_linked(p)) {
		print_cell("rate", rate_str(rate.width, rate.speed));
		print_cell("FEC", cable_fec_str(c) ?: lack_text(&c->end[0]));
	}
	if (slow.cause)
		print_cell("-slow", colour_str(YELLOW, slowness_str(p, &slow)));
	print_cell("outages", strf("%u", link_down_count(p)));
	table_print_form(LABEL_WIDTH);
	print_cable_end("node", &c->end[0]);
	print_cable_end("peer", &c->end[1]);
	close_object();
}

void print_tickets(const struct cables *all)
{
	open_list("cables");
	for_each_cable(c, all) {
		print_text("%s", c == all->list ? "" : "\n");
		print_ticket(c);
	}
	close_list();
	if (!all->count)
		remark("No cables.");
}
