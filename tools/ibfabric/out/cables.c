// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/errors.h"
#include "model/lookup.h"
#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "out/cable.h"
#include "out/cables.h"
#include "out/common.h"
#include "out/print.h"
#include "out/table.h"
#include "util/sheet.h"

#define REPAIR_NEWS_MS (7 * DAY_MS)

/* NAN if it is not offered. */
static double lowest(const struct gauge *g)
{
	double value = NAN;

	for (unsigned int i = 0; i < g->count; i++)
		value = fmin(value, g->value[i]);
	return value;
}

static double error_count(const struct cable_end *e)
{
	struct port_errors errors;
	double sum = 0;

	if (!e->port || !e->port->counters)
		return NAN;
	errors = port_errors(e->port, NULL);
	for_each_counter(c)
		sum += errors.value[c];
	return sum;
}

static const char *figure_str(double value, int decimals)
{
	return isnan(value) ? NULL : strf("%.*f", decimals, value);
}

static void add_note(char **notes, const struct cable_end *e, const char *note)
{
	char *old = *notes;

	if (!note)
		return;
	*notes = xasprintf("%s%s%s%s%s", old ?: "", old ? "; " : "",
			   e ? short_name_str(e->port->node->type, e->port->node->name) : "",
			   e ? ": " : "", note);
	free(old);
}

static const char *notes_str(const struct cable *c)
{
	const struct port *p = c->end[0].port;
	struct slowness slow = link_slowness(p);
	char *notes = NULL;

	add_note(&notes, NULL, p->muted ? "muted" : NULL);
	add_note(&notes, NULL, slow.cause ? slowness_str(p, &slow) : NULL);
	for_each_end(e, c) {
		for (enum concern k = 0; k < NUM_CONCERNS; k++)
			add_note(&notes, e, end_concern_str(e, k));
		add_note(&notes, e, port_linked(p) ? NULL : e->status);
		add_note(&notes, e, e->unread ? "not read" : NULL);
		if (age_ms(e->log.replaced_ms) < REPAIR_NEWS_MS)
			add_note(&notes, e, replaced_str(e));
	}
	return short_lived(notes);
}

static const char *serial_text(const struct cable_end *e)
{
	if (*e->module.serial)
		return e->module.serial;
	return e->module.kind == MODULE_NONE ? "unplugged" : lack_text(e);
}

static void print_serials(const struct cable *c)
{
	const struct cable_end *near = &c->end[0], *far = &c->end[1];

	if (!*near->module.serial && *far->module.serial && near->module.kind != MODULE_NONE)
		near = far;
	print_cell("PART", near->module.part);
	print_cell("SERIAL", serial_text(near));
	if (*far->module.serial && strcmp(near->module.serial, far->module.serial))
		print_cell("SERIAL", strf(", %s", far->module.serial));
}

static void print_bers(const struct cable *c)
{
	static const char * const columns[] = { "RAW BER", "EFFECTIVE", "SYMBOL" };
	const struct cable_end *e = cable_worse_end(c, BER_RAW);

	if (!e->total.bits) {
		print_cell("RAW BER", port_linked(e->port) ? lack_text(e) : NULL);
		return;
	}
	print_cell("OVER", duration_str(cable_end_errors(e).span_ms));
	for (enum ber_kind k = 0; k < NUM_BERS; k++) {
		e = cable_worse_end(c, k);
		print_cell(columns[k], e->total.bits ? end_ber_str(e, k) : "not offered");
	}
}

