// SPDX-License-Identifier: GPL-2.0
#include "model/place.h"
#include "out/account.h"
#include "out/common.h"
#include "out/print.h"

#define MAX_UNREAD_SHOWN 10

void print_account(const struct live *live, FILE *out)
{
	bool text = !json_output && live->failures;
	size_t seen = 0;

	print_bool("complete", live_complete(live));
	print_str("error", NULL, live->error);
	if (text)
		fprintf(out, "Incomplete: %s could not be read.\n",
			count_str(live->failures, "device"));
	open_list("unread");
	for_each_fabric_port(p, live->fabric) {
		enum smp_result failure = live_failure(live, p);

		if (!failure)
			continue;
		open_object(NULL);
		print_port_members(NULL, p);
		print_str("reason", NULL, smp_result_name(failure));
		if (text && seen++ < MAX_UNREAD_SHOWN)
			fprintf(out, "  %s: %s\n", end_port_str(p), smp_result_text(failure));
		close_object();
	}
	close_list();
	if (seen > MAX_UNREAD_SHOWN)
		fprintf(out, "  and %zu more; --json lists all\n", seen - MAX_UNREAD_SHOWN);
}
