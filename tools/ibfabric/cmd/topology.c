// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "out/dot.h"
#include "out/links.h"
#include "out/picture.h"
#include "out/plan.h"
#include "out/print.h"
#include "out/slurm.h"
#include "out/topology.h"
#include "out/topology_group.h"
#include "source/load.h"

enum { OPT_DOT = 256, OPT_CSV, OPT_SLURM, OPT_HOSTS };

static const struct option options[] = {
	{ "grouping", no_argument, NULL, 'g' },
	{ "ports", no_argument, NULL, 'p' },
	{ "list", no_argument, NULL, 'l' },
	{ "csv", no_argument, NULL, OPT_CSV },
	{ "dot", no_argument, NULL, OPT_DOT },
	{ "slurm", no_argument, NULL, OPT_SLURM },
	{ "hosts", required_argument, NULL, OPT_HOSTS },
	{}
};

static int format;	/* the option that chose it; 0 for the plain one */
static enum dot_hosts hosts;

static void option(int val, const char *arg)
{
	if (val != OPT_HOSTS) {
		if (format && format != val)
			die("choose one format; see 'ibfabric topology --help'");
		format = val;
	} else if (!strcasecmp(arg, "all")) {
		hosts = DOT_HOSTS_ALL;
	} else if (!strcasecmp(arg, "folded")) {
		hosts = DOT_HOSTS_FOLDED;
	} else {
		die("--hosts is all or folded, not '%s'", clean_str(arg));
	}
}

static void print_type(const struct fabric *f, unsigned int type,
		       void (*print)(const struct node *n))
{
	for_each_node(n, f) {
		if (n->reachable && n->type == type)
			print(n);
	}
}

static void print_record(const struct node *n)
{
	topology_print_node(n, NULL);
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *f;

	if (json_output && format && format != OPT_SLURM)
		die("--json is a format of its own: give it without the others");
	if (hosts && format != OPT_DOT)
		die("--hosts goes with --dot");
	f = fabric_load_one(LOAD_PORTS);
	fabric_require_online(f);

	if (format == OPT_SLURM) {
		topology_print_slurm(f);
	} else if (json_output) {
		print_graph(f);
	} else if (format == OPT_DOT) {
		topology_print_dot(f, hosts);
	} else if (format == OPT_CSV) {
		topology_print_plan(f);
	} else if (format == 'g') {
		topology_print_grouped(f);
	} else if (format == 'l') {
		print_type(f, IB_FABRIC_NODE_CA, topology_print_list_line);
		print_type(f, IB_FABRIC_NODE_SWITCH, topology_print_list_line);
		print_type(f, IB_FABRIC_NODE_ROUTER, topology_print_list_line);
	} else {
		void (*print)(const struct node *n) = format == 'p' ? topology_print_port_lines :
								      print_record;

		if (!format)
			topology_print_header(f);
		print_type(f, IB_FABRIC_NODE_SWITCH, print);
		print_type(f, IB_FABRIC_NODE_CA, print);
		print_type(f, IB_FABRIC_NODE_ROUTER, print);
	}
	fabrics_free(f);
	return EXIT_SUCCESS;
}

const struct command cmd_topology = {
	.name = "topology",
	.args = "[-g | -p | -l | --csv | --slurm | --dot [--hosts all|folded]]",
	.summary = "print the cabling as ibnetdiscover does, or draw it",
	.help = "Print the reachable nodes and their links in ibnetdiscover's format, which\n"
		"'ibfabric diff' and ibsim read.\n\n"
		"Options:\n"
		"  -g, --grouping    grouped by chassis, as ibnetdiscover -g\n"
		"  -p, --ports       a line for each port, as ibnetdiscover -p\n"
		"  -l, --list        a line for each node, as ibnetdiscover -l\n"
		"      --csv         a cabling plan: a row for each cable, by names\n"
		"      --slurm       Slurm's topology.conf, with the hosts that are down too\n"
		"      --dot         a Graphviz picture, with what is down or slow in colour\n"
		"      --hosts MODE  all draws each host; folded draws a box for a switch's\n"
		"                    healthy hosts, which is the default above 40\n\n"
		"Examples:\n"
		"  ibfabric topology > good.topo\n"
		"  ibfabric topology --dot | dot -Tsvg > fabric.svg\n",
	.options = options,
	.option = option,
	.run = run,
};
