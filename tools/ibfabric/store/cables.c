// SPDX-License-Identifier: GPL-2.0
/*
 * A row for each port that was read. It goes by GUID alone, so it needs no record
 * of the fabric. The blob has the numbers of struct cable_log, as listed below.
 */
#include <errno.h>
#include <libgen.h>
#include <stddef.h>
#include <unistd.h>

#include "model/excuse.h"
#include "store/blob.h"
#include "store/cables.h"

#define KEEP_MS		(365 * DAY_MS)
#define COLUMNS		"guid, num, read_ms, serial, old_serial, light, heat, data"
#define AT(member)	offsetof(struct cable_log, member)
#define WINDOW		(sizeof(struct bit_errors) / sizeof(u64))

static_assert(WINDOW == 6, "the stored form has changed");

/* What the blob holds. Add only at the end: an older one stops short, after LEAST_RUNS. */
static const struct run {
	size_t offset, count;
} runs[] = {
	{ AT(replaced_ms), 1 }, { AT(peer_guid), 1 }, { AT(speed), 1 }, { AT(last_change), 1 },
	{ AT(total), WINDOW }, { AT(recent), WINDOW }, { AT(previous), WINDOW },
	{ AT(best), WINDOW }, { AT(burst), WINDOW },
	{ AT(lanes), 1 }, { AT(burst_speed), 1 }, { AT(rose_from), WINDOW },
	{ AT(rose_to), WINDOW }, { AT(light_ms), 1 }, { AT(heat_ms), 1 },
	{ AT(lacks_effective), 1 },
};

#define LEAST_RUNS	9

static u64 *run_at(struct cable_log *log, size_t i)
{
	return (u64 *)((char *)log + runs[i].offset);
}

static void take_text(char *text, size_t size, sqlite3_stmt *q, int column)
{
	snprintf(text, size, "%s", store_text(q, column));
	snprintf(text, size, "%s", clean_str(text));
}

static void take_row(struct cable_log *log, const struct port *p, sqlite3_stmt *q)
{
	struct cursor c = cursor_at(q, 7);

	log->read_ms = store_u64(q, 2);
	take_text(log->serial, sizeof(log->serial), q, 3);
	take_text(log->old_serial, sizeof(log->old_serial), q, 4);
	take_text(log->light, sizeof(log->light), q, 5);
	take_text(log->heat, sizeof(log->heat), q, 6);
	for (size_t i = 0; i < ARRAY_SIZE(runs) && (i < LEAST_RUNS || cursor_more(&c)); i++) {
		for (size_t j = 0; j < runs[i].count; j++)
			run_at(log, i)[j] = cursor_get(&c, UINT64_MAX);
	}
	if (port_acked_ms(p) >= log->read_ms)
		cable_log_forget(log);
}

static void merge_rows(struct fabric *list, sqlite3_stmt *q)
{
	while (store_row(q)) {
		for_each_fabric(f, list) {
			struct port *p = fabric_port(f, store_u64(q, 0), store_u64(q, 1));

			if (!p || p->cable_log)
				continue;
			p->cable_log = xcalloc(1, sizeof(*p->cable_log));
			take_row(p->cable_log, p, q);
		}
	}
}

void cable_logs_merge(struct fabric *list)
{
	merge_rows(list, store_query("SELECT " COLUMNS " FROM cable WHERE concern = 1"));
}

void cable_logs_merge_healthy(struct fabric *list)
{
	if (store_usable())
		merge_rows(list, store_query("SELECT " COLUMNS " FROM cable WHERE concern = 0"));
}

void cables_recall(struct cables *all)
{
	for_each_cable(c, all) {
		for_each_end(e, c) {
			sqlite3_stmt *q = store_query("SELECT " COLUMNS " FROM cable "
						      "WHERE guid = ? AND num = ?",
						      e->port->node->guid, e->port->num);

			e->log = (struct cable_log){};
			if (store_row(q))
				take_row(&e->log, e->port, q);
		}
		cable_update_logs(c);
	}
}

static void save_log(const struct port *p, struct cable_log *log)
{
	struct blob blob = {};
	sqlite3_stmt *q;

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		for (size_t j = 0; j < runs[i].count; j++)
			blob_put(&blob, run_at(log, i)[j]);
	}
	q = store_query("REPLACE INTO cable (concern, " COLUMNS ") VALUES (?,?,?,?,?,?,?,?,?)",
			cable_log_has_any(log), p->node->guid, p->num, log->read_ms);
	store_bind_text(q, 5, log->serial);
	store_bind_text(q, 6, log->old_serial);
	store_bind_text(q, 7, log->light);
	store_bind_text(q, 8, log->heat);
	store_bind_blob(q, 9, blob.data, blob.size);
	store_row(q);
	free(blob.data);
}

void cables_save(struct cables *all)
{
	cables_recall(all);
	for_each_cable(c, all) {
		for_each_end(e, c) {
			if (e->log.read_ms)
				save_log(e->port, &e->log);
		}
	}
	store_do("DELETE FROM cable WHERE read_ms < ?", now_ms() - KEEP_MS);
}

bool store_may_write(void)
{
	char *path = (char *)short_lived(xstrdup(store_path));

	/* The file, or else its directory; the default's directory is made too. */
	for (unsigned int up = store_named ? 1 : 2; access(path, W_OK); up--) {
		if (errno != ENOENT || !up)
			return false;
		path = dirname(path);
	}
	return true;
}
