// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/cable.h"
#include "model/link.h"

static const struct port *far_end(const struct port *p)
{
	return port_cabled(p) && p->peer != p ? p->peer : NULL;
}

static bool is_selected(const struct port *p, const struct node_set *set)
{
	const struct port *far = far_end(p);

	if (!p->num || node_is_aggregation(p->node) || (far && node_is_aggregation(far->node)))
		return false;
	if (set->count)
		return far ? node_set_stands_for(set, p) : node_set_has(set, p);
	return far ? port_leads(p) : p->node->reachable;
}

struct cables cables_select(struct fabric *list, const struct node_set *set)
{
	struct node_set nodes = nodes_sorted(list);
	struct cables all = {};

	for (size_t i = 0; i < nodes.count; i++) {
		for_each_port(p, nodes.nodes[i]) {
			if (!is_selected(p, set))
				continue;
			*array_push(all.list, all.count) = (struct cable){
				.end = { { .port = p }, { .port = far_end(p) } },
				.named = set->count && (!node_is_switch(p->node) ||
							!node_set_has_whole(set, p->node)),
			};
		}
	}
	node_set_free(&nodes);
	return all;
}

static void cable_free(struct cable *c)
{
	for_each_end(e, c) {
		free(e->fec);
		free(e->status);
		free(e->last_down);
	}
}

void cables_free(struct cables *all)
{
	for_each_cable(c, all)
		cable_free(c);
	free(all->list);
}

bool cable_is_absent(const struct cable *c)
{
	const struct module *m = &c->end[0].module;

	return !c->named && !c->end[1].port && !port_up(c->end[0].port) &&
	       (m->kind == MODULE_NONE || (m->kind == MODULE_UNKNOWN && !*m->serial));
}

void cables_drop_absent(struct cables *all)
{
	size_t kept = 0;

	for_each_cable(c, all) {
		if (cable_is_absent(c))
			cable_free(c);
		else
			all->list[kept++] = *c;
	}
	all->count = kept;
}

static bool has_changed(const struct port *p, struct fabric *now)
{
	for_each_fabric(f, now) {
		const struct port *q = fabric_port(f, p->node->guid, p->num);

		if (q && f->index == p->node->fabric->index)
			return !port_linked(q) || link_last_change(q) != link_last_change(p);
	}
	return true;
}

void cables_discard_changed(struct cables *all, struct fabric *now)
{
	for_each_cable(c, all) {
		for_each_end(e, c) {
			if (!port_linked(e->port) || !has_changed(e->port, now))
				continue;
			e->unread = "its link changed meanwhile";
			e->total = (struct bit_errors){};
			e->module.rx.count = 0;
			e->module.tx.count = 0;
		}
	}
}

bool may_have_half_a_cable(const struct port *p)
{
	struct rate rate = link_rate(p);

	return port_linked(p) && rate.width <= IB_FABRIC_WIDTH_2X &&
	       (rate.speed == IB_FABRIC_SPEED_HDR || rate.speed == IB_FABRIC_SPEED_NDR);
}

static void drop_dark_half(struct gauge *g)
{
	if (g->count == 4 && fmax(g->value[2], g->value[3]) <= LEAST_LIVE_DBM)
		g->count = 2;
}

/* A half that is dark is no fault, unless this link has been seen to use it at this speed. */
static void drop_unused_lanes(struct cable_end *e)
{
	if (!may_have_half_a_cable(e->port) ||
	    (e->log.peer_guid == e->port->peer_guid && e->log.lanes > 2 &&
	     e->log.speed == link_rate(e->port).speed))
		return;
	drop_dark_half(&e->module.rx);
	drop_dark_half(&e->module.tx);
}

/* Since the last reading, if the counters have run on; or empty. */
static struct bit_errors gain_of(const struct cable_end *e)
{
	struct bit_errors gain;

	if (e->total.bits && e->log.total.bits && e->log.peer_guid == e->port->peer_guid &&
	    bit_errors_gain(&e->log.total, &e->total, &gain))
		return gain;
	return (struct bit_errors){};
}

