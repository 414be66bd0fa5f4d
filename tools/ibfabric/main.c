// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <locale.h>

#include "cmd/command.h"
#include "model/namemap.h"
#include "out/print.h"
#include "source/from.h"
#include "source/load.h"
#include "store/store.h"

#define MAX_OPTIONS	32

static const char *name_map;	/* NULL: the default, if it exists */

#define JOB(title, ...) { title, (const struct command * const []){ __VA_ARGS__, NULL } }

static const struct job {
	const char *title;
	const struct command * const *commands;
} jobs[] = {
	JOB("See what is wrong", &cmd_status, &cmd_check, &cmd_errors, &cmd_top),
	JOB("Look something up", &cmd_nodes, &cmd_links, &cmd_port, &cmd_chassis),
	JOB("Ask what happened", &cmd_events, &cmd_report),
	JOB("Verify the cabling", &cmd_topology, &cmd_diff),
	JOB("Ask the devices (as root)", &cmd_cable, &cmd_cables, &cmd_firmware, &cmd_sm,
	    &cmd_pkeys, &cmd_route, &cmd_tables, &cmd_mcast),
	JOB("Plan work and note repairs", &cmd_mute, &cmd_unmute, &cmd_ack, &cmd_forget),
	JOB("Feed other hosts and programs", &cmd_snapshot, &cmd_metrics, &cmd_record),
	JOB("Tend the module", &cmd_rescan, &cmd_keys),
};

enum { OPT_FABRIC = 0x1000, OPT_NAME_MAP, OPT_FROM, OPT_MAX_AGE, OPT_DB, OPT_VERSION };

static const struct option global_options[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "fabric", required_argument, NULL, OPT_FABRIC },
	{ "node-name-map", required_argument, NULL, OPT_NAME_MAP },
	{ "from", required_argument, NULL, OPT_FROM },
	{ "max-age", required_argument, NULL, OPT_MAX_AGE },
	{ "db", required_argument, NULL, OPT_DB },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, OPT_VERSION },
	{}
};

static void print_global_options(const struct command *cmd)
{
	fputs("\nOptions of every command:\n"
	      "  -j, --json                print JSON\n"
	      "      --fabric NAME         only this fabric: fabric1, 1 or mlx5_0:1\n"
	      "      --node-name-map FILE  names by GUID (/etc/rdma/ib-node-name-map)\n"
	      "      --db FILE             the history (" STORE_DEFAULT_PATH ")\n", stdout);
	if (!cmd || !cmd->live || cmd->snapshot)
		printf("      --from FILE           read a snapshot%s, not the module\n"
		       "      --max-age TIME        refuse a snapshot that is older, such as 5m\n",
		       cmd && cmd->live ? "" : " or an ibnetdiscover file");
	puts("  -h, --help                show help\n"
	     "      --version             show the version");
}

static void print_help(const struct command *cmd)
{
	if (cmd) {
		printf("Usage: ibfabric %s %s\n\n%s", cmd->name, cmd->args ?: "", cmd->help);
		print_global_options(cmd);
		return;
	}
	puts("Usage: ibfabric [COMMAND] [OPTION]...\n\n"
	     "Show an InfiniBand fabric as the ib_fabric kernel module sees it.");
	for (const struct job *job = jobs; job < jobs + ARRAY_SIZE(jobs); job++) {
		printf("\n%s:\n", job->title);
		for (const struct command * const *c = job->commands; *c; c++)
			printf("  %-10s%s\n", (*c)->name, (*c)->summary);
	}
	print_global_options(NULL);
	puts("\nName a node by GUID, LID, description, mapped name or host name. NODES may be\n"
	     "several, hostlists and globs: 'gpu[01-08,12]' 'spine*'.\n\n"
	     "Examples:\n"
	     "  ibfabric check                      is the fabric healthy?\n"
	     "  ibfabric check gpu14                is this host fit for jobs?\n"
	     "  ibfabric links gpu14                where is this host cabled, and is it up?\n"
	     "  ibfabric links --degraded           which links run slow, and why?\n"
	     "  ibfabric links --flapping           which links flap?\n"
	     "  ibfabric report --since 12h         what happened last night?\n"
	     "  ibfabric topology > good.topo       save the cabling, and later...\n"
	     "  ibfabric diff good.topo             ...see what changed\n\n"
	     "See 'ibfabric COMMAND --help' and ibfabric(1).");
}

