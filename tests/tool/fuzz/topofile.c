// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "check/check.h"
#include "model/compare.h"
#include "model/locality.h"
#include "model/plan_compare.h"
#include "out/dot.h"
#include "out/picture.h"
#include "out/plan.h"
#include "out/topology.h"
#include "source/planfile.h"
#include "source/topofile.h"

/* What we print, we read back as the same fabric. */
static void round_trip(const struct fabric *f)
{
	FILE *real = stdout;
	struct fabric *again;
	char *text, *error;
	size_t len;

	stdout = must(open_memstream(&text, &len));
	topology_print_header(f);
	for_each_node(n, f)
		topology_print_node(n, NULL);
	fclose(stdout);
	stdout = real;
	again = topofile_parse("input", text, len, &error);
	assert(again && again->link_count == f->link_count && !compare(f, again).count);
	fabrics_free(again);
	free(text);
}

/* Whatever the nodes call themselves. */
static void round_trip_as_plan(struct fabric *f)
{
	struct mismatches found;
	FILE *real = stdout;
	struct plan *plan;
	char *text, *error;
	size_t len;

	stdout = must(open_memstream(&text, &len));
	topology_print_plan(f);
	fclose(stdout);
	stdout = real;
	plan = planfile_parse("input", NULL, text, len, &error);
	free(text);
	if (!plan) {
		assert(strstr(error, "no cable follows"));
		free(error);
		return;
	}
	found = plan_compare(plan, plan_locate(plan, f));
	assert(!found.count && !found.num_outside);
	mismatches_free(&found);
	plans_free(plan);
}

static void judge_design(struct fabric *f)
{
	struct design *d = design_find(f);
	struct locality l = locality_find(d);

	for (size_t i = 0; i < l.count; i++)
		assert(l.branches[i]->count && !strpbrk(l.branches[i]->name, " \t#=,[]\\"));
	locality_free(&l);
	design_free(d);
	findings_free(check_fabrics(f, &(struct check_options){ .design = true }));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = text_of(data, size), *error;
	struct fabric *f = topofile_parse("input", text, size, &error);

	free(text);
	if (!f) {
		check_error(error);
		return 0;
	}
	for_each_node(n, f)
		assert_clean(n->name);
	for_each_fabric_port(p, f)
		assert(!p->peer_guid || port_cabled(p));
	round_trip(f);
	round_trip_as_plan(f);
	judge_design(f);
	topology_print_dot(f, size % 2 ? DOT_HOSTS_ALL : DOT_HOSTS_FOLDED);
	fabrics_free(f);
	return 0;
}