static void print_row(const struct cable *c)
{
	const struct module *near = &c->end[0].module, *far = &c->end[1].module;
	const struct port *p = c->end[0].port;
	struct rate rate = link_rate(p);
	double errors = error_count(&c->end[0]), far_errors = error_count(&c->end[1]);
	double hotter = fmax(lowest(&near->temperature), lowest(&far->temperature));
	bool worsening = cable_log_has(&c->end[0].log, CONCERN_WORSENING) ||
			 cable_log_has(&c->end[1].log, CONCERN_WORSENING);

	row_begin();
	print_port("node", "NODE", p);
	print_port("peer", "PEER", c->end[1].port);
	print_cell("RATE", port_linked(p) ? rate_str(rate.width, rate.speed) :
					    state_name(link_state(p)));
	print_serials(c);
	print_bers(c);
	print_cell("TEMP", figure_str(hotter, 0));
	print_cell("RX DBM", figure_str(fmin(lowest(&near->rx), lowest(&far->rx)), 1));
	print_cell("ERRORS", figure_str(fmax(errors + far_errors, fmax(errors, far_errors)), 0));
	print_cell("OUTAGES", strf("%u", link_down_count(p)));
	print_cell("NOTE", notes_str(c));
	row_end(cable_at_fault(c) || link_broken(p) ? RED :
		worsening || link_slowness(p).cause == SLOW_DEGRADED ? YELLOW : PLAIN);
}

void print_cable_table(const struct cables *all)
{
	table_begin("NODE", ">PORT", "PLACE", "PEER", ">PORT", "PLACE", "RATE", "PART", "SERIAL",
		    ">RAW BER", ">EFFECTIVE", ">SYMBOL", ">OVER", ">TEMP", ">RX DBM", ">ERRORS",
		    ">OUTAGES", "NOTE", NULL);
	for_each_cable(c, all)
		print_row(c);
	table_print();
	if (!all->count)
		remark("No cables.");
}

static void put_text_cell(const char *text)
{
	sheet_put(stdout, text ?: "");
	putchar(',');
}

static void put_number_cell(const char *format, double value)
{
	if (!isnan(value))
		printf(format, value);
	putchar(',');
}

/* As many as the next function writes. */
static const char * const end_headings[] = {
	"device", "port", "panel", "GUID", "vendor", "part", "serial", "type", "length m",
	"temperature C", "lowest Rx dBm", "lowest Tx dBm", "raw BER", "effective BER",
	"symbol BER", "BER bits", "errors", "last down",
};

static void put_end_cells(const struct cable_end *e)
{
	const struct module *m = &e->module;

	if (!e->port) {
		for (size_t i = 0; i < ARRAY_SIZE(end_headings); i++)
			putchar(',');
		return;
	}
	put_text_cell(e->port->node->name);
	put_number_cell("%.0f", e->port->num);
	put_text_cell(panel_label_str(e->port) ?: port_place(e->port));
	put_text_cell(guid_str(e->port->node->guid));
	put_text_cell(m->vendor);
	put_text_cell(m->part);
	put_text_cell(serial_text(e));
	put_text_cell(module_kind_name(m->kind));
	put_number_cell("%g", m->length_dm ? m->length_dm / 10.0 : NAN);
	put_number_cell("%.1f", lowest(&m->temperature));
	put_number_cell("%.1f", lowest(&m->rx));
	put_number_cell("%.1f", lowest(&m->tx));
	for (enum ber_kind k = 0; k < NUM_BERS; k++)
		put_number_cell("%.2g", cable_end_ber(e, k));
	put_number_cell("%.3g", e->total.bits ? (double)cable_end_errors(e).bits : NAN);
	put_number_cell("%.0f", error_count(e));
	put_text_cell(e->last_down);
}

void print_cable_sheet(const struct cables *all)
{
	for (unsigned int end = 0; end < 2; end++) {
		for (size_t i = 0; i < ARRAY_SIZE(end_headings); i++)
			printf("%s %s,", end ? "To" : "From", end_headings[i]);
	}
	puts("State,Rate,FEC,Outages,Note");
	for_each_cable(c, all) {
		const struct port *p = c->end[0].port;
		struct rate rate = link_rate(p);

		put_end_cells(&c->end[0]);
		put_end_cells(&c->end[1]);
		put_text_cell(state_name(link_state(p)));
		printf("%s,", port_linked(p) && data_rate(rate.width, rate.speed) ?
			      rate_str(rate.width, rate.speed) : "");
		put_text_cell(cable_fec_str(c));
		put_number_cell("%.0f", link_down_count(p));
		sheet_put(stdout, notes_str(c) ?: "");
		putchar('\n');
	}
}
