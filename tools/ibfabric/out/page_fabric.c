// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "check/unseen.h"
#include "model/cable_log.h"
#include "model/errors.h"
#include "model/flow.h"
#include "model/hosts.h"
#include "model/names.h"
#include "model/panel.h"
#include "model/place.h"
#include "model/timeline.h"
#include "out/common.h"
#include "out/links.h"
#include "out/page_fabric.h"
#include "out/picture.h"
#include "out/print.h"

/* A step of a timeline is four bytes; page/plot.js has the same numbers. */
enum { TRACK_LOAD, TRACK_PEAK, TRACK_WAIT, TRACK_ERRORS, NUM_TRACKS };

#define CODE_UNKNOWN		255
#define CODES_PER_PERCENT	2
#define CODES_PER_DOUBLING	7

static void print_text_if(const char *key, const char *text)
{
	if (text)
		print_str(key, NULL, text);
}

static void print_flag(const char *key, bool set)
{
	if (set)
		print_bool(key, true);
}

static void print_measure(const char *key, double value)
{
	if (value >= 0)
		print_real(key, value);
}

static u8 code_if(bool known, double code)
{
	return known ? MIN(lround(code), CODE_UNKNOWN - 1) : CODE_UNKNOWN;
}

static double logarithm(double count)
{
	return CODES_PER_DOUBLING * log2(1 + count);
}

/* A peak or an error tells at once; that all was quiet takes half of the step. */
static void encode_step(u8 *code, const struct port *p, const struct step *step)
{
	bool load_known = step->known[MEASURE_SHARE] >= 0.5;
	bool wait_known = step->known[MEASURE_WAIT] >= 0.5;
	/* The far end can tell the load, so it is the wait that shows that this one was read. */
	bool has_no_wait = p->traffic->wait_saturated ||
			   (p->counters && !port_has_counter(p, IB_FABRIC_COUNTER_XMIT_WAIT));
	double mean = load_known ? step->share_sum / step->known[MEASURE_SHARE] : 0;

	code[TRACK_LOAD] = code_if(load_known, CODES_PER_PERCENT * mean);
	code[TRACK_PEAK] = code_if(load_known || step->peak[MEASURE_SHARE],
				   CODES_PER_PERCENT * step->peak[MEASURE_SHARE]);
	code[TRACK_WAIT] = code_if(wait_known || step->peak[MEASURE_WAIT],
				   logarithm(step->peak[MEASURE_WAIT]));
	code[TRACK_ERRORS] = code_if(step->errors || wait_known || (load_known && has_no_wait),
				     logarithm(step->errors));
}

/* With no padding. */
static const char *base64_str(const u8 *bytes, size_t count)
{
	const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *text = xcalloc(howmany(8 * count, 6) + 1, 1);

	for (size_t bit = 0; bit < 8 * count; bit += 6) {
		size_t at = bit / 8;
		unsigned int two = bytes[at] << 8 | (at + 1 < count ? bytes[at + 1] : 0);

		text[bit / 6] = digits[two >> (10 - bit % 8) & 63];
	}
	return short_lived(text);
}

static void print_timeline(const struct port *p)
{
	size_t count = p->node->fabric->history.timeline->count;
	u8 *codes = xcalloc(count, NUM_TRACKS);

	for (size_t i = 0; i < count; i++)
		encode_step(codes + i * NUM_TRACKS, p, timeline_step(p, i));
	print_str("steps", NULL, base64_str(codes, count * NUM_TRACKS));
	free(codes);
}

static void print_cable(const struct cable_log *log)
{
	struct bit_errors errors = cable_log_present(log);

	if (!errors.bits)
		errors = log->total;
	open_object("cable");
	print_u64("read_ms", NULL, log->read_ms);
	print_text_if("serial", known_str(log->serial));
	print_text_if("raw_ber", errors.bits ? ber_str(&errors, BER_RAW) : NULL);
	print_text_if("symbol_ber", errors.bits ? ber_str(&errors, BER_SYMBOL) : NULL);
	close_object();
}

static void print_errors(const struct port *p)
{
	struct port_errors errors = port_errors(p, NULL);

	open_object("errors");
	for_each_counter(c) {
		if (errors.value[c])
			print_u64(counter_name(c), NULL, errors.value[c]);
	}
	close_object();
}

static const char *label_str(const struct port *p)
{
	const struct board *b = node_board(p->node);

	return b && board_panel_port(b, p->num) ? strf("%u", board_panel_port(b, p->num)) :
						  panel_label_str(p);
}