static const struct command *find_command(const char *name)
{
	for (const struct job *job = jobs; job < jobs + ARRAY_SIZE(jobs); job++) {
		for (const struct command * const *c = job->commands; *c; c++) {
			if (!strcmp((*c)->name, name))
				return *c;
		}
	}
	die("'%s' is not a command; 'ibfabric --help' lists them", clean_str(name));
}

/* Reads options up to the command's name if @cmd is NULL, else all of them. */
static void parse_options(const struct command *cmd, int argc, char **argv)
{
	struct option all[MAX_OPTIONS + ARRAY_SIZE(global_options)];
	char letters[3 * ARRAY_SIZE(all)] = "", *letter = letters;
	size_t n = 0;
	int val;

	for (; cmd && cmd->options && cmd->options[n].name && n < MAX_OPTIONS; n++)
		all[n] = cmd->options[n];
	memcpy(&all[n], global_options, sizeof(global_options));
	if (!cmd)
		*letter++ = '+';
	for (const struct option *o = all; o->name; o++) {
		if (o->val > 0x7f || !isalpha(o->val))
			continue;
		*letter++ = o->val;
		if (o->has_arg == required_argument)
			*letter++ = ':';
	}

	optind = 0;
	while ((val = getopt_long(argc, argv, letters, all, NULL)) != -1) {
		switch (val) {
		case 'j':
			json_output = true;
			break;
		case OPT_FABRIC:
			load_opts.fabric = optarg;
			break;
		case OPT_NAME_MAP:
			name_map = optarg;
			break;
		case OPT_FROM:
			if (load_opts.from && strcmp(load_opts.from, optarg))
				die("--from reads one file; run the command once for each");
			load_opts.from = optarg;
			break;
		case OPT_MAX_AGE:
			if (!parse_duration(optarg, &load_opts.max_age_ms) || !load_opts.max_age_ms)
				die("--max-age takes a time such as 90s or 5m, not '%s'",
				    clean_str(optarg));
			break;
		case OPT_DB:
			if (!*optarg)
				die("--db needs a file name");
			store_path = optarg;
			store_named = true;
			break;
		case 'h':
			print_help(cmd);
			exit(EXIT_SUCCESS);
		case OPT_VERSION:
			puts("ibfabric " VERSION);
			exit(EXIT_SUCCESS);
		case '?':
			die("see 'ibfabric %s--help'", cmd ? strf("%s ", cmd->name) : "");
		default:
			cmd->option(val, optarg);
		}
	}
}

static void open_file(const struct command *cmd)
{
	if (load_opts.from && cmd->live && !cmd->snapshot)
		die("'%s' needs the live fabric, so it cannot be used with --from", cmd->name);
	die_status = cmd->trouble ?: EXIT_FAILURE;
	if (load_opts.from)
		from_open(load_opts.from);

	die_status = cmd->trouble ?: EXIT_USAGE;
	if (load_opts.from && cmd->live && !from_snapshot())
		die("'%s' needs the live fabric or a snapshot, and %s is none", cmd->name,
		    clean_str(load_opts.from));
	if (load_opts.max_age_ms && !from_snapshot())
		die("%s", !load_opts.from ? "--max-age goes with --from SNAPSHOT" :
		    strf("%s is empty or no snapshot, so it has no age",
			 clean_str(load_opts.from)));
}

int main(int argc, char **argv)
{
	const struct command *cmd = &cmd_status;
	char program[] = "ibfabric";
	int status;

	setlocale(LC_CTYPE, "");
	die_status = EXIT_USAGE;
	argv[0] = program;
	parse_options(NULL, argc, argv);
	if (optind < argc && !strcmp(argv[optind], "help")) {
		print_help(optind + 1 < argc ? find_command(argv[optind + 1]) : NULL);
		return EXIT_SUCCESS;
	}
	if (optind < argc) {
		cmd = find_command(argv[optind]);
		die_status = cmd->trouble ?: EXIT_USAGE;
		argc -= optind;
		argv += optind;
		argv[0] = program;
		parse_options(cmd, argc, argv);
	}
	argc -= optind;
	argv += optind;
	if (argc < cmd->min_args || argc > cmd->max_args)
		die("too %s arguments%s\nUsage: ibfabric %s %s",
		    argc < cmd->min_args ? "few" : "many",
		    argc > 1 && argc > cmd->max_args ? "; put a name with spaces in quotes" : "",
		    cmd->name, cmd->args ?: "");
	open_file(cmd);

	die_status = cmd->trouble ?: EXIT_FAILURE;
	namemap_load(name_map);
	status = cmd->run(argc, argv);
	print_end();
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %m");
	return status;
}
