// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "out/print.h"
#include "source/load.h"
#include "store/retention.h"
#include "store/store.h"

#define MAX_KEEP_MS	(100 * 365 * DAY_MS)
#define MIN_BYTES	1000000

enum { OPT_SETTING = 256, OPT_RETIRE = OPT_SETTING + NUM_SETTINGS };

static const struct option options[] = {
	[KEEP_RECORDS] = { "keep-records", required_argument, NULL, OPT_SETTING + KEEP_RECORDS },
	[KEEP_TRAFFIC] = { "keep-traffic", required_argument, NULL, OPT_SETTING + KEEP_TRAFFIC },
	[KEEP_EVENTS] = { "keep-events", required_argument, NULL, OPT_SETTING + KEEP_EVENTS },
	[MAX_SIZE] = { "max-size", required_argument, NULL, OPT_SETTING + MAX_SIZE },
	{ "retire-missing", no_argument, NULL, OPT_RETIRE },
	{}
};

static u64 given[NUM_SETTINGS];
static bool retire_missing;

/* 400M, 1.5 GB, 2GiB */
static u64 size_of(const char *arg)
{
	static const char prefixes[] = "mgt";
	char *unit;
	double size = strtod(arg, &unit);

	unit += strspn(unit, " ");
	for (size_t i = 0; prefixes[i]; i++) {
		bool binary = !strcasecmp(unit, strf("%cib", prefixes[i]));

		if (!binary && strcasecmp(unit, strf("%c", prefixes[i])) &&
		    strcasecmp(unit, strf("%cb", prefixes[i])))
			continue;
		for (size_t power = 0; power < i + 2; power++)
			size *= binary ? 1024 : 1000;
		if (size >= MIN_BYTES && size <= 1e15)
			return size;
		break;
	}
	die("--max-size takes a size from 1M to 1000T, such as 400M or 2G, not '%s'",
	    clean_str(arg));
}

static u64 duration_of(enum setting setting, const char *arg)
{
	/* Less would make 'check' forget the last day's errors and flaps. */
	u64 least = setting == KEEP_EVENTS ? DAY_MS : MINUTE_MS, ms;

	if (!parse_duration(arg, &ms) || ms < least || ms > MAX_KEEP_MS)
		die("--%s takes a time from %s to 100y, such as 2d, not '%s'",
		    options[setting].name, setting == KEEP_EVENTS ? "1d" : "1m", clean_str(arg));
	return ms;
}

static void option(int val, const char *arg)
{
	enum setting setting = val - OPT_SETTING;

	if (val == OPT_RETIRE)
		retire_missing = true;
	else
		given[setting] = setting == MAX_SIZE ? size_of(arg) : duration_of(setting, arg);
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	u64 settings[NUM_SETTINGS], bytes;

	if (load_opts.fabric)
		die("record takes all fabrics, so it cannot be used with --fabric");
	fabrics_record(retire_missing);
	for (enum setting s = 0; s < NUM_SETTINGS; s++) {
		if (given[s])
			setting_set(s, given[s]);
		settings[s] = setting_get(s);
	}
	retention_apply();
	bytes = store_bytes();
	store_close();

	print_str("file", NULL, clean_str(store_path));
	print_u64("bytes", NULL, bytes);
	for (enum setting s = 0; s < NUM_SETTINGS; s++)
		print_u64(setting_name(s), NULL, settings[s]);
	return EXIT_SUCCESS;
}

const struct command cmd_record = {
	.name = "record",
	.args = "[OPTION]...",
	.summary = "add what the module knows to the history",
	.help = "Add nodes, cables, events and what each counter gained to the history. The\n"
		"metrics timer runs this every 30 seconds. A limit that is given is stored, and\n"
		"holds for later runs; --json shows them.\n\n"
		"Options:\n"
		"      --keep-records TIME  the traffic of every record (2d)\n"
		"      --keep-traffic TIME  its five-minute means and peaks (30d)\n"
		"      --keep-events TIME   errors and events (1y)\n"
		"      --max-size SIZE      past this, the oldest traffic goes first (2G)\n"
		"      --retire-missing     give up recorded fabrics that this host is not on\n\n"
		"Examples:\n"
		"  sudo ibfabric record\n"
		"  sudo ibfabric record --keep-traffic 90d --max-size 10G\n",
	.options = options,
	.option = option,
	.live = true,
	.run = run,
};
