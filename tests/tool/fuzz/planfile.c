// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "model/plan_compare.h"
#include "source/planfile.h"
#include "source/topofile.h"

static struct fabric *small_fabric(void)
{
	static char text[] =
		"devid=0xd2f2\n"
		"Switch 65 \"S-0000000000000001\" # \"MF0;a:MQM9700/U1\"\n"
		"[1] \"H-0000000000000003\"[1] # 4xNDR\n"
		"[2] \"H-0000000000000004\"[2] # 2xNDR\n"
		"[3] \"S-0000000000000002\"[1] # 4xHDR\n"
		"[4] \"S-0000000000000002\"[2] # 4xHDR\n"
		"[5] \"S-0000000000000001\"[6] # 4xNDR\n"
		"Switch 8 \"S-0000000000000002\" # \"b\"\n"
		"Ca 1 \"H-0000000000000003\" # \"h mlx5_0\"\n"
		"Ca 2 \"H-0000000000000004\" # \"h mlx5_1\"\n";
	static struct fabric *f;
	char *error;

	if (!f)
		f = topofile_parse("fabric", text, strlen(text), &error);
	assert(f && f->link_count == 5);
	return f;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *columns = size % 4 ? NULL : size % 8 ? "1,2,3,4" : "device,port,device,port";
	char *text = text_of(data, size), *error;
	struct plan *plan = planfile_parse("input", columns, text, size, &error);
	struct mismatches found;

	free(text);
	if (error)
		check_error(error);
	if (!plan)
		return 0;
	found = plan_compare(plan, plan_locate(plan, small_fabric()));
	for (size_t i = 0; i < found.count; i++)
		assert_clean(mismatch_str(&found.list[i]));
	/* No cable that is lacking goes untold. */
	for_each_row(row, plan)
		assert(found.count || row_is_spare(row) || row_is_cabled(row));
	mismatches_free(&found);
	plans_free(plan);
	return 0;
}