/* What one end knows of a repair or a reset holds for the other too. */
void cable_update_logs(struct cable *c)
{
	bool replaced = false, interrupted = false;

	for_each_end(e, c) {
		if (e->has_module)
			replaced |= cable_log_add_serial(&e->log, e->module.serial);
		if (e->total.bits)
			interrupted |= !cable_log_continues(&e->log, e->port, &e->total);
	}
	for_each_end(e, c) {
		if (replaced)
			cable_log_forget(&e->log);
		drop_unused_lanes(e);
		if (e->has_module)
			cable_log_add_module(&e->log, e->port, &e->module);
		e->unjudged = interrupted ? gain_of(e) : (struct bit_errors){};
		if (interrupted)
			cable_log_interrupt(&e->log);
		if (!e->total.bits)
			continue;
		cable_log_add_errors(&e->log, e->port, &e->total);
		e->log.lacks_effective = e->stated_effective != 0;
	}
}

struct bit_errors cable_end_errors(const struct cable_end *e)
{
	if (e->unjudged.bits)
		return e->unjudged;
	return e->total.bits && e->log.recent.bits ? cable_log_present(&e->log) : e->total;
}

double cable_end_ber(const struct cable_end *e, enum ber_kind kind)
{
	struct bit_errors errors = cable_end_errors(e);

	if (!errors.bits)
		return NAN;
	return kind == BER_EFFECTIVE && e->stated_effective != 0 ? e->stated_effective :
								  ber_of(&errors, kind);
}

const struct cable_end *cable_worse_end(const struct cable *c, enum ber_kind kind)
{
	double near = cable_end_ber(&c->end[0], kind), far = cable_end_ber(&c->end[1], kind);

	return &c->end[far > near || (isnan(near) && !isnan(far))];
}

static enum concern worst_concern(const struct cable *c)
{
	enum concern concern = 0;

	while (concern < NUM_CONCERNS && !cable_log_has(&c->end[0].log, concern) &&
	       !cable_log_has(&c->end[1].log, concern))
		concern++;
	return concern;
}

bool cable_at_fault(const struct cable *c)
{
	return worst_concern(c) < CONCERN_WORSENING && !c->end[0].port->muted;
}

const char *cable_fec_str(const struct cable *c)
{
	const char *mode = c->end[0].fec ?: c->end[1].fec;

	for_each_end(e, c) {
		if (!mode && port_linked(e->port) && *e->port->fec_mode)
			mode = clean_str(e->port->fec_mode);
	}
	return mode;
}

/* Links that fell, then degraded ones, then those that work, then spare cables. */
static int state_rank(const struct cable *c)
{
	const struct port *p = c->end[0].port;

	if (port_linked(p))
		return link_slowness(p).cause == SLOW_DEGRADED ? 1 : 2;
	return c->end[1].port || port_up(p) ? 0 : 3;
}

static int higher_ber(const struct cable *a, const struct cable *b, enum ber_kind kind)
{
	double x = fmax(cable_end_ber(cable_worse_end(a, kind), kind), 0);
	double y = fmax(cable_end_ber(cable_worse_end(b, kind), kind), 0);

	return (x < y) - (x > y);
}

static int worst_first(const void *pa, const void *pb)
{
	const struct cable *a = pa, *b = pb;

	return cmp_u64(worst_concern(a), worst_concern(b)) ?: state_rank(a) - state_rank(b) ?:
	       higher_ber(a, b, BER_SYMBOL) ?: higher_ber(a, b, BER_EFFECTIVE) ?:
	       higher_ber(a, b, BER_RAW) ?:
	       cmp_u64(link_down_count(b->end[0].port), link_down_count(a->end[0].port)) ?:
	       port_cmp(a->end[0].port, b->end[0].port);
}

void cables_sort(struct cables *all)
{
	sort(all->list, all->count, sizeof(*all->list), worst_first);
}
