// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "model/names.h"
#include "model/roster.h"
#include "out/plan.h"
#include "util/sheet.h"

/* Of two switches, the first by name, so that replacing one changes no row. */
static bool starts_row(const struct port *p)
{
	if (!port_linked(p) || node_is_aggregation(p->node) || node_is_aggregation(p->peer->node))
		return false;
	if (node_is_switch(p->node) != node_is_switch(p->peer->node))
		return node_is_switch(p->node);
	return port_cmp(p, p->peer) <= 0;
}

static int by_name(const void *a, const void *b)
{
	return port_cmp(*(const struct port * const *)a, *(const struct port * const *)b);
}

/* By number: a spreadsheet would take the label 10/1 for a date. */
static void print_end_cells(const struct roster *roster, const struct port *p)
{
	sheet_put(stdout, roster_name_str(roster, p->node));
	printf(",%u,", p->num);
}

void topology_print_plan(const struct fabric *f)
{
	struct roster roster = roster_new(f);
	const struct port **cables = NULL;
	size_t count = 0;

	for_each_fabric_port(p, f) {
		if (starts_row(p))
			*array_push(cables, count) = p;
	}
	sort(cables, count, sizeof(*cables), by_name);
	puts("From device,From port,To device,To port,Rate");
	for (size_t i = 0; i < count; i++) {
		struct rate rate = link_rate(cables[i]);

		print_end_cells(&roster, cables[i]);
		print_end_cells(&roster, cables[i]->peer);
		puts(data_rate(rate.width, rate.speed) ? rate_str(rate.width, rate.speed) : "");
	}
	free(cables);
	roster_free(&roster);
}
