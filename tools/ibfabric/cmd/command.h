/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. */
#ifndef IBFABRIC_CMD_COMMAND_H
#define IBFABRIC_CMD_COMMAND_H

#include <getopt.h>

#include "util/util.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *args;		/* "[--down] [NODE]" */
	const char *summary;		/* one short line, lower case */
	const char *help;		/* for --help: text, options and examples */
	/*
	 * Its own options, ended by {}; or NULL. A .val that is a letter is also the
	 * short option (h and j are taken); number the others from 256.
	 */
	const struct option *options;
	void (*option)(int val, const char *arg);
	int min_args, max_args;
	int trouble;			/* exit status of errors; 0: 1, and 2 for usage */
	bool live;			/* needs the module: refuses --from */
	bool snapshot;			/* but a snapshot will do */
	/* Gets the arguments that are not options, from argv[0]. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command cmd_status;
extern const struct command cmd_rescan;
extern const struct command cmd_keys;
extern const struct command cmd_nodes;
extern const struct command cmd_links;
extern const struct command cmd_port;
extern const struct command cmd_cable;
extern const struct command cmd_cables;
extern const struct command cmd_firmware;
extern const struct command cmd_errors;
extern const struct command cmd_top;
extern const struct command cmd_events;
extern const struct command cmd_topology;
extern const struct command cmd_diff;
extern const struct command cmd_check;
extern const struct command cmd_metrics;
extern const struct command cmd_snapshot;
extern const struct command cmd_record;
extern const struct command cmd_report;
extern const struct command cmd_mute;
extern const struct command cmd_unmute;
extern const struct command cmd_ack;
extern const struct command cmd_forget;
extern const struct command cmd_chassis;
extern const struct command cmd_sm;
extern const struct command cmd_pkeys;
extern const struct command cmd_tables;
extern const struct command cmd_route;
extern const struct command cmd_mcast;

#endif
