// SPDX-License-Identifier: GPL-2.0
#include "cmd/live.h"
#include "live/m_key.h"
#include "model/lookup.h"
#include "out/account.h"

#define MAX_TIMEOUT_MS		60000

void live_option(int val, const char *arg)
{
	if (val == OPT_M_KEY_FILE)
		live_opts.m_key = m_key_load(arg);
	else if (val == OPT_TIMEOUT &&
		 (!parse_number(arg, MAX_TIMEOUT_MS, &live_opts.timeout_ms) || !live_opts.timeout_ms))
		die("--timeout takes milliseconds, from 1 to %d", MAX_TIMEOUT_MS);
}

struct fabric *live_fabric(struct fabric *list, const char *name)
{
	struct node_set set = {};
	struct fabric *f = NULL;

	if (!list->next)
		return list;
	if (name)
		set = nodes_lookup(list, name);
	for (size_t i = 0; i < set.count; i++) {
		if (f && set.nodes[i]->fabric != f)
			die("'%s' is in several fabrics; choose one with --fabric",
			    clean_str(name));
		f = set.nodes[i]->fabric;
	}
	if (!f)
		die("there are several fabrics; choose one with --fabric");
	free(set.nodes);
	return f;
}

int live_finish(struct live *live, bool fault, FILE *out)
{
	int status = fault ? LIVE_FAULT : live_complete(live) ? LIVE_FINE : LIVE_INCOMPLETE;

	if (live->error)
		warning("incomplete: %s", live->error);
	print_account(live, out);
	live_close(live);
	return status;
}
