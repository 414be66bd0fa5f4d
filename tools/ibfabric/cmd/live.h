/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that send queries share: options and exit statuses. */
#ifndef IBFABRIC_CMD_LIVE_H
#define IBFABRIC_CMD_LIVE_H

#include "live/live.h"
#include "model/lookup.h"

enum { OPT_M_KEY_FILE = 512, OPT_TIMEOUT };

#define M_KEY_OPTION	{ "m-key-file", required_argument, NULL, OPT_M_KEY_FILE }
#define TIMEOUT_OPTION	{ "timeout", required_argument, NULL, OPT_TIMEOUT }

#define LIVE_OPTIONS_HELP \
	"      --m-key-file FILE\n" \
	"                     the M_Key of ports that have none loaded; - is standard input\n" \
	"      --timeout MS   wait this long for each of three tries (default 1000)\n"

#define LIVE_HELP \
	"It asks the devices, so it needs the umad device: as a rule, root. The exit\n" \
	"status is 1 for a fault in the fabric, and 2 for an incomplete answer.\n"

enum { LIVE_FINE, LIVE_FAULT, LIVE_INCOMPLETE };

void live_option(int val, const char *arg);

/* The one fabric of @list, or the one that has the nodes that are named. Or dies. */
struct fabric *live_fabric(struct fabric *list, int argc, char **argv);
/* End the answer, on @out or in the JSON, with what it lacks. Closes; returns the exit status. */
int live_finish(struct live *live, bool fault, FILE *out);

/* The same for a malloc()ed array: of each fabric that has a node of @set, or of all. */
struct live *lives_open(struct fabric *list, const struct node_set *set, size_t *count);
int lives_finish(struct live *lives, size_t count, bool fault, FILE *out);

#endif
