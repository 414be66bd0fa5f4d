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
		 (!parse_number(arg, MAX_TIMEOUT_MS, &live_opts.timeout_ms) ||
		  !live_opts.timeout_ms))
		die("--timeout takes milliseconds, from 1 to %d", MAX_TIMEOUT_MS);
}

struct fabric *live_fabric(struct fabric *list, int argc, char **argv)
{
	struct node_set set;
	struct fabric *f = NULL;

	if (!list->next)
		return list;
	set = nodes_select(list, argc, argv, TAKE_ALL);
	for (size_t i = 0; i < set.count; i++) {
		if (f && set.nodes[i]->fabric != f)
			die("'%s'%s is in several fabrics; choose one with --fabric",
			    clean_str(argv[0]), argc > 1 ? " with the rest" : "");
		f = set.nodes[i]->fabric;
	}
	if (!f)
		die("there are several fabrics; choose one with --fabric");
	node_set_free(&set);
	return f;
}

static bool has_any(const struct node_set *set, const struct fabric *f)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->nodes[i]->fabric == f)
			return true;
	}
	return !set->count;
}

struct live *lives_open(struct fabric *list, const struct node_set *set, size_t *count)
{
	struct live *lives;
	size_t most = 0;

	for_each_fabric(f, list)
		most++;
	lives = xcalloc(most, sizeof(*lives));
	*count = 0;
	for_each_fabric(f, list) {
		if (has_any(set, f))
			live_open(&lives[(*count)++], f);
	}
	return lives;
}

int lives_finish(struct live *lives, size_t count, bool fault, FILE *out)
{
	int status = lives_complete(lives, count) ? LIVE_FINE : LIVE_INCOMPLETE;

	for (size_t i = 0; i < count; i++) {
		if (lives[i].error)
			warning("incomplete: %s", lives[i].error);
	}
	print_account(lives, count, out);
	for (size_t i = 0; i < count; i++)
		live_close(&lives[i]);
	return fault ? LIVE_FAULT : status;
}

int live_finish(struct live *live, bool fault, FILE *out)
{
	return lives_finish(live, 1, fault, out);
}
