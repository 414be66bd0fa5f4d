// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "out/firmware.h"
#include "source/load.h"

static bool all_names;

static void option(int val, const char *arg)
{
	if (val == 'a')
		all_names = true;
	else
		live_option(val, arg);
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	struct node_set set = argc ? nodes_select(list, argc, argv, TAKE_ALL) : nodes_sorted(list);
	struct node_set all = nodes_sorted(list);
	struct firmware_groups groups = firmware_group(&all, argc ? &set : NULL);
	size_t count = 0, num_lives = 0;
	struct vitals *switches = NULL;
	struct live *lives = NULL;
	int status;

	for (size_t i = 0; i < set.count; i++) {
		if (node_is_switch(set.nodes[i]) && set.nodes[i]->reachable && !load_opts.from)
			array_push(switches, count)->node = set.nodes[i];
	}
	if (count)
		lives = lives_open(list, &set, &num_lives);
	for (size_t i = 0; i < num_lives; i++)
		vitals_read(&lives[i], switches, count);
	print_firmware(&groups, all_names);
	print_vitals(switches, count);
	status = lives_finish(lives, num_lives, false, stdout);

	free(lives);
	free(switches);
	firmware_groups_free(&groups);
	node_set_free(&all);
	node_set_free(&set);
	fabrics_free(list);
	return status;
}

const struct command cmd_firmware = {
	.name = "firmware",
	.args = "[--all] [NODES]",
	.summary = "firmware versions by PSID; switches' uptime and heat",
	.help = "Count the versions that each PSID has, and name the nodes that differ from most.\n"
		"Then ask NVIDIA's switches for their uptime and temperature. That part needs the\n"
		"umad device: as a rule, root. The exit status is 2 for an incomplete answer.\n\n"
		"Options:\n"
		"  -a, --all          name every node\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  sudo ibfabric firmware\n"
		"  ibfabric firmware --all 'gpu[01-32]'\n",
	.options = (const struct option[]) {
		{ "all", no_argument, NULL, 'a' },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = INT_MAX,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.snapshot = true,
	.run = run,
};
