// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "model/snapshot.h"
#include "source/from.h"
#include "source/snapshot.h"
#include "source/topofile.h"
#include "util/textfile.h"

static const char *path;
static char *text;
static size_t len;
static struct snapshot *snapshot;
static u64 opened_ms;

/* Only a snapshot may be larger than other files, and a pipe cannot be asked twice. */
static unsigned int limit_mib(void)
{
	char start[256] = "";
	struct stat st;
	FILE *file;

	file = strcmp(path, "-") && !stat(path, &st) && S_ISREG(st.st_mode) ? fopen(path, "re") :
									      NULL;
	if (file) {
		start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
		fclose(file);
	}
	return is_snapshot(start) ? MAX_SNAPSHOT_MIB : MAX_FILE_MIB;
}

static void require_sound(void)
{
	if (snapshot_error(snapshot))
		die("%s", snapshot_error(snapshot));
}

void from_open(const char *file)
{
	char *error;

	path = file;
	text = textfile_read_mib(path, limit_mib(), &len, &error);
	if (!text)
		die("%s", error);
	if (!is_snapshot(text))
		return;
	snapshot = snapshot_open(path, text, len);
	require_sound();
	opened_ms = now_ms();
	clock_stop(snapshot_time_ms(snapshot));
}

bool from_snapshot(void)
{
	return snapshot;
}

struct fabric *from_dump(void)
{
	char *error;
	struct fabric *f = topofile_parse(path, text, len, &error);

	free(text);
	if (!f)
		die("%s", error);
	return f;
}

/* One from the future would pass for fresh long after its writer had stopped. */
void from_check_age(u64 max_ms)
{
	u64 time_ms = snapshot_time_ms(snapshot);
	u64 apart_ms = MAX(time_ms, opened_ms) - MIN(time_ms, opened_ms);
	static bool told;
	const char *age;

	if (told || apart_ms <= (max_ms ?: OLD_SNAPSHOT_MS))
		return;
	age = strf("%s is of %s, %s %s", clean_str(path), time_str(time_ms / 1000),
		   duration_str(apart_ms), time_ms < opened_ms ? "ago" : "ahead of this clock");
	if (max_ms)
		die("%s; --max-age is %s", age, duration_str(max_ms));
	warning("%s, and all is told as of then", age);
	told = true;
}

struct fabric *from_summaries(void)
{
	struct fabric *list = snapshot_fabrics(snapshot);

	require_sound();
	return list;
}

void from_nodes(struct fabric *f)
{
	snapshot_nodes(snapshot, f);
	require_sound();
}

void from_ports(struct fabric *f, const struct ib_fabric_port_id *ids, size_t count,
		struct port_parts parts)
{
	for (size_t i = 0; i < (ids ? count : f->num_nodes); i++) {
		struct node *n = ids ? fabric_node(f, ids[i].guid) : &f->nodes[i];

		if (n)
			snapshot_ports(snapshot, n, ids ? ids[i].port : 0, parts);
	}
	require_sound();
}

void from_events(struct fabric *f)
{
	snapshot_events(snapshot, f);
	require_sound();
}

void from_logs(struct fabric *f)
{
	snapshot_logs(snapshot, f);
	require_sound();
}

static void add_gap(struct history *h, enum gap_kind kind, struct period gap)
{
	gap = period_within(gap, h->period);
	if (gap.to_ms > gap.from_ms)
		*array_push(h->gaps, h->num_gaps) = (struct record_gap){ gap, kind };
}

static void cut_gaps(struct history *h, bool traffic)
{
	u64 first_ms = MAX(h->first_ms, now_ms() - MIN(now_ms(), SNAPSHOT_REACH_MS));
	struct record_gap *all = h->gaps;
	size_t count = h->num_gaps;

	h->gaps = NULL;
	h->num_gaps = 0;
	if (h->id && h->period.from_ms)
		add_gap(h, GAP_NOT_KEPT, (struct period){ 0, first_ms });
	for (size_t i = 0; i < count; i++) {
		if (all[i].kind != GAP_NOT_KEPT)
			add_gap(h, all[i].kind, all[i].period);
	}
	if (traffic)
		add_gap(h, GAP_TRAFFIC, (struct period){ first_ms, now_ms() });
	free(all);
}

void from_period(struct fabric *f, struct period period, bool traffic)
{
	size_t wider = 0;

	f->history.period = period;
	cut_gaps(&f->history, traffic);
	for_each_fabric_port(p, f) {
		const struct period when = p->errors ? p->errors->when : (struct period){};

		if (when.to_ms <= period.from_ms || when.from_ms >= period.to_ms) {
			free(p->errors);
			p->errors = NULL;
			continue;
		}
		wider += when.from_ms < period.from_ms || when.to_ms > period.to_ms;
		for (size_t i = 0; i < NUM_LIMITS; i++)
			memset(p->errors->limits[i].daily, 0, sizeof(p->errors->limits[i].daily));
	}
	if (wider)
		warning("a snapshot has only the day's sum of errors; some are of other times");
}
