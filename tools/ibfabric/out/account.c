// SPDX-License-Identifier: GPL-2.0
#include "model/place.h"
#include "out/account.h"
#include "out/common.h"
#include "out/print.h"

#define MAX_UNREAD_SHOWN 10

static void print_unread(const struct live *live, FILE *out, size_t *seen)
{
	for_each_fabric_port(p, live->fabric) {
		enum smp_result failure = live_failure(live, p);

		if (!failure)
			continue;
		open_object(NULL);
		print_port_members(NULL, p);
		print_str("reason", NULL, smp_result_name(failure));
		if (!json_output && (*seen)++ < MAX_UNREAD_SHOWN)
			fprintf(out, "  %s: %s\n", end_port_str(p), smp_result_text(failure));
		close_object();
	}
}

void print_account(const struct live *lives, size_t count, FILE *out)
{
	size_t failures = 0, seen = 0;
	const char *error = NULL;

	for (size_t i = 0; i < count; i++) {
		failures += lives[i].failures;
		error = error ?: lives[i].error;
	}
	print_bool("complete", lives_complete(lives, count));
	print_str("error", NULL, error);
	if (!json_output && failures)
		fprintf(out, "Incomplete: %s could not be read.\n", count_str(failures, "device"));
	open_list("unread");
	for (size_t i = 0; i < count; i++)
		print_unread(&lives[i], out, &seen);
	close_list();
	if (seen > MAX_UNREAD_SHOWN)
		fprintf(out, "  and %zu more; --json lists all\n", seen - MAX_UNREAD_SHOWN);
}
