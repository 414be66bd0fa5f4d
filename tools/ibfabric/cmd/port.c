// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/lookup.h"
#include "out/port.h"
#include "source/load.h"

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load_around(LOAD_COUNTERS | LOAD_ROUTES, argc, argv);
	struct node_set set = nodes_select(list, argc, argv, TAKE_ALL);

	print_ports(&set);
	node_set_free(&set);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_port = {
	.name = "port",
	.args = "NODES[:PORT]",
	.summary = "show everything about a port, or about a node's ports",
	.help = "Show a port's state, peer, rate, FEC, addresses and counters, and the\n"
		"errors at both ends of its cable.\n\n"
		"Examples:\n"
		"  ibfabric port leaf3:17\n"
		"  ibfabric port gpu14               every port of a host, even a dead one\n"
		"  ibfabric port 0x0002c90300a1b2c3:1\n",
	.min_args = 1,
	.max_args = INT_MAX,
	.run = run,
};
