// SPDX-License-Identifier: GPL-2.0
#include "cmd/live.h"
#include "live/m_key.h"
#include "model/lookup.h"
#include "model/place.h"
#include "out/print.h"

#define MAX_TIMEOUT_MS		60000
#define MAX_UNREAD_SHOWN	10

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

static void json_account(const struct live *live)
{
	jout_member("complete", json_object_new_boolean(live_complete(live)));
	jout_member("error", live->error ? json_object_new_string(live->error) : NULL);
	jout_list("unread");
	for_each_fabric_port(p, live->fabric) {
		struct json_object *obj;

		if (!live_failure(live, p))
			continue;
		obj = json_port(p);
		jadd_str(obj, "reason", smp_result_name(live_failure(live, p)));
		jout_item(obj);
	}
	jout_end();
}

static void print_account(const struct live *live, FILE *out)
{
	size_t shown = 0;

	fprintf(out, "Incomplete: %s could not be read.\n", count_str(live->failures, "device"));
	for_each_fabric_port(p, live->fabric) {
		u8 failure = live_failure(live, p);

		if (failure && shown++ < MAX_UNREAD_SHOWN)
			fprintf(out, "  %s: %s\n", end_port_str(p), smp_result_text(failure));
	}
	if (shown > MAX_UNREAD_SHOWN)
		fprintf(out, "  and %zu more; --json lists all\n", shown - MAX_UNREAD_SHOWN);
}

int live_finish(struct live *live, bool fault, FILE *out)
{
	int status = fault ? LIVE_FAULT : live_complete(live) ? LIVE_FINE : LIVE_INCOMPLETE;

	if (live->error)
		warning("incomplete: %s", live->error);
	if (json_output)
		json_account(live);
	else if (live->failures)
		print_account(live, out);
	live_close(live);
	return status;
}
