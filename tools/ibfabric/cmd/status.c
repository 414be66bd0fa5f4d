// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "out/status.h"
#include "source/load.h"

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *list = fabrics_load(LOAD_PORTS | LOAD_STARTING);
	int status = EXIT_SUCCESS;

	print_statuses(list);
	for_each_fabric(f, list) {
		if (!fabric_watched(f))
			status = EXIT_FAILURE;
	}
	fabrics_free(list);
	return status;
}

const struct command cmd_status = {
	.name = "status",
	.summary = "how large, how healthy and how fresh each fabric is (the default)",
	.help = "Show each fabric's size and health, the age of what is known about it, and\n"
		"whether traps are working. Exits with 1 if a fabric is offline or starting.\n\n"
		"Examples:\n"
		"  ibfabric\n"
		"  ibfabric status --json | jq -r '.fabrics[].status'\n",
	.run = run,
};
