// SPDX-License-Identifier: GPL-2.0
#include "model/timeline.h"
#include "store/cables.h"
#include "store/history.h"
#include "store/match.h"
#include "store/merge.h"

static struct merge merge_begin(struct fabric *f, const struct fabric_row *row)
{
	struct merge m = {
		.fabric = f,
		.was = *row,
		.now_ms = now_ms(),
		.boot_ms = boot_ms(),
		.same_run = row->last_ms && row->run_ms == f->start_time_ms &&
			    row->run_index == f->index,
		.slots = row->slots,
	};

	if (!row->last_ms)
		m.clock_ms = FIRST_CLOCK_MS;
	else if (m.same_run && m.boot_ms >= row->boot_ms)
		m.clock_ms = row->clock_ms + m.boot_ms - row->boot_ms;
	else
		m.clock_ms = row->clock_ms + MIN(age_ms(row->last_ms), DAY_MS);
	if (row->last_ms && !m.same_run)
		m.skipped_ms = MAX(age_ms(row->last_ms), DAY_MS) - DAY_MS;
	return m;
}

static void merge_end(struct merge *m)
{
	free(m->nodes);
	free(m->ports);
	free(m->by_slot);
}

static void merge(struct merge *m, const struct recall *what)
{
	struct history *h = &m->fabric->history;

	h->id = m->was.id;
	h->first_ms = m->was.first_ms;
	h->last_ms = m->was.last_ms;
	h->idle_ms = m->same_run ? m->clock_ms - m->was.clock_ms :
				   age_ms(m->fabric->start_time_ms);
	h->spacing_ms = m->was.spacing_ms;
	h->period = what->period;

	members_merge(m, what->forgotten);
	/* Who asks what happened is told all of it. */
	if (!what->forgotten)
		excuses_merge(m);
	if (what->events) {
		gaps_merge(m);
		events_merge(m);
	}
	if (what->timeline)
		timeline_begin(m->fabric);
	if (what->errors)
		errors_merge(m);
	if (what->traffic)
		traffic_merge(m);
}

static bool is_missing(const struct match *match)
{
	return !match->live && !match->joined;
}

/* They belong to no live fabric, so the first one tells of them. */
static void note_missing(struct fabric *list, const struct fabric_row *row)
{
	struct missing_fabric *missing = array_push(list->history.missing,
						    list->history.num_missing);

	snprintf(missing->observer, sizeof(missing->observer), "%s:%u", clean_str(row->ibdev),
		 row->ibport);
	missing->seen_ms = row->seen_ms;
}

void history_merge(struct fabric *list, const struct recall *what)
{
	size_t count;
	struct match *all = fabrics_match(list, &count);

	for (size_t i = 0; i < count; i++) {
		struct merge m;

		if (what->all_fabrics && is_missing(&all[i]) && !store_trouble())
			note_missing(list, &all[i].row);
		if (!all[i].live || all[i].live->status == IB_FABRIC_STATUS_STARTING)
			continue;
		m = merge_begin(all[i].live, &all[i].row);
		merge(&m, what);
		merge_end(&m);
	}
	free(all);
	if (what->errors)
		cable_logs_merge(list);
	for_each_fabric(f, store_trouble() ? list : NULL)
		f->history.trouble = xstrdup(store_trouble());
}

static void save_fabric(const struct merge *m)
{
	const struct fabric *f = m->fabric;
	struct fabric_row row = m->was;

	row.first_ms = MIN(row.first_ms ?: m->now_ms, m->now_ms);
	row.last_ms = m->now_ms;
	row.seen_ms = fabric_watched(f) ? m->now_ms : row.seen_ms;
	if (m->same_run && m->clock_ms > row.clock_ms)
		row.spacing_ms = m->clock_ms - row.clock_ms;
	row.clock_ms = m->clock_ms;
	row.boot_ms = m->boot_ms;
	row.run_ms = f->start_time_ms;
	row.run_index = f->index;
	row.event_seq = m->same_run ? row.event_seq : 0;
	if (m->first_new_event < f->num_events)
		row.event_seq = f->events[f->num_events - 1].seq;
	row.slots = m->slots;
	if (*f->ibdev) {
		memcpy(row.ibdev, f->ibdev, sizeof(row.ibdev));
		row.ibport = f->ibport;
	}
	rows_put(&fabric_table, &row);
}

struct intake {
	struct new_errors errors;
	bool any;
};

static void take_interval(struct port *p, const struct interval *interval, void *data)
{
	struct intake *intake = data;

	intake->any = true;
	errors_add(&intake->errors, p, interval);
	free(p->gains);
	p->gains = gains_new(interval->span_ms * 1000, interval->gain);
}

/* Rounds may be rarer than records: a row of traffic begins where the last one ended. */
static void save_counters(struct merge *m)
{
	struct intake intake = {};

	readings_compare(m, true, take_interval, &intake);
	errors_save(m, &intake.errors);
	if (intake.any)
		traffic_save(m, m->clock_ms - m->was.traffic_clock_ms + m->skipped_ms);
	if (intake.any || !m->was.last_ms)
		m->was.traffic_clock_ms = m->clock_ms;
}

static void record_fabric(struct fabric *f, const struct fabric_row *row)
{
	struct merge m = merge_begin(f, row);

	/* What changed between two runs can be told only once the fabric is in sight. */
	if (f->status == IB_FABRIC_STATUS_STARTING || (!fabric_watched(f) && !m.same_run))
		return;
	merge(&m, &(struct recall){ .events = true });
	if (fabric_watched(f)) {
		members_save(&m);
		save_counters(&m);
		excuses_save(&m);
	}
	events_save(&m);
	gaps_save(&m);
	save_fabric(&m);
	merge_end(&m);
}

void history_record(struct fabric *list, bool retire_missing)
{
	size_t count;
	struct match *all = fabrics_match(list, &count);

	for_each_fabric(f, list) {
		/* Inside the initializer, gcc 8 warns of the fields that are left out. */
		u64 next_id = store_do("SELECT max(id) FROM fabric") + 1;
		struct fabric_row row = { .id = next_id };

		if (retire_missing && f->status == IB_FABRIC_STATUS_STARTING)
			die("%s is starting, and may be the missing one; try again", f->name);
		for (size_t i = 0; i < count; i++)
			row = all[i].live == f ? all[i].row : row;
		record_fabric(f, &row);
	}
	for (size_t i = 0; i < count; i++) {
		if (all[i].joined || (retire_missing && is_missing(&all[i])))
			store_do("UPDATE fabric SET retired = 1 WHERE id = ?", all[i].row.id);
	}
	free(all);
}
