// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/live.h"
#include "live/pkeys.h"
#include "live/smp.h"
#include "model/lookup.h"
#include "out/pkeys.h"
#include "routing/fdb.h"
#include "source/load.h"

enum { OPT_PKEY = 256 };

static u64 only_pkey;

static struct smp_read *named_reads(struct fabric *f, int argc, char **argv, size_t *count)
{
	struct node_set set = nodes_select(f, argc, argv, TAKE_ALL);
	struct smp_read *reads = NULL;

	for (size_t i = 0; i < set.count; i++)
		for_each_port(p, set.nodes[i])
			if (node_set_has_whole(&set, p->node) ? p == smp_end_port(p) :
								node_set_has(&set, p))
				*array_push(reads, *count) = pkey_read(p);
	if (!*count)
		die("'%s' has no such port in this subnet", clean_str(argv[0]));
	node_set_free(&set);
	return reads;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_ROUTES);
	struct fabric *f = live_fabric(list, argc, argv);
	struct smp_read *reads = NULL;
	struct live live;
	size_t count = 0;
	int status;

	if (argc)
		reads = named_reads(f, argc, argv, &count);
	else
		for_each_fabric_port(p, f)
			if (port_is_end(p))
				*array_push(reads, count) = pkey_read(p);
	if (live_open(&live, f)) {
		live_read(&live, reads, count, "P_Key tables");
		(argc ? print_pkey_tables : print_partitions)(reads, count, only_pkey);
	}
	status = live_finish(&live, false, stdout);

	for (size_t i = 0; i < count; i++)
		free(reads[i].data);
	free(reads);
	fabrics_free(list);
	return status;
}

static void option(int val, const char *arg)
{
	if (val != OPT_PKEY)
		live_option(val, arg);
	else if (!parse_number(arg, UINT16_MAX, &only_pkey) || !(only_pkey & PKEY_BASE))
		die("'%s' is not a P_Key: 0x0001 to 0x7fff, with or without bit 0x8000",
		    clean_str(arg));
}

const struct command cmd_pkeys = {
	.name = "pkeys",
	.args = "[--pkey KEY] [NODES[:PORT]]",
	.summary = "partitions and their members, or a port's P_Key table",
	.help = "Lists the full and limited members of each partition. With NODES, prints the\n"
		"tables of their ports; SWITCH:PORT gives the table that the switch filters with.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --pkey KEY     only this partition\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric pkeys --pkey 0x8012\n"
		"  ibfabric pkeys gpu1\n",
	.options = (const struct option[]) {
		{ "pkey", required_argument, NULL, OPT_PKEY },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = INT_MAX,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