static void print_link_end(const struct port *p, const struct fabric *past)
{
	const struct port *recorded = past ? fabric_port(past, p->node->guid, p->num) : NULL;

	open_object(NULL);
	print_u64("node", NULL, node_index(p->node));
	print_u64("port", NULL, p->num);
	print_text_if("panel", label_str(p));
	if (port_linked(p) && fabric_watched(p->node->fabric)) {
		struct flow flow = port_flow(p);

		print_measure("load", flow.share);
		print_measure("wait", flow.wait);
		print_text_if("unread", pma_failure_text(p->pma_status));
		if (port_counters_fresh(p) && p->pma_status == IB_FABRIC_PMA_OK)
			print_errors(p);
	}
	if (p->cable_log)
		print_cable(p->cable_log);
	if (recorded && recorded->traffic)
		print_timeline(recorded);
	close_object();
}

/* Whatever --ignore says. */
static bool is_unseen(const struct port *p)
{
	for_each_unseen(u) {
		if (u->is && u->severity != SEV_OK && u->is(p))
			return true;
	}
	return port_up(p) && (!p->peer || pma_failure_text(p->pma_status));
}

/* Links; ports that may hide one; and where a lost node was before another took its cable. */
static bool has_row(const struct port *p)
{
	if (port_cabled(p))
		return port_leads(p);
	return p->num && (link_listed(p) || is_unseen(p) || (p->peer && !p->node->reachable));
}

static void print_link(const struct port *p, const struct fabric *past)
{
	const struct link_row row = { .port = p, .slow = link_slowness(p) };
	const struct port *far = port_cabled(p) ? p->peer : NULL;
	struct rate rate = link_rate(p);

	open_object(NULL);
	print_str("state", NULL, state_name(link_state(p)));
	if (data_rate(rate.width, rate.speed) && !link_broken(p)) {
		print_str("rate", NULL, rate_str(rate.width, rate.speed));
		print_real("bits", data_rate(rate.width, rate.speed));
	}
	print_flag("broken", link_broken(p));
	print_flag("slow", far && link_state(p) && link_health(p) == SLOW);
	print_flag("unseen", is_unseen(p) || (far && is_unseen(far)));
	print_flag("muted", p->muted);
	print_flag("backplane", link_on_backplane(p));
	print_text_if("note", link_note_str(&row));
	print_text_if("last_peer", p->peer && !far ? port_str(p->peer) : NULL);
	if (link_last_change(p))
		print_u64("changed_ms", NULL, link_last_change(p) * 1000);
	open_array("ends");
	print_link_end(p, past);
	if (far && far != p)
		print_link_end(far, past);
	close_array();
	close_object();
}

static void print_page_node(const struct node *n, const struct tiers *tiers,
			    const struct hosts *hosts)
{
	open_object(NULL);
	print_node_members(n);
	print_str("short", NULL, short_name_str(n->type, n->name));
	print_nonzero("tier", NULL, tier_of(tiers, n));
	print_text_if("host", host_of(hosts, n) ? host_of(hosts, n)->name :
			      host_misses(n) ? node_host_str(n) : NULL);
	print_text_if("place", node_place(n));
	print_text_if("firmware", known_str(n->fw_ver));
	print_nonzero("lid", NULL, node_lid(n));
	print_flag("aggregation", node_is_aggregation(n));
	print_flag("muted", n->muted);
	print_flag("lost", !n->reachable);
	if (!n->reachable && n->last_seen)
		print_u64("seen_ms", NULL, n->last_seen * 1000);
	close_object();
}

void print_page_fabric(const struct fabric *f, const struct fabric *past)
{
	struct tiers tiers = tiers_find(f);
	struct hosts hosts = hosts_find(f);

	open_object(NULL);
	print_str("name", NULL, f->name);
	print_text_if("dump", f->file ? clean_str(basename(f->file)) : NULL);
	print_text_if("observer", *f->ibdev ? strf("%s:%u", clean_str(f->ibdev), f->ibport) : NULL);
	print_nonzero("swept_ms", NULL, f->sweep.time_ms);
	print_flag("unwatched", !fabric_watched(f));
	print_flag("stale", pass_stale_ms(f, &f->sweep));
	if (past) {
		const struct timeline *t = past->history.timeline;

		open_object("timeline");
		print_u64("from_ms", NULL, t->from_ms);
		print_u64("to_ms", NULL, t->to_ms);
		print_u64("step_ms", NULL, t->step_ms);
		print_u64("count", NULL, t->count);
		close_object();
	}
	open_list("nodes");
	for_each_node(n, f)
		print_page_node(n, &tiers, &hosts);
	close_list();
	open_list("links");
	for_each_fabric_port(p, f) {
		if (has_row(p))
			print_link(p, past);
	}
	close_list();
	close_object();
	hosts_free(&hosts);
	tiers_free(&tiers);
}
