/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that send queries share: options, and the account of what stayed unread. */
#ifndef IBFABRIC_LIVE_H
#define IBFABRIC_LIVE_H

#include "check/findings.h"
#include "cmd/command.h"
#include "live/smp.h"

enum { OPT_M_KEY_FILE = 512, OPT_TIMEOUT };

#define M_KEY_OPTION	{ "m-key-file", required_argument, NULL, OPT_M_KEY_FILE }
#define TIMEOUT_OPTION	{ "timeout", required_argument, NULL, OPT_TIMEOUT }

#define LIVE_OPTIONS_HELP \
	"      --m-key-file FILE\n" \
	"                     take the M_Key from FILE, or from standard input for -\n" \
	"      --timeout MS   wait this long for each of three tries (default 1000)\n"

#define LIVE_HELP \
	"It asks the devices, so it needs the umad device: as a rule, root. The exit\n" \
	"status is 1 for a fault in the fabric, and 2 for an incomplete answer.\n"

enum { LIVE_FINE, LIVE_FAULT, LIVE_INCOMPLETE };

struct live {
	struct fabric *fabric;
	struct smp *smp;		/* NULL: no access, and @error says why */
	char *error;
	u8 *failure;			/* by port_index() of an end port: enum smp_result */
	size_t failures;
	bool cut_short;			/* for a reason that the command has given itself */
};

void live_option(int val, const char *arg);

/* The one fabric of @list, or the one that has the node @name, which may be NULL. Or dies. */
struct fabric *live_fabric(struct fabric *list, const char *name);
/* False without access to the umad device: go straight to live_finish() or live_findings(). */
bool live_open(struct live *live, struct fabric *f);
void live_close(struct live *live);
/* smp_run(), with each failure entered in the account. */
void live_read(struct live *live, struct smp_read *reads, size_t count, const char *what);
/* Bring the states of these ports up to date: the cache can be a sweep behind. */
void live_read_states(struct live *live, struct port **ports, size_t count);

/* End the answer, on @out or in the JSON, with what it lacks. Closes; returns the exit status. */
int live_finish(struct live *live, bool fault, FILE *out);
/* The same for `check`. */
void live_findings(struct live *live, struct findings *all);

/* A name, or for a port of a CA with several, name:port. */
const char *end_port_str(const struct port *p);

/* check_routing.c: the findings of `check --routing`. */
void check_routing(struct findings *all, struct fabric *f);

#endif
